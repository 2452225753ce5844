"""How the marker gets predictions from a Model. Provided: the marker uses its own copy."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch

from .review_data import Vocab

BATCH_SIZE = 250


class Predictor:
    """Runs a model's `load_dataset`, and then calls `sentence2vec` just as `load_dataset` did.

    You may have changed it to pass words for BOW, to keep unknown words, or to pass another dictionary.
    """

    def __init__(self, model: Any, algo: str, vocab: Vocab) -> None:
        self.model = model
        self.vocab = vocab
        self.dictionary = vocab
        self.passes_ids = algo == "BOW"
        self.keeps_unknown = False
        sentence2vec = model.sentence2vec

        def watched(sentence: Any, dictionary: Any) -> Any:
            self.dictionary = dictionary
            if len(sentence):
                self.passes_ids = not isinstance(sentence[0], str)
                self.keeps_unknown |= not self.passes_ids and not vocab.keys() >= set(sentence)
            return sentence2vec(sentence, dictionary)

        model.sentence2vec = watched
        model.load_dataset()
        model.sentence2vec = sentence2vec

    def vector(self, words: list[str]) -> np.ndarray:
        """The model's sentence vector for these words, as a float32 array."""
        kept = [word for word in words if self.keeps_unknown or word in self.vocab]
        sentence = [self.vocab[word][0] for word in kept] if self.passes_ids else kept
        return as_vector(self.model.sentence2vec(sentence, self.dictionary), "the result of sentence2vec")

    def scores(self, sentences: list[list[str]]) -> np.ndarray:
        """The network's scores in eval mode: [sentences, 2]."""
        network = self.model.model.eval()
        dtype = next((weights.dtype for weights in network.parameters()), torch.float32)
        rows = []
        with torch.no_grad():
            for start in range(0, len(sentences), BATCH_SIZE):
                vectors = np.stack([self.vector(words) for words in sentences[start : start + BATCH_SIZE]])
                output = network(torch.from_numpy(vectors).to(dtype)).float()
                if tuple(output.shape) not in [(len(vectors), 2), (len(vectors), 1), (len(vectors),)]:
                    raise ValueError(
                        f"self.model turned a batch of shape {list(vectors.shape)} into "
                        f"{list(output.shape)}; expected [{len(vectors)}, 2], a score for each class"
                    )
                rows.append(output.reshape(len(vectors), -1).numpy())
        scores = np.concatenate(rows)
        if scores.shape[1] == 1:  # one output is the probability, or else the logit, of class 1
            middle = 0.5 if ((scores >= 0) & (scores <= 1)).all() else 0.0
            return np.hstack([np.full_like(scores, middle), scores])
        return scores


def as_vector(value: Any, what: str) -> np.ndarray:
    """A float32 copy of a list, an array or a tensor of numbers. A single row counts as a vector."""
    if isinstance(value, torch.Tensor):
        value = value.detach().to_dense().numpy()
    if not isinstance(value, Iterable) or isinstance(value, str | dict):
        raise TypeError(f"{what} should be a list, an array or a tensor, not {type(value).__name__}")
    vector = np.array(value, dtype=np.float32)
    return vector[0] if vector.ndim == 2 and len(vector) == 1 else vector
