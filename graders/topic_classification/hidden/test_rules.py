"""One check for each rule about files and words, so that a fault costs only its own."""

from ..public import cues
from ..public.each import for_each


@for_each()
def tidy(task, student, rng):
    """prints its answers, in the order of the file, and nothing else"""
    cues.try_cues(student, task, rng, cues.plain, in_order=False).expect_tidy()


@for_each()
def quotes(task, student, rng):
    """reads articles that hold quotation marks"""
    cues.try_cues(student, task, rng, cues.quotes)


@for_each()
def case(task, student, rng):
    """tells upper case from lower case"""
    cues.try_cues(student, task, rng, cues.case)


@for_each()
def urls(task, student, rng):
    """treats a URL as a space"""
    cues.try_cues(student, task, rng, cues.urls)


@for_each()
def junk(task, student, rng):
    """deletes junk characters"""
    cues.try_cues(student, task, rng, cues.junk)


@for_each()
def symbols(task, student, rng):
    """counts every word of two or more letters, digits or symbols"""
    cues.try_cues(student, task, rng, cues.symbols, cues.every_word)


@for_each()
def underscore(task, student, rng):
    """keeps underscores"""
    cues.try_cues(student, task, rng, cues.underscore)
