"""Print a file's longest word."""

import sys

from .words import split_words


def main() -> None:
    # BEGIN SOLUTION 4
    with open(sys.argv[1], encoding="utf-8") as file:
        print(max(split_words(file.read()), key=len))
    # END SOLUTION


if __name__ == "__main__":
    main()
