"""How to plot several models' metrics side by side. Provided.

python3 plot.py
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure


def plot_metrics(scores: Mapping[str, Mapping[str, float]], title: str, path: str | Path) -> None:
    """Save a bar chart of `scores[model][metric]`, each from 0 to 1."""
    metrics = list(next(iter(scores.values())))
    figure = Figure(figsize=(max(7, 0.2 * len(metrics) * (len(scores) + 1)), 4.5), layout="constrained")
    axes = figure.add_subplot(title=title, ylim=(0, 1.12), yticks=np.linspace(0, 1, 6))
    width = 0.85 / len(scores)
    for number, (model, own) in enumerate(scores.items()):
        places = np.arange(len(metrics)) + width * (number - (len(scores) - 1) / 2)
        bars = axes.bar(places, [own[metric] for metric in metrics], width, label=model)
        axes.bar_label(bars, fmt="%.3f", rotation=90, padding=2, fontsize=7)
    axes.set_xticks(range(len(metrics)), [metric.replace(" ", "\n") for metric in metrics])
    figure.legend(loc="outside lower center", ncols=min(len(scores), 3))
    figure.savefig(path, dpi=120)


if __name__ == "__main__":
    made_up = {
        "Model A": {"precision": 0.8, "recall": 0.7, "F1": 0.75},
        "Model B": {"precision": 0.6, "recall": 0.9, "F1": 0.72},
    }
    plot_metrics(made_up, "Made-up figures", "plot.png")
    print("Wrote plot.png")
