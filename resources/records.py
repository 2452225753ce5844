"""The shapes in which real and synthetic data reach the assignments' converters."""

from typing import NamedTuple

LONGEST_NAME = 19  # with its closing ".", a name fills the name generator's 20 steps


class Article(NamedTuple):
    title: str
    topic: str
    text: str  # paragraphs, separated by line feeds
    summary: str


class Review(NamedTuple):
    id: int  # counts from 0 within its half and label, as IMDb's does
    half: str  # "train" or "test"
    label: str  # "pos", "neg" or "unsup"
    text: str
