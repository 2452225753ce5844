"""The reference's two classifiers, on the held-out IMDb reviews."""

import contextlib
import io
import statistics
import sys
import time
from pathlib import Path

import numpy as np
import torch

from assignments.word_vectors import run as program
from assignments.word_vectors.prediction import Predictor
from assignments.word_vectors.review_data import read_reviews
from fairmark.course.layout import Course

from ..measure import run
from . import SEEDS, spread


def measure(data: Path, sources: Path) -> list[tuple[str, str, str]]:
    folder = data / "word_vectors"
    held_out = read_reviews(folder / "hidden" / "reviews.txt", folder / "hidden" / "labels.txt")
    start_up = (
        f"import sys; sys.path[0] = {str(Course.bundled().root)!r}; import {program.__name__} as p; p.main()"
    )
    rows = []
    with contextlib.chdir(folder / "public"):
        for algo, target in ("BOW", "89%"), ("GLOVE", "86%"):
            rows.append(
                (f"{algo} accuracy", spread([accuracy(algo, held_out, seed) for seed in SEEDS]), target)
            )
            start = time.perf_counter()
            run([sys.executable, "-c", start_up, "--algo", algo])
            rows.append((f"run.py --algo {algo}", f"{time.perf_counter() - start:.1f} s", "under 30 s"))
    return rows


def accuracy(algo: str, held_out: list[tuple[list[str], int]], seed: int) -> float:
    np.random.seed(seed)
    torch.manual_seed(seed)
    args = program.parse_args(["--algo", algo])
    with contextlib.redirect_stdout(io.StringIO()):
        model, vocab = program.build_model(args, read_reviews(args.review_file, args.label_file))
        predictor = Predictor(model, algo, vocab)
        model.training()
    sentences, labels = zip(*held_out, strict=True)
    return statistics.fmean(predictor.scores(list(sentences)).argmax(axis=1) == labels)
