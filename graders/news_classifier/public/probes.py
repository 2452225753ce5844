"""Runs beside your code. It builds the checks' objects, and stands in for the tasks not under test."""

import contextlib
import inspect
import io
import itertools
from enum import Enum
from pathlib import Path

import numpy as np
from vector import Vector

MAX_TRIES = 1000
failed = set()  # the checks that have already failed
visits = []  # the titles of the scripted articles, in the order in which get_embedding was called on them


def plain(value):
    """A value as the checks compare and show it."""
    if isinstance(value, Vector):
        return f"<Vector {value}>"
    return f"<{type(value).__name__}.{value.name}>" if isinstance(value, Enum) else value


def attributes(instance):
    state = object.__getstate__(instance)
    parts = state if isinstance(state, tuple) else [state]  # a class with __slots__ gives two
    return {name: plain(value) for part in parts for name, value in (part or {}).items()}


def not_held(instance, values, ask_getters=True):
    """Those of the named values that the object does not hold, under that name or any other."""
    held, missing = attributes(instance), {}
    for name, value in values.items():
        found = [held[name]] if name in held else list(held.values())
        wanted = plain(value)
        if not any(isinstance(text, str) and text == wanted for text in found):
            missing[name] = wanted
            if ask_getters and name not in held:
                with contextlib.suppress(Exception):
                    got = plain(getattr(instance, f"get_{name}")())
                    if isinstance(got, str) and got == wanted:
                        del missing[name]
    return missing


def stand_in_for(checks):
    """Replace the getters and setters whose checks have failed."""
    from glove import Glove
    from news_articles import NewsArticles

    failed.update(checks)
    _answer_from_arguments(Glove, ["vocabulary", "vector"])
    _answer_from_arguments(NewsArticles, ["news_title", "news_content", "news_type", "news_label"])


def _answer_from_arguments(kind, fields):
    """The stand-ins never look at the object: they answer from a table of its constructor's arguments."""
    faulty = [name for name in fields if {f"get_{name}", f"set_{name}"} & failed]
    constructor, table = kind.__init__, {}
    signature = inspect.signature(constructor)

    def construct(self, *args, **kwargs):
        constructor(self, *args, **kwargs)
        table[id(self)] = dict(zip(fields, signature.bind(self, *args, **kwargs).args[1:], strict=False))

    for name in faulty:
        kind.__init__ = construct
        setattr(kind, f"get_{name}", lambda self, name=name: table[id(self)][name])
        setattr(kind, f"set_{name}", lambda self, value, name=name: table[id(self)].update({name: value}))


def repeat(method, calls):
    """Many calls, made here so that no time goes on talking to the checks."""
    for _ in range(calls):
        method()


def failure_of(function):
    """The names of the class of the error that a call raises, its message, and what the call prints."""
    with contextlib.redirect_stdout(io.StringIO()) as printed, contextlib.redirect_stderr(printed):
        try:
            function()
        except NotImplementedError:
            raise
        except Exception as error:
            return [kind.__name__ for kind in type(error).__mro__], str(error), printed.getvalue()
    return [], "", printed.getvalue()


class Counting:
    """A function that counts its calls."""

    def __init__(self, function):
        self.function = function
        self.calls = 0

    def __call__(self, *args, **kwargs):
        self.calls += 1
        return self.function(*args, **kwargs)


def resources_in(folder):
    """A stand-in for get_file_from_resource."""
    return lambda file_name: Path(folder, file_name).absolute()


def answers_by_title(stories):
    """Stand-ins for get_data_type and get_label, which know the answers for these stories alone."""
    from html_parser import HtmlParser
    from news_articles import DataType

    types = {title: DataType[data_type] for title, _, data_type, _ in stories}
    labels = {title: label for title, _, _, label in stories}
    return (
        lambda html_code: types.get(HtmlParser.get_news_title(html_code), DataType.TESTING),
        lambda html_code: labels.get(HtmlParser.get_news_title(html_code), "?"),
    )


def describe_news(list_news):
    from news_articles import NewsArticles

    for news in list_news:
        if not isinstance(news, NewsArticles):
            raise TypeError(f"the list should hold NewsArticles objects, not {type(news).__name__}")
    return [
        [news.get_news_title(), news.get_news_content(), plain(news.get_news_type()), news.get_news_label()]
        for news in list_news
    ]


def describe_glove(list_glove):
    pairs = [(glove.get_vocabulary(), glove.get_vector()) for glove in list_glove]
    return [(word, getattr(held, "elements", held), isinstance(held, Vector)) for word, held in pairs]


def load_words(words, matrix):
    """Leave Toolkit as if a file of these words had been loaded."""
    from toolkit import Toolkit

    Toolkit.list_vocabulary, Toolkit.list_vectors = words, list(matrix)


def load_gloves(words, matrix):
    """The same, and with a GloVe list of them all."""
    from glove import Glove
    from toolkit import Toolkit

    load_words(words, matrix)
    Toolkit.list_glove = list(map(Glove, words, map(Vector, matrix)))


def load_many_gloves(count, width, every):
    """A GloVe list of so many invented words. Returns some of them, evenly spread."""
    from glove import Glove
    from toolkit import Toolkit

    words = list(map("".join, itertools.islice(itertools.product("bcdfgjklmnpqvxz", repeat=4), count)))
    vector = Vector(np.linspace(1, 2, width))  # sharing one is quicker, and only the time matters
    Toolkit.list_vocabulary, Toolkit.list_vectors = words, [vector.elements] * count
    Toolkit.list_glove = [Glove(word, vector) for word in words]
    return words[::every]


def disturb_gloves():
    """Change every vector in place, so that an embedding that is worked out again comes out differently."""
    from toolkit import Toolkit

    for glove, elements in zip(Toolkit.list_glove, Toolkit.list_vectors, strict=True):
        glove.get_vector().elements += 1
        elements += 1


def new_article(content, title="A title", data_type="TESTING", label="-1", kind=None):
    """An ArticlesEmbedding in its starting state, whatever Task 5.1 does."""
    from articles_embedding import ArticlesEmbedding
    from news_articles import DataType, NewsArticles

    article = object.__new__(kind or ArticlesEmbedding)
    values = title, content, DataType[data_type], label
    if "makes_article" not in failed:
        article.__init__(*values)
    NewsArticles.__init__(article, *values)
    vars(article).update(size=-1, processed_text="")
    vars(article).setdefault("news_embedding", getattr(article, "news_embedding", None))
    return article


def load_lemmatiser():
    """Process one article, and leave no trace of it on the class."""
    article = new_article("The rivers rose.")
    article.get_news_content()
    if isinstance(vars(type(article)).get("processed_text"), str):
        type(article).processed_text = ""


def embedding_of(number):
    """Three rows of 50 numbers, of which the first is `number`."""
    return number + np.linspace(0, 0.4, 150).reshape(3, 50)


def scripted_article(text, *, processed=True, size=-1, scripted=False, embedded=False, number=0, **details):
    """An article whose Tasks 5.2 and 5.3 follow a script. If `scripted`, so does Task 5.4."""
    import articles_embedding as module

    embedding = embedding_of(number)

    faults = [
        ("size", -1, module.InvalidSizeException, "Invalid size"),
        ("processed_text", "", module.InvalidTextException, "Invalid text"),
    ]

    class ArticlesEmbedding(module.ArticlesEmbedding):
        tries = 0

        def set_embedding_size(self, size):
            vars(self).update(size=size)

        def get_news_content(self):
            vars(self).update(processed_text=text)
            return text

    def get_embedding(self):
        self.tries += 1
        if self.tries > MAX_TRIES:
            raise RuntimeError(f"get_embedding was called {MAX_TRIES} times on one article")
        visits.append(details.get("title"))
        for name, unset, error, message in faults:
            if getattr(self, name) == unset:
                raise error(message)
        vars(self).update(news_embedding=embedding)
        return embedding

    if scripted:
        ArticlesEmbedding.get_embedding = get_embedding
    article = new_article("The content, before it is processed!", kind=ArticlesEmbedding, **details)
    vars(article).update(size=size, processed_text=text if processed else "")
    if embedded:
        vars(article).update(news_embedding=embedding)
    return article


def scripted_articles(scripts):
    return [scripted_article(**script) for script in scripts]


class ScriptedNetwork:
    """Gives classes[n] for the embedding of article n."""

    def __init__(self, classes):
        self.answers = [(embedding_of(number), answer) for number, answer in enumerate(classes)]

    def predict(self, embedding):
        given = np.asarray(embedding)
        for known, answer in self.answers:
            if given.shape == known.shape and np.allclose(given, known):
                return answer
        raise ValueError("predict takes one article's embedding, as get_embedding returns it")
