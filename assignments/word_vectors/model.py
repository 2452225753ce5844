"""A sentiment classifier over sentence vectors. This is the one file that you edit."""

import argparse

import numpy as np
import torch
from torch import nn
from tqdm import tqdm

from .review_data import Vocab

# BEGIN SOLUTION BOW GLOVE
# isort: split
from torch.nn.utils.rnn import pad_sequence

from .review_data import read_lines

BATCH_SIZE = 32
BOW_EPOCHS = 20
GLOVE_EPOCHS = 6
WELL_FITTED = 0.96  # once this share of the training reviews is right, more epochs only overfit


def classifier(width: int, hidden_size: int) -> nn.Module:
    """Sentence vectors [B, width] to logits [B, 2]."""
    # Tanh, as a layer of only five ReLUs can start with all of them switched off, and never learn.
    return nn.Sequential(nn.Linear(width, hidden_size), nn.Tanh(), nn.Linear(hidden_size, 2))


def stack(vectors: list[np.ndarray]) -> torch.Tensor:
    """N sentence vectors as one tensor [N, width]."""
    return torch.from_numpy(np.stack(vectors))


# END SOLUTION


class Model:
    def __init__(
        self, args: argparse.Namespace, vocab: Vocab, pos_data: list[list[str]], neg_data: list[list[str]]
    ) -> None:
        """Build the network, `self.model`: float32 sentence vectors [B, width] to class scores [B, 2].

        `vocab` maps a word to [id, count]. `pos_data` and `neg_data` hold the tokens of each review.
        """
        self.algo = args.algo
        self.lr = args.lr
        self.hidden_size = args.hidden_size
        self.embed_size = args.embed_size
        self.vocab = vocab
        self.pos_sentences = pos_data
        self.neg_sentences = neg_data
        self.embeddings_dict: dict[str, np.ndarray] = {}
        self.model: nn.Module
        if self.algo == "BOW":
            # BEGIN SOLUTION BOW
            self.model = classifier(len(vocab), self.hidden_size)
            # END SOLUTION
        else:
            self.load_glove(args.emb_file)
            # BEGIN SOLUTION GLOVE
            self.model = classifier(self.embed_size, self.hidden_size)
            # END SOLUTION

    def load_dataset(self) -> None:
        """Provided. Shuffle the reviews, turn each into a vector, and hold back the first 20% to validate."""
        reviews = [(words, 0) for words in self.pos_sentences] + [(words, 1) for words in self.neg_sentences]
        reviews = [reviews[i] for i in np.random.permutation(len(reviews))]
        self.sentences = [words for words, _ in reviews]
        self.labels = [label for _, label in reviews]
        self.dataset = []
        for words in self.sentences:
            known = [word for word in words if word in self.vocab]
            sentence = [self.vocab[word][0] for word in known] if self.algo == "BOW" else known
            self.dataset.append(self.sentence2vec(sentence, self.vocab))

        cut = len(reviews) // 5
        self.valid_data, self.train_data = self.dataset[:cut], self.dataset[cut:]
        self.valid_label, self.train_label = self.labels[:cut], self.labels[cut:]
        self.valid_sentences, self.train_sentences = self.sentences[:cut], self.sentences[cut:]

    def rightness(self, predictions: torch.Tensor, labels: torch.Tensor) -> tuple[torch.Tensor, int]:
        """Provided. How many rows of scores [B, 2] pick the right one of `labels` [B], and B."""
        return (predictions.argmax(dim=1) == labels.reshape(-1)).sum(), len(labels)

    def sentence2vec(self, sentence: list, dictionary: Vocab) -> np.ndarray:
        """The mean of a sentence's word vectors, as a list, an array or a tensor.

        BOW: `sentence` holds word ids, and a word's vector is one-hot, of width len(dictionary).
        GLOVE: `sentence` holds words, and some may be missing from `self.embeddings_dict`.
        """
        if self.algo == "BOW":  # noqa: SIM108
            # BEGIN SOLUTION BOW
            vector = np.zeros(len(dictionary), dtype=np.float32)
            for word_id in sentence:
                vector[word_id] += 1 / len(sentence)
            # END SOLUTION
        else:
            # BEGIN SOLUTION GLOVE
            found = [self.embeddings_dict[word] for word in sentence if word in self.embeddings_dict]
            vector = np.mean(found, axis=0) if found else np.zeros(self.embed_size, dtype=np.float32)
            # END SOLUTION
        return vector

    def load_glove(self, path: str) -> None:
        """Fill `self.embeddings_dict` from a GloVe file: on each line a word and its numbers."""
        # BEGIN SOLUTION GLOVE
        for _, line in tqdm(read_lines(path), desc="GloVe", unit=" words", disable=None):
            word, *numbers = line.split()  # not a CSV reader: `"` and `,` are words here
            self.embeddings_dict[word] = np.array(numbers, dtype=np.float32)
        # END SOLUTION

    def training(self) -> None:
        """Train `self.model` on the training reviews, and report the loss and the validation accuracy."""
        if self.algo == "BOW":
            # BEGIN SOLUTION BOW
            self._fit(self.model, stack(self.train_data), stack(self.valid_data), BOW_EPOCHS)
            # END SOLUTION
        else:
            # BEGIN SOLUTION GLOVE
            self._fine_tune()
            # END SOLUTION

    # BEGIN SOLUTION GLOVE
    def _fine_tune(self) -> None:
        """Train the word vectors with the network: as they come, "good" and "bad" are near neighbours."""
        words = [word for word in self.vocab if word in self.embeddings_dict]
        row = {word: i for i, word in enumerate(words)}
        padding = len(words)  # one more row, which fills out short reviews and is left out of the mean
        table = np.stack([self.embeddings_dict[word] for word in words] + [np.zeros(self.embed_size)])
        bag = nn.EmbeddingBag.from_pretrained(torch.tensor(table).float(), freeze=False, padding_idx=padding)

        def rows(sentences: list[list[str]]) -> torch.Tensor:
            """The table rows of each sentence's words: [sentences, the length of the longest]."""
            each = [
                torch.LongTensor([row[word] for word in sentence if word in row]) for sentence in sentences
            ]
            return pad_sequence(each, batch_first=True, padding_value=padding)

        network = nn.Sequential(bag, self.model)  # rows, to their mean vector, to logits
        self._fit(network, rows(self.train_sentences), rows(self.valid_sentences), GLOVE_EPOCHS)
        # sentence2vec reads embeddings_dict, so the network is of no use without the tuned vectors there.
        self.embeddings_dict.update(zip(words, bag.weight.detach().numpy()))  # noqa: B905

    # END SOLUTION

    # BEGIN SOLUTION BOW GLOVE
    def _fit(self, network: nn.Module, train: torch.Tensor, valid: torch.Tensor, epochs: int) -> None:
        """Train `network` with Adam on mini-batches. `train` and `valid` have a row for each review."""
        optimizer = torch.optim.Adam(network.parameters(), lr=self.lr, fused=True)
        labels = torch.tensor(self.train_label)
        for epoch in tqdm(range(epochs), desc="Training", unit=" epochs", disable=None):
            right = 0
            for batch in torch.randperm(len(train)).split(BATCH_SIZE):
                logits = network(train[batch])  # [B, 2]
                right += int(self.rightness(logits, labels[batch])[0])
                loss = nn.functional.cross_entropy(logits, labels[batch])
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
            self._report(epoch, network(valid))
            if right > WELL_FITTED * len(train):
                break

    # END SOLUTION

    def _report(self, epoch: int, scores: torch.Tensor) -> None:
        """Provided, if you want it. Print the loss and accuracy of the validation reviews' scores [B, 2]."""
        labels = torch.tensor(self.valid_label)
        right, total = self.rightness(scores, labels)
        loss = nn.functional.cross_entropy(scores, labels).item()
        tqdm.write(f"epoch {epoch + 1}: validation loss {loss:.3f}, accuracy {right / total:.1%}")
