import solution
import torch


def forward(weights, x, h_last=None):
    network = solution.Network(*weights["emb.weight"].shape)
    network.load_state_dict({name: torch.from_numpy(value) for name, value in weights.items()})
    with torch.no_grad():
        logits, h = network(torch.from_numpy(x), None if h_last is None else torch.from_numpy(h_last))
    return logits.numpy(), h.numpy()
