"""Runs beside the student's code: builds their Model as run.py does, and watches it train."""

import gc
import inspect
import time
from collections import deque

import numpy as np
import torch


class Model:
    """The student's Model, for these flags and the first `limit` reviews. Feedback shows these calls."""

    def __init__(self, flags, limit=None):
        import run

        self.started = time.process_time()
        self.args = run.parse_args(flags.split())
        reviews = run.read_reviews(self.args.review_file, self.args.label_file)[:limit]
        self.model, self.vocab = run.build_model(self.args, reviews)

    def embeddings_dict(self, words):
        """The entries of `embeddings_dict` for those of `words` that have one."""
        from prediction import as_vector

        if not len(getattr(self.model, "embeddings_dict", ())):  # the constructor need not be what loads it
            takes_path = inspect.signature(self.model.load_glove).parameters
            self.model.load_glove(*[self.args.emb_file] if takes_path else [])
        table = self.model.embeddings_dict
        return {word: as_vector(table[word], f"embeddings_dict[{word!r}]") for word in words if word in table}

    def load_dataset(self):
        from prediction import Predictor

        self.predictor = Predictor(self.model, self.args.algo, self.vocab)

    def sentence2vec(self, words):
        return self.predictor.vector(words)

    def predict(self, sentences=None):
        """The scores of `sentences`, or else of three made from the commonest words."""
        return self.predictor.scores(sentences or [list(self.vocab)[:length] for length in (5, 10, 20)])

    def _weights(self):
        network = getattr(self.model, "model", None)
        state = network.state_dict().values() if isinstance(network, torch.nn.Module) else []
        known = [each for each in state if not torch.nn.parameter.is_lazy(each)]
        return np.concatenate([[], *(each.detach().double().numpy().ravel() for each in known)])

    def training(self, seconds=float("inf"), steps=float("inf")):
        """Train, with a Ctrl-C at the first step past either limit. Gives the mean of the last losses."""
        backward, losses, taken = torch.Tensor.backward, deque(maxlen=50), 0
        before, self.interrupted = self._weights(), False

        def watched(loss, *args, **kwargs):
            nonlocal taken
            taken += 1
            if taken > steps or time.process_time() - self.started > seconds:
                self.interrupted = True
                raise KeyboardInterrupt
            losses.append(loss.item() if loss.numel() == 1 else loss.mean().item())
            return backward(loss, *args, **kwargs)

        torch.Tensor.backward = watched
        try:
            self.model.training()
        except KeyboardInterrupt:
            if not self.interrupted:
                raise
        finally:
            torch.Tensor.backward = backward
        self.changed = not np.array_equal(before, self._weights())
        return float(np.mean(losses)) if losses else 0.0

    def close(self):
        """Free the vectors, which may fill most of the memory, before the next run."""
        self.model = self.predictor = None
        gc.collect()
