"""Judges ops' results by NumPy: for each path on its input, it reads the records that oracle.lua
wrote there, and prints a line of JSON with their count and their failures."""
import json
import math
import sys
import traceback

import numpy as np
from oracle_layers import LAYERS

np.seterr(all="ignore")
STORED = {"bfloat16": "uint16", "bfloat8_b": "float32", "bfloat4_b": "float32"}
BLOCK_BITS = {"bfloat8_b": 7, "bfloat4_b": 3}
STEP = {"float32": 2e-6, "bfloat16": 2.0**-7, "float16": 2.0**-10}
COPIES = ("tilize", "untilize", "tilize_untilize")
SWAPS = ("transpose", "convert_to_chw", "convert_to_hwc")
COMPARISONS = {"eq": np.equal, "ne": np.not_equal, "lt": np.less, "le": np.less_equal,
               "gt": np.greater, "ge": np.greater_equal}


def axis_of(dim):
    return dim and (dim - 1 if dim > 0 else dim)


def sliced(x, dim, first, last):
    size = x.shape[axis_of(dim)]
    first, last = (index + size + 1 if index < 0 else index for index in (first, last))
    return np.take(x, np.arange(first - 1, last), axis_of(dim))


# Each takes the op's inputs, and its options by name.
MOVES = {
    "slice": lambda x, dim, first, last, **_: sliced(x, dim, first, last),
    "concat": lambda parts, dim=1, **_: np.concatenate(parts, axis_of(dim)),
    "permute": lambda x, order, **_: np.transpose(x, [axis_of(dim) for dim in order]),
    "reshape": lambda x, shape, **_: np.reshape(x, shape),
    "broadcast_to": lambda x, shape, **_: np.broadcast_to(x, shape),
    "pad": lambda x, widths, value=0, **_: np.pad(x, widths, constant_values=value) if widths else x,
    "embedding": lambda ids, weight, **_: weight[ids.astype(int)],
}


def to_bfloat16(x):
    bits = np.ascontiguousarray(x, np.float32).view(np.uint32).astype(np.uint64)
    rounded = ((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000).astype(np.uint32).view(np.float32)
    return np.where(np.isnan(x), np.float32("nan"), rounded.reshape(np.shape(x)))


def to_blocks(x, bits):
    """Each 16 elements of a row share the largest exponent, and keep so many bits below it."""
    rows = np.atleast_1d(x).astype(np.float64)
    width = rows.shape[-1]
    rows = np.pad(rows, [(0, 0)] * (rows.ndim - 1) + [(0, -width % 16)])
    groups = rows.reshape(-1, 16)
    unit = np.ldexp(1.0, np.frexp(np.abs(groups).max(1, keepdims=True, initial=0))[1] - bits)
    rounded = np.clip(np.rint(groups / unit), 1 - 2**bits, 2**bits - 1) * unit
    return rounded.reshape(rows.shape)[..., :width].reshape(np.shape(x))


def cast(x, dtype):
    x = np.asarray(x)
    if dtype == "bfloat16" and x.dtype.kind in "iu":  # by way of float32 it would round twice
        fraction, exponent = np.frexp(x.astype(np.float64))
        return np.ldexp(np.rint(fraction * 256), exponent - 8)
    if dtype == "bfloat16":
        return to_bfloat16(x)
    if dtype in BLOCK_BITS:
        return to_blocks(x, BLOCK_BITS[dtype])
    if x.dtype.kind == "f" and "float" not in dtype:
        limits = np.iinfo(dtype)
        x = np.clip(np.nan_to_num(x.astype(np.float64)), limits.min, limits.max)
    return x.astype(dtype)


def erfinv(y):
    low, high = -10.0, 10.0
    for _ in range(64):
        middle = (low + high) / 2
        low, high = (middle, high) if math.erf(middle) < y else (low, middle)
    return low if abs(y) < 1 else y * math.inf if abs(y) == 1 else math.nan


def gated(x, gate):
    """x times the sigmoid of the gate, and at -inf the limit of that."""
    return np.where(x == -np.inf, 0, x / (1 + np.exp(-gate)))


def each(function):
    return np.vectorize(function, otypes=[float])


UNARY = {
    "acos": np.arccos,
    "asin": np.arcsin,
    "atan": np.arctan,
    "eqz": lambda x: x == 0,
    "nez": lambda x: x != 0,
    "gez": lambda x: x >= 0,
    "gtz": lambda x: x > 0,
    "lez": lambda x: x <= 0,
    "ltz": lambda x: x < 0,
    "erf": each(math.erf),
    "erfc": each(math.erfc),
    "erfinv": each(erfinv),
    "gelu": lambda x: gated(x, 2 * math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)),
    "i0": lambda x: np.where(np.isinf(x), np.inf, np.i0(x)),  # its limit: NumPy divides inf by inf
    "recip": lambda x: 1 / x,
    "relu": lambda x: np.maximum(x, x.dtype.type(0)),
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "silu": lambda x: gated(x, x),
    "add_scalar": np.add,
    "sub_scalar": np.subtract,
    "rsub_scalar": lambda x, p: p - x,
    "mul_scalar": np.multiply,
    "div_scalar": np.divide,
    "elu": lambda x, p: np.where(x > 0, x, p * np.expm1(x)),
    "fill": lambda x, p: np.full(x.shape, p),
    "leaky_relu": lambda x, p: np.where(x > 0, x, p * x),
    "log_with_base": lambda x, p: np.log(x) / np.log(p),
    "relu_max": lambda x, p: np.clip(x, 0, p),
    "relu_min": lambda x, p: np.where(x < p, 0, x),
}
EXACT_BINARY = {
    "add": np.add,
    "sub": np.subtract,
    "rsub": lambda a, b: b - a,
    "mul": np.multiply,
    "div": np.divide,
}


def unary(name, x, *parameters):
    x = x.astype(np.float64) if x.dtype.kind == "f" else x
    return (UNARY.get(name) or getattr(np, name))(x, *parameters)


def tiles(x, pad):
    x = np.atleast_2d(x)
    margins = [(0, 0)] * (x.ndim - 2) + [(0, -x.shape[-2] % 32), (0, -x.shape[-1] % 32)]
    x = np.pad(x, margins, constant_values=pad)
    faces = x.reshape(x.size // max(32 * x.shape[-1], 1), 2, 16, x.shape[-1] // 32, 2, 16)
    return faces.transpose(0, 3, 1, 4, 2, 5).ravel()


def reduction(name, x, axis, keepdims):
    if name in ("max", "min", "argmax"):
        return getattr(np, name)(x, axis, keepdims=keepdims), None
    if name == "sum" and x.dtype.kind != "f":
        return np.sum(x, axis, keepdims=keepdims), None
    x = x.astype(np.float64)
    count = 1 if name == "sum" else x.size if axis is None else x.shape[axis]
    total, magnitude = (np.sum(terms, axis, keepdims=keepdims) for terms in (x, np.abs(x)))
    return total / count, 1e-5 * magnitude / max(count, 1)


def operands(values):
    """A number is a float32 beside floats, which also holds any mix of them."""
    arrays = [value for value in values if isinstance(value, np.ndarray)]
    dtype = arrays[0].dtype if arrays and arrays[0].dtype.kind != "f" else np.float32
    return [np.asarray(value).astype(dtype) for value in values]


def expected(name, inputs, options):
    """The result, and its absolute tolerance besides the format's own step; None if it is exact."""
    x = inputs[0]
    axis = axis_of(options.get("dim"))
    if name in MOVES:
        return MOVES[name](*inputs, **options), None
    if name in LAYERS:
        return LAYERS[name](*inputs, **options)
    if name in COMPARISONS:
        return COMPARISONS[name](*operands(inputs)), None
    if name == "where":
        return np.where(x != 0, *operands(inputs[1:])), None
    if name == "clamp":
        return np.clip(*operands(inputs)), None
    if name in COPIES or name == "typecast":
        return x, None
    if name in SWAPS:
        return np.swapaxes(x, -1, -2), None
    if name in ("sum", "max", "min", "mean", "argmax"):
        return reduction(name, x, axis, options.get("keepdim", False))
    if name == "softmax":
        axis = -1 if axis is None else axis
        powers = np.exp(x.astype(np.float64) - x.max(axis, keepdims=True, initial=-np.inf))
        result = powers / powers.sum(axis, keepdims=True)
        return result, 1e-5 * result + 1e-37
    if name == "matmul":
        a, b = (operand.astype(np.float64) for operand in inputs)
        step = 2e-2 if options.get("accumulate") == "bfloat16" else 2e-6
        return a @ b, step * (np.abs(a) @ np.abs(b))
    if name in EXACT_BINARY or name in ("maximum", "minimum", "power"):
        a, b = operands(inputs)
        if name == "power":
            return np.power(a.astype(np.float64), b.astype(np.float64)), 1e-37
        return (EXACT_BINARY.get(name) or getattr(np, name))(a, b), None
    if name == "chain":
        for step in inputs[1]:
            x = unary(step, x) if isinstance(step, str) else unary(step[0], x, step[1])
        return x, 1e-5
    return unary(name, *inputs), 1e-6 if x.dtype.kind == "f" else None


def dtype_of(record):
    """The dtype that the op must give, by the rules of docs/ops.md."""
    name, inputs = record["name"], record["inputs"]
    if name == "typecast":
        return inputs[1]
    if name == "argmax":
        return "uint32"
    if "dtype" in record["options"]:
        return record["options"]["dtype"]
    deciding = {"concat": inputs[0], "where": inputs[1:], "embedding": inputs[1:]}.get(name, inputs)
    dtypes = {record["tensors"][x["tensor"]]["dtype"] for x in deciding
              if isinstance(x, dict) and "tensor" in x}
    plain = dtypes - set(BLOCK_BITS)
    dtype = plain.pop() if len(plain) == 1 else "bfloat16" if dtypes and not plain else "float32"
    if "int" in dtype and name == "sum":
        return "uint32" if dtype.startswith("u") else "int32"
    return "float32" if "int" in dtype and name in ("mean", "avg_pool2d") else dtype


def judge(record, inputs, options, found):
    name, dtype = record["name"], record["result"]["dtype"]
    wanted, slack = expected(name, inputs, options)
    if dtype != dtype_of(record):
        return f"the dtype is {dtype}, not {dtype_of(record)}"
    if np.shape(wanted) != tuple(record["shape"]):
        return f"the shape is {record['shape']}, not {np.shape(wanted)}"
    if record["in_tiles"]:
        slack = None if slack is None else tiles(np.broadcast_to(slack, np.shape(wanted)), 0)
        wanted = tiles(wanted, cast(options.get("pad", 0), dtype))
    rounded = cast(wanted, dtype)
    right = (found == rounded) | (np.isnan(found) & np.isnan(rounded))
    if slack is not None:
        allowed = slack + STEP[dtype] * abs(wanted + 0.0) + (dtype == "float16") * 2.0**-24
        right |= np.isfinite(wanted) & (abs(found - wanted) <= allowed)
    elif name in EXACT_BINARY:
        right &= np.isnan(found) | (np.signbit(found) == np.signbit(rounded))
    elif name in (*COPIES, *SWAPS, *MOVES) and found.dtype == wanted.dtype and found.dtype.kind == "f":
        bits = f"u{found.itemsize}"
        right &= found.view(bits) == np.asarray(wanted, found.dtype).view(bits)
    if right.all():
        return None
    at = tuple(np.argwhere(~np.atleast_1d(right))[0])
    found, wanted = np.atleast_1d(found, wanted)
    return f"{(~right).sum()} of {right.size} are wrong: at {at}, {found[at]} is not {wanted[at]}"


def resolved(value, tensors):
    if isinstance(value, list):
        return [resolved(item, tensors) for item in value]
    if not isinstance(value, dict):
        return value
    if "tensor" in value:
        return tensors[value["tensor"]]
    if "float" in value:
        return float(value["float"])
    return {key: resolved(item, tensors) for key, item in value.items()}


def read_tensor(file, value):
    dtype = np.dtype(STORED.get(value["dtype"], value["dtype"]))
    data = np.frombuffer(file.read(math.prod(value["shape"]) * dtype.itemsize), dtype)
    if value["dtype"] == "bfloat16":
        data = (data.astype(np.uint32) << 16).view(np.float32)
    return data.reshape(value["shape"])


def verdict_on(path):
    count, failures = 0, []
    with open(path, "rb") as file:
        for line in iter(file.readline, b""):
            record = json.loads(line)
            tensors = [read_tensor(file, value) for value in record["tensors"]]
            inputs, options = resolved([record["inputs"], record["options"] or {}], tensors)
            found = read_tensor(file, record["result"])
            try:
                failure = judge(record, inputs, options, found)
            except Exception:  # as for an op without a formula: the other tests still need a judge
                failure = traceback.format_exc()
            if failure:
                failures.append(f"{record['label']}: {failure}")
            count += 1
    return {"count": count, "failures": failures}


if __name__ == "__main__":
    for request in sys.stdin:
        print(json.dumps(verdict_on(request.rstrip("\n"))), flush=True)
