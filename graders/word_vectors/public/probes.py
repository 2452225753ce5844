"""Runs beside the student's code: builds their Model as run.py does, and watches it train."""

import gc
import inspect
import time
from collections import deque
from functools import cache
from math import inf

import numpy as np
import torch
from torch.optim.optimizer import register_optimizer_step_post_hook


@cache
def _read_reviews(review_file, label_file, limit):
    from review_data import read_labels, read_lines, tokenise

    texts = [tokenise(text) for _, text in read_lines(review_file)[:limit]]
    return list(zip(texts, read_labels(label_file), strict=False))


class GradientWatch:
    """Notes an optimiser that takes a step when its gradients have not been cleared since its last one."""

    def __init__(self):
        self.uncleared, self.added_to, self.reused = set(), set(), False

    def before_backward(self):
        self.uncleared = {optimiser for optimiser in self.uncleared if self._has_gradient(optimiser)}
        self.added_to = set(self.uncleared)

    def after_step(self, optimiser, *_):
        self.reused |= optimiser in self.added_to
        self.uncleared.add(optimiser)

    @staticmethod
    def _has_gradient(optimiser):
        weights = [weight for group in optimiser.param_groups for weight in group["params"]]
        return any(weight.grad is not None and weight.grad.to_dense().any() for weight in weights)


class Model:
    """The student's Model, for these flags and the first `limit` reviews. Feedback shows these calls."""

    def __init__(self, flags, limit=None):
        import run

        self.started = time.process_time()
        self.args = run.parse_args(flags.split())
        reviews = _read_reviews(self.args.review_file, self.args.label_file, limit)
        reviews = [(list(words), label) for words, label in reviews]  # the Model may change its lists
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

    def vectors_differ(self, sentences):
        return len({self.predictor.vector(words).tobytes() for words in sentences}) > 1

    def _weights(self):
        network = getattr(self.model, "model", None)
        state = network.state_dict().values() if isinstance(network, torch.nn.Module) else []
        known = [each for each in state if not torch.nn.parameter.is_lazy(each)]
        return np.concatenate([[], *(each.detach().double().numpy().ravel() for each in known)])

    def training(self, seconds=inf, steps=inf):
        """Train, with a Ctrl-C at the first step past either limit. Notes what training did."""
        backward, losses, taken = torch.Tensor.backward, deque(maxlen=50), 0
        words = list(self.vocab)[:50]
        weights, vector, gradients = self._weights(), self.sentence2vec(words), GradientWatch()
        hook, self.interrupted = register_optimizer_step_post_hook(gradients.after_step), False

        def watched(loss, *args, **kwargs):
            nonlocal taken
            taken += 1
            if taken > steps or time.process_time() - self.started > seconds:
                self.interrupted = True
                raise KeyboardInterrupt
            if steps < inf:  # a whole training is not slowed down
                gradients.before_backward()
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
            hook.remove()
        self.changed = not np.array_equal(weights, self._weights())
        self.tuned = not np.array_equal(vector, self.sentence2vec(words))
        self.reuses_gradients = gradients.reused
        self.loss = float(np.mean(losses)) if losses else 0.0

    def close(self):
        """Free the vectors, which may fill most of the memory, before the next run."""
        self.model = self.predictor = None
        gc.collect()
