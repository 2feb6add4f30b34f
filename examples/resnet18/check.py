"""Checks what resnet18.lua has saved against the same network in NumPy: check.py FILE TOLERANCE"""
import sys

import numpy as np

saved, tolerance = np.load(sys.argv[1]), float(sys.argv[2])


def windows(x, size, stride, value):
    x = np.pad(x, [(0, 0), (0, 0)] + [(size // 2, size // 2)] * 2, constant_values=value)
    return np.lib.stride_tricks.sliding_window_view(x, (size, size), (2, 3))[:, :, ::stride, ::stride]


def convolve(x, name, norm, stride):
    weight = saved[name + ".weight"]
    x = np.tensordot(windows(x, weight.shape[-1], stride, 0), weight, ([1, 4, 5], [1, 2, 3]))
    x = (x - saved[norm + ".running_mean"]) / np.sqrt(saved[norm + ".running_var"] + 1e-5)
    return (x * saved[norm + ".weight"] + saved[norm + ".bias"]).transpose(0, 3, 1, 2)


x = np.maximum(convolve(saved["images"].astype(np.float64), "conv1", "bn1", 2), 0)
x = windows(x, 3, 2, -np.inf).max((4, 5))
for layer in range(1, 5):
    for block in range(2):
        name, stride = f"layer{layer}.{block}.", 2 if layer > 1 and block == 0 else 1
        y = np.maximum(convolve(x, name + "conv1", name + "bn1", stride), 0)
        if stride == 2:
            x = convolve(x, name + "downsample.0", name + "downsample.1", 2)
        x = np.maximum(convolve(y, name + "conv2", name + "bn2", 1) + x, 0)
logits = x.mean((2, 3)) @ saved["fc.weight"].T + saved["fc.bias"]

for name in "logits", "own_logits":
    error = np.abs(saved[name] - logits).max() / np.abs(logits).max()
    print(f"{name}: off by at most {error:.2g} of the largest")
    assert saved[name].shape == logits.shape and error <= tolerance
