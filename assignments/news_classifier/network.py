"""The neural network and its training. Provided: marking uses the course's copy of this file."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import nn
from tqdm import trange

BATCH_SIZE = 32
EPOCHS = 100
HIDDEN_SIZE = 64
LEARNING_RATE = 0.003
WEIGHT_DECAY = 0.01


def pool(embedding: ArrayLike) -> torch.Tensor:
    """The mean of an article's word vectors: [size, vector size] to [vector size]. Padding is left out."""
    rows = torch.tensor(np.asarray(embedding), dtype=torch.float32)
    if rows.ndim != 2:
        raise ValueError(f"an embedding has shape [size, vector size], not {list(rows.shape)}")
    return rows.sum(dim=0) / rows.any(dim=1).sum().clamp(min=1)


class NeuralNetwork(nn.Module):
    """Scores each class from an article's pooled word vectors."""

    def __init__(self, pooled: torch.Tensor, number_of_classes: int) -> None:
        """`pooled` holds the training articles, [articles, vector size]."""
        super().__init__()
        # Means of many words lie close together, so centre them and spread them out.
        self.centre = pooled.mean(dim=0)
        self.spread = (pooled - self.centre).square().mean().sqrt().clamp(min=1e-6)
        self.layers = nn.Sequential(
            nn.Linear(pooled.shape[1], HIDDEN_SIZE), nn.ReLU(), nn.Linear(HIDDEN_SIZE, number_of_classes)
        )

    def forward(self, pooled: torch.Tensor) -> torch.Tensor:
        return self.layers((pooled - self.centre) / self.spread)  # [articles, classes]

    @torch.no_grad()
    def predict(self, embedding: ArrayLike) -> int:
        """The class of one article, counted from 0, given its embedding of shape [size, vector size]."""
        return int(self(pool(embedding)).argmax())


def train_network(pairs: Sequence[tuple[np.ndarray, np.ndarray]]) -> NeuralNetwork:
    """Train on (embedding, one-hot output) pairs, in shuffled batches."""
    if not pairs:
        raise ValueError("there are no training articles to learn from")
    torch.manual_seed(0)  # the same articles always give the same network
    inputs = torch.stack([pool(embedding) for embedding, _ in pairs])  # [articles, vector size]
    outputs = torch.tensor(np.vstack([output for _, output in pairs]), dtype=torch.float32)
    network = NeuralNetwork(inputs, outputs.shape[1])
    optimiser = torch.optim.Adam(network.parameters(), lr=LEARNING_RATE, weight_decay=WEIGHT_DECAY)
    for _ in trange(EPOCHS, desc="Training", delay=1, disable=None):
        for batch in torch.randperm(len(inputs)).split(BATCH_SIZE):
            loss = nn.functional.cross_entropy(network(inputs[batch]), outputs[batch])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
    return network
