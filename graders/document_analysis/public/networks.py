"""Runs beside the student's code: their RNNLM with given weights, and a scripted model in its place."""

import contextlib
import itertools
import sys

import numpy as np
import torch
from torch.optim.optimizer import register_optimizer_step_post_hook, register_optimizer_step_pre_hook

BOS, EOS = 1, 2


def _plain(value):
    return value.detach().numpy() if isinstance(value, torch.Tensor) else value


def real_model(weights):
    """The student's RNNLM, with these weights in its layers."""
    import rnn_name_generator

    (vocab_size, emb_size), gru_size = weights["emb.weight"].shape, weights["linear.weight"].shape[1]
    model = rnn_name_generator.RNNLM(vocab_size, emb_size, gru_size)
    model.load_state_dict({name: torch.tensor(value) for name, value in weights.items()}, strict=False)
    return model


def forward(weights, x, h_last=None):
    """The logits and the state as arrays, and the layers that a gradient of the logits reaches."""
    model = real_model(weights).eval()
    result = model(torch.tensor(x), *([] if h_last is None else [torch.tensor(h_last)]))
    logits, h = result if isinstance(result, tuple | list) and len(result) == 2 else (result, None)
    if getattr(logits, "requires_grad", False):
        logits.square().sum().backward()
    learning = {name.split(".")[0] for name, weight in model.named_parameters() if weight.grad is not None}
    return _plain(logits), _plain(h), sorted(learning)


def gen_string_for_real(weights, steps, sample):
    """A name from the student's own RNNLM, which is made to end it after `steps` calls of its last layer."""
    import rnn_name_generator

    model, calls = real_model(weights).eval(), itertools.count(1)
    ending = 1000.0 * (torch.arange(len(weights["linear.bias"])) == EOS)
    model.linear.register_forward_hook(lambda _, __, logits: logits + ending * (next(calls) > steps))
    return rnn_name_generator.gen_string(model, rnn_name_generator.get_vocab()[1], sample=sample)


def train_for_real(weights, X, Y):
    """Train the student's own RNNLM for one epoch, and give the layers whose weights changed."""
    import rnn_name_generator

    model, X, Y = real_model(weights), torch.tensor(X), torch.tensor(Y)
    rnn_name_generator.train_model(model, X, Y, X[:32], Y[:32], rnn_name_generator.get_vocab()[1], 1)
    after = model.state_dict()
    return {name.split(".")[0] for name in weights if not np.array_equal(weights[name], after[name].numpy())}


def scripted_model(table, own_forward, gain=1.0):
    """An RNNLM whose logits are `table[n, token]` after n earlier tokens. Its state holds n."""
    import rnn_name_generator

    steps, vocab_size, _ = table.shape
    model = rnn_name_generator.RNNLM(vocab_size)
    model.table = torch.nn.Parameter(torch.tensor(table) / gain)
    model.carried = None  # once it has run, whether <bos> ever came with the state of an earlier name

    def spread(values, width):
        return torch.nn.functional.pad(torch.stack(values, dim=-1).float(), (0, width - len(values)))

    def walk(tokens, h):
        model.carried = bool(model.carried)
        start = torch.zeros(len(tokens)) if h is None else h.reshape(-1, model.gru_size)[:, 0].detach()
        if gain != 1 and h is not None:
            fresh = tokens[:, 0] == BOS
            model.carried |= bool((fresh & (start != 0)).any())
            start = start * ~fresh
        counts = start[:, None] + torch.arange(1, tokens.shape[1] + 1)
        states = spread([counts, tokens], model.gru_size)
        return states, states[None, :, -1]

    def gru(inputs, hx=None):
        if inputs.dim() == 2:  # one name, with no batch dimension
            return tuple(part[0] for part in walk(inputs[None, :, 0], hx))
        return walk(inputs[..., 0], hx)

    def look_up(states):
        return gain * model.table[(states[..., 0].long() - 1).clamp(0, steps - 1), states[..., 1].long()]

    def scripted(x, h_last=None):
        if x.dim() != 2 or x.is_floating_point():
            raise TypeError(f"the model takes integer ids of shape [B, S], not {x.dtype} of {list(x.shape)}")
        states, h = walk(x, h_last)
        return look_up(states), h

    def own(*args, **kwargs):
        try:
            return type(model).forward(model, *args, **kwargs)
        except NotImplementedError:
            raise RuntimeError("forward is not written yet") from None

    model.emb.forward = lambda x: spread([x], model.emb_size)
    model.gru.forward = gru
    model.linear.forward = look_up
    model.forward = own if own_forward else scripted
    return model


def gen_strings(table, own_forward, count, **options):
    import rnn_name_generator

    model, id_to_char = scripted_model(table, own_forward), rnn_name_generator.get_vocab()[1]
    return [rnn_name_generator.gen_string(model, id_to_char, **options) for _ in range(count)]


def train_model(table, own_forward, Xtrain, Ytrain, Xval, Yval, max_epoch, gain):
    """The table after each step of the optimiser, each step's gradient, and whether a state was carried."""
    import rnn_name_generator

    model = scripted_model(table, own_forward, gain)
    tables, gradients = [table], []

    def before(*_):
        gradient = model.table.grad
        gradients.append(np.zeros_like(table) if gradient is None else gradient.numpy() / gain)

    def after(*_):
        tables.append(gain * model.table.detach().numpy())

    tensors = map(torch.tensor, (Xtrain, Ytrain, Xval, Yval))
    with (
        register_optimizer_step_pre_hook(before),
        register_optimizer_step_post_hook(after),
        contextlib.redirect_stderr(sys.stdout),  # a progress bar may show the loss
    ):
        rnn_name_generator.train_model(model, *tensors, rnn_name_generator.get_vocab()[1], max_epoch)
    return np.array(tables), np.array(gradients), model.carried
