"""A news classifier on GloVe word vectors: the reference solution."""
