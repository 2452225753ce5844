"""The stored values of the public check of `forward`."""

import numpy as np

from .hidden.gru import run_gru
from .public.naming import draw_weights


def small_network(data):
    weights, x = draw_weights(np.random.default_rng(0)), np.array([[1, 4, 9, 2], [1, 7, 7, 3]])
    return {"weights": weights, "x": x, "logits": run_gru(weights, x)[0]}
