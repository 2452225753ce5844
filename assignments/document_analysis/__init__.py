"""Sentiment, clustering and a name generator: the reference solution."""
