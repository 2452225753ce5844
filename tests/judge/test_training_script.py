"""A training script as students write them, in the skeleton and under `mark`."""

import json
import subprocess
import sys

import pytest

from .tools import add_checks

SCRIPT = """
import logging, os, shutil, tempfile
import matplotlib.pyplot as plt
import torch
from torch.utils.data import DataLoader, Dataset


class Points(Dataset):
    def __init__(self):
        self.x = torch.randn(256, 2)

    def __len__(self):
        return len(self.x)

    def __getitem__(self, index):
        return self.x[index] + 0.01 * torch.randn(2), int(self.x[index].sum() > 0)


def main():
    logging.basicConfig(filename="train.log", level=logging.INFO)
    os.makedirs("runs", exist_ok=True)
    points, model = Points(), torch.nn.Linear(2, 2)
    loader = DataLoader(points, batch_size=16, shuffle=True, num_workers=2, persistent_workers=True)
    optimiser, losses = torch.optim.SGD(model.parameters(), lr=0.5), []
    for epoch in range(3):
        for x, y in loader:
            optimiser.zero_grad()
            loss = torch.nn.functional.cross_entropy(model(x), y)
            loss.backward()
            optimiser.step()
            losses.append(loss.item())
        with tempfile.NamedTemporaryFile(delete=False) as file:
            torch.save(model.state_dict(), file)
        os.replace(file.name, f"runs/{epoch}.pt")
        shutil.copy2(f"runs/{epoch}.pt", "best.pt")
        logging.info("epoch %d", epoch)
    model.load_state_dict(torch.load("best.pt", mmap=True))
    plt.plot(losses)
    plt.title("Loss")
    plt.savefig("loss.png")
    print(sum(losses) / len(losses))


if __name__ == "__main__":
    main()
"""
CHECK = '''
@check("4")
def test_training(student, marking):
    """Training leaves a log, checkpoints and a plot"""
    loss = float(student.run("train.py").stdout)
    assert student.read("loss.png").startswith(b"\\x89PNG") and b"epoch 2" in student.read("train.log")
    assert student.listdir("runs") == ["0.pt", "1.pt", "2.pt"]
    marking.award(1 - loss, f"The mean loss is {loss}.")
'''


@pytest.mark.slow
def test_it_gets_the_same_marks_in_the_skeleton_and_when_marked(own_tally, fairmark, tmp_path):
    rubric = own_tally.rubric_file.read_text().partition("[limits]")[0] + "[limits]\ncpu_seconds = 120\n"
    rubric = rubric.replace('["longest.py"]', '["longest.py", "train.py"]')
    own_tally.rubric_file.write_text(rubric.replace('["numpy"]', '["torch", "matplotlib.pyplot"]'))
    (own_tally.reference / "train.py").write_text(SCRIPT)
    add_checks(own_tally, CHECK)
    course, handed = ("--course", own_tally.course.root), tmp_path / "class/sample"
    built = fairmark("skeleton", "tally", "--solved", "--out", handed, *course)
    assert built.returncode == 0, built.stderr
    own = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=handed, capture_output=True, text=True, check=False
    )
    marked = fairmark("mark", "tally", handed.parent, "--out", tmp_path / "marks", *course)
    assert marked.returncode == 0, marked.stderr
    result = json.loads((tmp_path / "marks/results/sample.json").read_text())
    check = next(check for check in result["checks"] if check["id"] == "training")
    assert (result["status"], result["isolation"], check["outcome"]) == ("marked", "sandbox", "passed"), (
        result
    )
    assert own.returncode == 1 and "failed" not in own.stdout, own.stdout  # the status of part marks
    assert (
        check["message"].startswith("The mean loss is 0.") and check["message"] in own.stdout
    )  # every digit
