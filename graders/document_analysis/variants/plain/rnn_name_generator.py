import string

import numpy as np
import torch
import torch.nn as nn


def get_vocab():
    vocab = ["", "<bos>", "."] + list(string.ascii_letters + string.digits + " ")
    return vocab, dict(enumerate(vocab)), {char: i for i, char in enumerate(vocab)}


def seqs_to_ids(seqs, char_to_id, max_len=20):
    rows = []
    for name in seqs:
        if name == "":
            continue
        row = [char_to_id[char] for char in name][:max_len]
        while len(row) < max_len:
            row.append(0)
        rows.append(row)
    return np.array(rows)


class RNNLM(nn.Module):
    def __init__(self, vocab_size, emb_size=32, gru_size=32):
        super().__init__()
        self.emb_size = emb_size
        self.gru_size = gru_size
        self.emb = nn.Embedding(vocab_size, emb_size)
        self.gru = nn.GRU(emb_size, gru_size, batch_first=True)
        self.linear = nn.Linear(gru_size, vocab_size)

    def zeros(self, batch_size):
        return torch.zeros(1, batch_size, self.gru.hidden_size)

    def forward(self, x, h_last=None):
        if h_last is None:
            h_last = self.zeros(x.size(0))
        out = self.emb(x)
        out, h = self.gru(out, h_last)
        out = self.linear(out)
        return out, h


def calc_val_loss(model, Xval, Yval):
    model.eval()
    out, _ = model(Xval)
    total = nn.CrossEntropyLoss(ignore_index=0, reduction="sum")(out.permute(0, 2, 1), Yval)
    return total.detach().numpy() / np.count_nonzero(Yval.numpy())


def train_model(model, Xtrain, Ytrain, Xval, Yval, id_to_char, max_epoch):
    optim = torch.optim.Adam(model.parameters(), lr=0.0001)
    lossfn = nn.CrossEntropyLoss(ignore_index=0)
    for epoch in range(max_epoch):
        model.train()
        for n in range(Xtrain.shape[0] // 32):
            out, _ = model.forward(Xtrain[n * 32 : (n + 1) * 32], model.zeros(32))
            loss = lossfn(out.view(-1, out.shape[2]), Ytrain[n * 32 : (n + 1) * 32].view(-1))
            loss.backward()
            optim.step()
            model.zero_grad()
        print("epoch", epoch, "val", calc_val_loss(model, Xval, Yval), gen_string(model, id_to_char))


def gen_string(model, id_to_char, max_len=20, sample=True):
    model.eval()
    h = model.zeros(1)
    x = torch.ones((1, 1), dtype=torch.long)
    text = ""
    for _ in range(max_len):
        out, h = model(x, h)
        p = torch.softmax(out[0, 0], dim=0).detach().numpy()
        choice = np.random.choice(len(p), p=p) if sample else np.argmax(p)
        text += id_to_char[choice]
        if text.endswith("."):
            break
        x[0, 0] = int(choice)
    return text
