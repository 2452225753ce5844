"""Follows a page of the manual as its reader would.

`sh` blocks are run, line by line; a line that ends in `# fails` must fail. An `output` block lists lines
that the block before it must have printed. A block with `title="PATH"` is saved there or, if it is a
`diff`, applied.
"""

import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

CHECKOUT = Path(__file__).parents[2]
PAGES = [
    path.relative_to(CHECKOUT).as_posix()
    for path in [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/**/*.md"))]
]


@dataclass
class Block:
    language: str
    file: str | None
    text: str

    @property
    def commands(self) -> list[str]:
        lines = self.text.replace("\\\n", "").splitlines() if self.language == "sh" else []
        return [line.strip() for line in lines if line.strip() and not line.startswith("#")]


def blocks_of(page: str) -> Iterator[Block]:
    for token in MarkdownIt().parse((CHECKOUT / page).read_text("utf-8")):
        if token.type == "fence":
            title = re.search(r'title="(.+?)"', token.info)
            yield Block(token.info.partition(" ")[0], title and title[1], token.content)


class Terminal:
    """Keeps its folder and its variables from one command to the next."""

    def __init__(self, folder: Path) -> None:
        self.state = folder.parent / "terminal"
        self.variables = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST")}
        self.variables |= {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "PWD": str(folder)}

    @property
    def folder(self) -> Path:
        return Path(self.variables["PWD"])

    def run(self, command: str) -> str:
        done = subprocess.run(
            ["bash", "-c", f'set -o pipefail; {command}\nstatus=$?; env -0 > "$0"; exit $status', self.state],
            cwd=self.folder,
            env=self.variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert bool(done.returncode) == command.endswith("# fails"), f"$ {command}\n{done.stdout}"
        assert "Traceback (most recent call last)" not in done.stdout, f"$ {command}\n{done.stdout}"
        self.variables = dict(each.split("=", 1) for each in self.state.read_text().split("\0")[:-1])
        return done.stdout


def follow(page: str, terminal: Terminal, adapt: Callable[[str], str | None] = str) -> None:
    """`adapt` gives the command to run in place of one on the page, or None to pass over it."""
    printed = ""
    for block in blocks_of(page):
        if block.file:
            _save(block, terminal.folder / block.file)
        elif block.language == "output":
            for line in block.text.splitlines():
                assert line in printed
        elif block.commands:
            printed = "".join(map(terminal.run, filter(None, map(adapt, block.commands))))


def _save(block: Block, path: Path) -> None:
    text = block.text
    if block.language == "diff":
        lines = text.splitlines(keepends=True)
        old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
        assert path.read_text().count(old) == 1
        text = path.read_text().replace(old, new)
    path.write_text(text)
