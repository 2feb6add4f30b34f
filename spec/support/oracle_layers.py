"""A network's layers in NumPy, for oracle.py. Each gives its result and that result's tolerance."""
import numpy as np


def wide(*arrays):
    return [np.asarray(x, np.float64) for x in arrays]


def linear(x, weight, bias=0, **_):
    x, weight, bias = wide(x, weight, bias)
    return x @ weight.T + bias, 2e-6 * (abs(x) @ abs(weight).T + abs(bias))


def norm(x, centres, weight=1, bias=0, eps=1e-5, **_):
    x, weight, bias = wide(x, weight, bias)
    count = max(x.shape[-1], 1)
    x = x - x.sum(-1, keepdims=True) / count if centres else x
    y = x / np.sqrt((x * x).sum(-1, keepdims=True) / count + eps)
    return y * weight + bias, 1e-5 * (1 + abs(y)) * abs(weight)


def rope(x, base=10000, offset=0, **_):
    first, second = np.split(x.astype(np.float64), 2, -1)
    half = first.shape[-1]
    angles = np.outer(offset + np.arange(x.shape[-2]), float(base) ** (-np.arange(half) / half))
    turned = (first + 1j * second) * np.exp(1j * angles)
    slack = 2e-7 * (abs(first) + abs(second))
    return np.concatenate([turned.real, turned.imag], -1), np.concatenate([slack, slack], -1)


def attention(q, k, v, causal=False, mask=None, scale=None, **_):
    q, k, v = wide(q, k, v)
    if k.ndim > 2 and k.shape[-3] > 1:
        k, v = (np.repeat(x, q.shape[-3] // x.shape[-3], -3) for x in (k, v))
    scale = 1 / np.sqrt(max(q.shape[-1], 1)) if scale is None else scale
    scores = q @ np.swapaxes(k, -1, -2) * scale
    reach = (abs(q) @ np.swapaxes(abs(k), -1, -2) * abs(scale)).max(-1, keepdims=True, initial=0)
    if mask is not None:
        scores = scores + mask if mask.dtype.kind == "f" else np.where(mask != 0, scores, -np.inf)
    if causal:
        queries, keys = scores.shape[-2:]
        scores = np.where(np.tri(queries, keys, keys - queries), scores, -np.inf)
    weights = np.exp(scores - scores.max(-1, keepdims=True, initial=-np.inf))
    weights /= weights.sum(-1, keepdims=True)
    return weights @ v, (1e-5 + 1e-6 * reach) * (weights @ abs(v))


def windows(x, size, stride, padding, value):
    """[..., down, across, channels, height, width]"""
    size, stride, padding = (np.broadcast_to(pair, 2) for pair in (size, stride, padding))
    margins = [(0, 0)] * (x.ndim - 3) + [(margin, margin) for margin in padding] + [(0, 0)]
    x = np.pad(x, margins, constant_values=value)
    seen = np.lib.stride_tricks.sliding_window_view(x, size, (-3, -2))
    return seen[..., :: stride[0], :: stride[1], :, :, :]


def conv2d(x, weight, bias=0, stride=1, padding=0, size=None, **_):
    x, weight, bias = wide(x, weight, bias)
    if size is not None:
        height, width = np.broadcast_to(size, 2)
        weight = weight.reshape(height, width, x.shape[-1], weight.shape[1]).transpose(3, 2, 0, 1)
    seen, axes = windows(x, weight.shape[2:], stride, padding, 0), ([-3, -2, -1], [1, 2, 3])
    slack = 2e-6 * (np.tensordot(abs(seen), abs(weight), axes) + abs(bias))
    return np.tensordot(seen, weight, axes) + bias, slack


def max_pool2d(x, size, stride=None, padding=0, **_):
    least = -np.inf if x.dtype.kind == "f" else np.iinfo(x.dtype).min
    return windows(x, size, stride or size, padding, least).max((-2, -1)), None


def avg_pool2d(x, size, stride=None, padding=0, **_):
    seen = windows(x.astype(np.float64), size, stride or size, padding, 0)
    return seen.mean((-2, -1)), 1e-5 * abs(seen).mean((-2, -1))


LAYERS = {layer.__name__: layer for layer in (linear, rope, attention, conv2d, max_pool2d, avg_pool2d)}
LAYERS["layer_norm"] = lambda x, **options: norm(x, True, **options)
LAYERS["rms_norm"] = lambda x, **options: norm(x, False, **options)
