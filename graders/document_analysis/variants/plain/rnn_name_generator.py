"""Question 3: a character-level GRU that makes up names. Keep your code in this file, and add no imports."""

import argparse
import os
import string

import numpy as np
import torch
from course_data import DataError, read_names, run
from torch import nn
from tqdm import tqdm

PAD, BOS, EOS = 0, 1, 2  # the ids of "", "<bos>" and "."
ALPHABET = string.ascii_lowercase + string.ascii_uppercase + string.digits + " "


def get_vocab() -> tuple[list[str], dict[int, str], dict[str, int]]:
    """Provided. The 66 tokens, each id's token, and each token's id."""
    vocab = ["", "<bos>", ".", *ALPHABET]
    return vocab, dict(enumerate(vocab)), {token: i for i, token in enumerate(vocab)}


def load_data(filename: str) -> list[str]:
    """Provided. The names in a JSON list, each with a "." to end it."""
    return [name + "." for name in read_names(filename, ALPHABET)]


def seqs_to_ids(seqs: list[str], char_to_id: dict[str, int], max_len: int = 20) -> np.ndarray:
    """An integer matrix with a row of ids for each name, cut to `max_len` or padded to it with zeros.

    Empty strings are skipped.
    """
    rows = []
    for name in seqs:
        if name == "":
            continue
        row = []
        for char in name[:max_len]:
            row.append(char_to_id[char])
        while len(row) < max_len:
            row.append(0)
        rows.append(row)
    return np.array(rows, dtype=int).reshape(len(rows), max_len)


class RNNLM(nn.Module):
    def __init__(self, vocab_size: int, emb_size: int = 32, gru_size: int = 32) -> None:
        super().__init__()
        self.emb_size = emb_size
        self.gru_size = gru_size
        self.emb = nn.Embedding(vocab_size, emb_size, padding_idx=PAD)
        self.gru = nn.GRU(emb_size, gru_size, batch_first=True)
        self.linear = nn.Linear(gru_size, vocab_size)

    def forward(
        self, x: torch.Tensor, h_last: torch.Tensor | None = None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Ids [B, S] to (logits [B, S, vocab_size], the GRU's state after the last step [1, B, gru_size]).

        `h_last` is the state to start from, [1, B, gru_size]. None means zeros.
        """
        embedded = self.emb(x)
        if h_last is None:
            h_last = torch.zeros(1, x.shape[0], self.gru_size)
        outputs, h_new = self.gru(embedded, h_last)
        logits = self.linear(outputs)
        return logits, h_new


def calc_val_loss(model: RNNLM, Xval: torch.Tensor, Yval: torch.Tensor) -> float:
    """Provided. The mean cross-entropy of a character, in nats. Padding does not count."""
    was_training = model.training
    model.eval()
    with torch.no_grad():
        scores = model(Xval)[0].flatten(end_dim=1)
    model.train(was_training)
    return nn.functional.cross_entropy(scores, Yval.flatten(), ignore_index=PAD).item()


def train_model(
    model: RNNLM,
    Xtrain: torch.Tensor,
    Ytrain: torch.Tensor,
    Xval: torch.Tensor,
    Yval: torch.Tensor,
    id_to_char: dict[int, str],
    max_epoch: int,
) -> None:
    """Train `model` on mini-batches for `max_epoch` epochs, and print the validation loss after each.

    X and Y are ids [N, S]: Y holds the names, and X the same names one step later, after <bos>.
    `id_to_char` is there in case you want to print a generated name as you go.
    """
    optim = torch.optim.Adam(model.parameters(), lr=1e-4)
    lossfn = nn.CrossEntropyLoss(ignore_index=PAD)
    batch_size = 32
    for epoch in range(max_epoch):
        model.train()
        for start in tqdm(range(0, len(Xtrain), batch_size), leave=False):
            x_batch = Xtrain[start : start + batch_size]
            y_batch = Ytrain[start : start + batch_size]
            optim.zero_grad()
            logits, _ = model(x_batch)
            loss = lossfn(logits.reshape(-1, logits.shape[2]), y_batch.reshape(-1))
            loss.backward()
            optim.step()
        val_loss = calc_val_loss(model, Xval, Yval)
        print("Epoch", epoch + 1, "validation loss", val_loss)


@torch.no_grad()
def gen_string(model: RNNLM, id_to_char: dict[int, str], max_len: int = 20, sample: bool = True) -> str:
    """Make a name, one character at a time from <bos>, until "." or until it has `max_len` characters.

    Each character is drawn from the model's distribution if `sample`, and is its likeliest if not.
    """
    name = ""
    current = BOS
    state = None
    for _ in range(max_len):
        logits, state = model(torch.tensor([[current]]), state)
        probs = torch.softmax(logits[0, 0], dim=0)
        current = torch.multinomial(probs, 1).item() if sample else torch.argmax(probs).item()
        name += id_to_char[current]
        if current == EOS:
            break
    return name


def prepare_names(filename: str) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor, torch.Tensor]:
    """Provided. Shuffle the names, and keep a tenth to validate: Xtrain, Ytrain, Xval, Yval."""
    names = load_data(filename)
    if len(names) < 10:
        raise DataError(f"{filename} has {len(names)} names; ten or more are needed")
    ids = np.random.default_rng(0).permutation(seqs_to_ids(names, get_vocab()[2]))
    Y = torch.tensor(ids, dtype=torch.long)
    X = nn.functional.pad(Y[:, :-1], (1, 0), value=BOS)
    cut = len(Y) // 10
    return X[cut:], Y[cut:], X[:cut], Y[:cut]


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the name generator, and print some of its names.")
    parser.add_argument("--epochs", type=int, default=20, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0, help="default: %(default)s")
    parser.add_argument(
        "--data", default=os.path.join("data", "names_small.json"), help="default: %(default)s"
    )
    args = parser.parse_args()
    torch.manual_seed(args.seed)
    torch.set_num_threads(1)  # the model is so small that more threads only wait for each other
    vocab, id_to_char, _ = get_vocab()
    model = RNNLM(len(vocab))
    train_model(model, *prepare_names(args.data), id_to_char, args.epochs)
    print("Argmax:", gen_string(model, id_to_char, sample=False))
    samples: dict[str, None] = {}
    for _ in range(1000):  # a model may not know ten different names
        if len(samples) < 10:
            samples[gen_string(model, id_to_char)] = None
    for name in samples:
        print("Sample:", name)


if __name__ == "__main__":
    run(main)
