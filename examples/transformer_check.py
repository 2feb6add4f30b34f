"""Recomputes in float64 what transformer.lua saved in a folder, and compares."""
import sys

import numpy as np


def load(name):
    return np.load(f"{sys.argv[1]}/{name}.npy").astype(np.float64)


def norm(x):
    return x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5)


def attention(x):
    query, key, value = (x @ load(f"w_{name}") for name in ("query", "key", "value"))
    scores = query @ key.swapaxes(-1, -2) / np.sqrt(key.shape[-1])
    weights = np.tril(np.exp(scores))
    return (weights / weights.sum(-1, keepdims=True) @ value @ load("w_out")).sum(0)


def mlp(x):
    up = x @ load("w_up") + load("b_up")
    gelu = up / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (up + 0.044715 * up**3)))
    return gelu @ load("w_down") + load("b_down")


def compare(name, wanted):
    error = np.abs(load(name) - wanted).max() / np.abs(wanted).max()
    print(f"{name}: the largest error is {error:.2%} of the largest value")
    return error < 0.02


tokens = load("x")
attended = attention(norm(tokens))
sys.exit(not all([compare("attention", attended), compare("mlp", mlp(norm(tokens + attended)))]))
