"""The ten checks, one mark each. All the graders call these very functions."""

import numpy as np

IDS = {char: number for number, char in enumerate("abcdefghijklmnopqrstuvwxyz", 1)}
VOCAB, WIDTH = 27, 16


def ids_example(solution, probes):
    assert solution.seqs_to_ids(["abc"], IDS, 3).tolist() == [[1, 2, 3]]


def ids_pads(solution, probes):
    assert solution.seqs_to_ids(["a", "bc"], IDS, 3).tolist() == [[1, 0, 0], [2, 3, 0]]


def ids_truncates(solution, probes):
    assert solution.seqs_to_ids(["abcdef"], IDS, 2).tolist() == [[1, 2]]


def ids_skips_empty(solution, probes):
    assert solution.seqs_to_ids(["", "z"], IDS, 1).tolist() == [[26]]


def ids_are_integers(solution, probes):
    ids = solution.seqs_to_ids(["name"] * 50, IDS)
    assert ids.shape == (50, 20) and ids.dtype.kind == "i"


def _network():
    rng = np.random.default_rng(0)
    shapes = {"emb.weight": (VOCAB, WIDTH), "linear.weight": (VOCAB, WIDTH), "linear.bias": VOCAB}
    for side in ("ih", "hh"):
        shapes |= {f"gru.weight_{side}_l0": (3 * WIDTH, WIDTH), f"gru.bias_{side}_l0": 3 * WIDTH}
    weights = {name: rng.normal(0, 0.3, shape).astype("f4") for name, shape in shapes.items()}
    return weights, rng.integers(0, VOCAB, (4, 6)), rng.normal(size=(1, 4, WIDTH)).astype("f4")


def _logits(w, x, h):
    logits = []
    for step in w["emb.weight"][x.T]:
        ir, iz, ic = np.split(step @ w["gru.weight_ih_l0"].T + w["gru.bias_ih_l0"], 3, axis=1)
        hr, hz, hc = np.split(h @ w["gru.weight_hh_l0"].T + w["gru.bias_hh_l0"], 3, axis=1)
        reset, keep = 1 / (1 + np.exp(-ir - hr)), 1 / (1 + np.exp(-iz - hz))
        h = (1 - keep) * np.tanh(ic + reset * hc) + keep * h
        logits.append(h @ w["linear.weight"].T + w["linear.bias"])
    return np.stack(logits, axis=1)


def forward_shapes(solution, probes):
    weights, x, _ = _network()
    assert [part.shape for part in probes.forward(weights, x)] == [(4, 6, VOCAB), (1, 4, WIDTH)]


def forward_values(solution, probes):
    weights, x, h = _network()
    assert np.allclose(probes.forward(weights, x)[0], _logits(weights, x, 0 * h[0]), atol=1e-4)


def forward_carries_state(solution, probes):
    weights, x, h = _network()
    assert np.allclose(probes.forward(weights, x, h)[0], _logits(weights, x, h[0]), atol=1e-4)


def _documents(seed, count):
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, 2, count)
    words = rng.integers(0, 200, (count, 30)) + 60 * labels[:, None]
    return [" ".join(f"w{word}" for word in row) for row in words.tolist()], labels


def classifier_labels(solution, probes):
    texts, labels = _documents(0, 40)
    assert set(solution.train_classifier(texts, labels).predict(texts).tolist()) == {0, 1}


def classifier_accuracy(solution, probes):
    model = solution.train_classifier(*_documents(0, 300))
    texts, labels = _documents(1, 200)
    assert np.mean(model.predict(texts) == labels) >= 0.9


ALL = [case for name, case in list(globals().items()) if name.startswith(("ids_", "forward_", "classifier_"))]
