"""The name model's arithmetic, so that the judge needs no torch."""

import numpy as np
from scipy.special import expit


def run_gru(weights, x, h_last=None):
    """The logits [B, S, V] and the last state [B, G]."""
    h = np.zeros((len(x), weights["linear.weight"].shape[1])) if h_last is None else h_last[0]
    states = []
    for inputs in weights["emb.weight"][x.T]:
        r_x, z_x, n_x = np.split(
            inputs @ weights["gru.weight_ih_l0"].T + weights["gru.bias_ih_l0"], 3, axis=1
        )
        r_h, z_h, n_h = np.split(h @ weights["gru.weight_hh_l0"].T + weights["gru.bias_hh_l0"], 3, axis=1)
        keep = expit(z_x + z_h)
        h = keep * h + (1 - keep) * np.tanh(n_x + expit(r_x + r_h) * n_h)
        states.append(h)
    return np.stack(states, axis=1) @ weights["linear.weight"].T + weights["linear.bias"], h
