import numpy as np
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline


def seqs_to_ids(seqs, char_to_id, max_len=20):
    # BEGIN SOLUTION ids
    kept = [seq for seq in seqs if seq]
    ids = np.zeros((len(kept), max_len), dtype=np.int64)
    for row, seq in zip(ids, kept, strict=True):
        row[: len(seq)] = [char_to_id[char] for char in seq[:max_len]]
    return ids
    # END SOLUTION


class Network(torch.nn.Module):
    def __init__(self, vocab_size, width):
        super().__init__()
        self.emb = torch.nn.Embedding(vocab_size, width)
        self.gru = torch.nn.GRU(width, width, batch_first=True)
        self.linear = torch.nn.Linear(width, vocab_size)

    def forward(self, x, h_last=None):
        # BEGIN SOLUTION forward
        states, h = self.gru(self.emb(x), h_last)
        return self.linear(states), h
        # END SOLUTION


def train_classifier(texts, labels):
    # BEGIN SOLUTION classifier
    return make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(texts, labels)
    # END SOLUTION
