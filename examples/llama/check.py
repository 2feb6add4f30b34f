"""Checks what llama.lua has saved against the same decoder in NumPy: check.py FILE TOLERANCE

It keeps no cache: one pass over the prompt and the generated tokens gives all their logits."""
import json
import sys

import numpy as np

saved, tolerance = np.load(sys.argv[1]), float(sys.argv[2])
config = json.loads(saved["config"].tobytes())
heads = config["num_attention_heads"]
shared = config.get("num_key_value_heads", heads)
tied = config.get("tie_word_embeddings")


def norm(x, name):
    deviation = np.sqrt((x * x).mean(-1, keepdims=True) + config["rms_norm_eps"])
    return x / deviation * saved[name + ".weight"]


def project(x, name):
    return x @ saved[name + ".weight"].T + saved.get(name + ".bias", 0)


def rope(x):
    half = x.shape[-1] // 2
    rates = float((config.get("rope_parameters") or config).get("rope_theta", 10000)) ** (-np.arange(half) / half)
    angles = np.tile(np.outer(np.arange(x.shape[1]), rates), 2)
    return x * np.cos(angles) + np.concatenate([-x[..., half:], x[..., :half]], -1) * np.sin(angles)


def attend(x, name):
    q, k, v = (project(x, f"{name}{kind}_proj").reshape(len(x), count, -1).swapaxes(0, 1)
               for kind, count in zip("qkv", (heads, shared, shared)))
    k, v = (np.repeat(part, heads // shared, 0) for part in (rope(k), v))
    scores = np.where(np.tri(len(x)), rope(q) @ k.swapaxes(1, 2) / np.sqrt(q.shape[-1]), -np.inf)
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    mixed = weights / weights.sum(-1, keepdims=True) @ v
    return project(mixed.swapaxes(0, 1).reshape(len(x), -1), name + "o_proj")


def logits_of(tokens):
    embeddings = saved["model.embed_tokens.weight"]
    x = embeddings[tokens].astype(np.float64)
    for layer in range(config["num_hidden_layers"]):
        name = f"model.layers.{layer}."
        x = x + attend(norm(x, name + "input_layernorm"), name + "self_attn.")
        y = norm(x, name + "post_attention_layernorm")
        gate, up = project(y, name + "mlp.gate_proj"), project(y, name + "mlp.up_proj")
        x = x + project(gate / (1 + np.exp(-gate)) * up, name + "mlp.down_proj")
    return norm(x, "model.norm") @ (embeddings if tied else saved["lm_head.weight"]).T


for name in "logits", "own_logits":
    found, prompt = saved[name], saved["prompt"]
    logits = logits_of(np.append(prompt, found.argmax(-1)[:-1]))[len(prompt) - 1:]
    error = np.abs(found - logits).max() / np.abs(logits).max()
    print(f"{name}: off by at most {error:.2g} of the largest; NumPy chooses", *logits.argmax(-1))
    assert found.shape == logits.shape and error <= tolerance
