"""Task my: a model of your own.

python3 my_classifier.py TRAINING.tsv TEST.tsv
"""

# BEGIN SOLUTION my
X


def build_model() -> Pipeline:
X


# END SOLUTION


def main() -> None:
    """Train on the first file, then print the number and the topic of each article in the second."""
    # BEGIN SOLUTION my
    run(build_model())
    # END SOLUTION


if __name__ == "__main__":
    main()
