"""Provided code."""


def split_words(text: str) -> list[str]:
    return text.split()
