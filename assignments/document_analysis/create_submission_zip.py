"""Zip your code and your answers, and no data, to hand in. Provided."""

import re
import sys
import zipfile
from pathlib import Path

REQUIRED = ("features", "classifier", "word2vec", "kmeans", "clustering", "rnn_name_generator")


def main() -> None:
    folder = Path(__file__).resolve().parent
    try:
        student = input("Your student id, such as u1234567: ").strip()
    except EOFError:
        student = ""
    if not re.fullmatch(r"\w[\w.@-]*", student):
        sys.exit(f"{student!r} is not a student id: use letters and digits, as in u1234567.")
    answers = f"{student}.pdf"
    if missing := [
        name for name in (answers, *(f"{each}.py" for each in REQUIRED)) if not (folder / name).is_file()
    ]:
        sys.exit(f"No zip was made: {folder} has no {', '.join(missing)}.")
    names = [answers, *sorted(path.name for path in folder.glob("*.py"))]
    target = folder / f"{student}.zip"
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in names:
            archive.write(folder / name, name)
    print(f"Wrote {target}, with {', '.join(names)}.")


if __name__ == "__main__":
    main()
