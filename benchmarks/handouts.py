"""The shell commands of a bundled handout, made fit to run unattended in a solved skeleton."""

from pathlib import Path

from markdown_it import MarkdownIt

ADAPTED = {
    "python create_submission_zip.py": ["touch sample.pdf; echo sample | python create_submission_zip.py"],
    "python3 plot.py": ["python3 plot.py", "python3 experiments.py"],
}


def handout_commands(skeleton: Path) -> list[str]:
    tokens = MarkdownIt().parse((skeleton / "README.md").read_text(encoding="utf-8"))
    blocks = [token.content for token in tokens if token.type == "fence" and not token.info]
    lines = [line for block in blocks for line in block.splitlines()]
    commands = [line for line in lines if line.startswith(("python", "pytest", "head", "tail"))]
    return [each for command in commands for each in ADAPTED.get(command, [command])]
