"""Compares the marks that tests/authoring/test_bundled.py recorded in each of tox's environments."""

import json
import sys
from pathlib import Path


def compare(work_dir: Path) -> tuple[bool, list[str]]:
    """Whether the marks agree, and what to say."""
    recorded: dict[str, dict[str, object]] = {}
    for path in sorted(work_dir.glob("py*/tmp/marks-*.json")):
        recorded.setdefault(path.parents[1].name, {}).update(json.loads(path.read_text()))
    if len(recorded) < 2:
        return True, [f"Nothing to compare: marks were recorded on {', '.join(recorded) or 'no Python'}."]
    names = sorted({name for marks in recorded.values() for name in marks})
    differences = [
        f"{name}: " + ", ".join(f"{python} {marks.get(name, 'absent')}" for python, marks in recorded.items())
        for name in names
        if len({str(marks.get(name)) for marks in recorded.values()}) > 1
    ]
    same = f"{len(names) - len(differences)} of {len(names)} marks are the same on {', '.join(recorded)}."
    return not differences, [*differences, same]


if __name__ == "__main__":
    agree, lines = compare(Path(sys.argv[1]))
    print(*lines, sep="\n")
    sys.exit(not agree)
