"""Sentiment from bag-of-words and GloVe sentence vectors: the reference solution."""
