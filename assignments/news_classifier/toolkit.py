"""Task 4: loading the word vectors and the news."""

from pathlib import Path

import numpy as np

from .glove import Glove
from .html_parser import HtmlParser
from .news_articles import NewsArticles


class Toolkit:
    RESOURCES = Path(__file__).parent / "resources"
    FILENAME_GLOVE = "glove.6B.50d_Reduced.csv"
    FOLDER_NEWS = "News"
    STOPWORDS = frozenset(
        """a about above across after again against all almost also although am among an and any are as at be
        because before between both but by can could did do does during each either else ever every for from
        get had has have he her here hers him his how however i if in into is it its just may me might more
        most much must my neither no nor not of off often on only or other our over own rather say shall she
        should since so some such than that the their them then there these they this those through to too
        under until us very was we were what when where which while who whom why will with would yet you
        your""".split()  # noqa: SIM905
    )

    # These belong to the class, so every file sees the same three lists, as in `Toolkit.list_glove`.
    list_vocabulary: list[str] = []  # Task 4.1 fills it
    list_vectors: list[np.ndarray] = []  # Task 4.1 fills it; plain lists of floats will do as well
    list_glove: list[Glove] = []  # what Task 6.1 returns

    @staticmethod
    def get_file_from_resource(file_name: str) -> Path:
        """Provided: the path of a file or folder in resources/, wherever the program is run from."""
        return Toolkit.RESOURCES / file_name

    @classmethod
    def load_glove(cls) -> None:
        """Task 4.1: read FILENAME_GLOVE into cls.list_vocabulary and cls.list_vectors, replacing both.

        If the file is missing, print the error's message and raise the error again.
        """
        # BEGIN SOLUTION 4.1
        path = cls.get_file_from_resource(cls.FILENAME_GLOVE)
        vocabulary: list[str] = []
        vectors: list[np.ndarray] = []
        try:
            with open(path, encoding="utf-8") as file:
                for line in file:
                    word, *numbers = line.split(",")
                    vocabulary.append(word)
                    vectors.append(np.array(numbers, dtype=float))
        except FileNotFoundError as error:
            print(error)
            raise
        cls.list_vocabulary, cls.list_vectors = vocabulary, vectors
        # END SOLUTION

    @classmethod
    def load_news(cls) -> list[NewsArticles]:
        """Task 4.2: return a new list with an article for each .htm file in FOLDER_NEWS, by file name."""
        # BEGIN SOLUTION 4.2
        folder = cls.get_file_from_resource(cls.FOLDER_NEWS)
        list_news = []
        # A folder lists its files in no particular order.
        for path in sorted(folder.iterdir(), key=str):
            if path.suffix == ".htm":
                page = path.read_text(encoding="utf-8")
                title, content = HtmlParser.get_news_title(page), HtmlParser.get_news_content(page)
                data_type, label = HtmlParser.get_data_type(page), HtmlParser.get_label(page)
                list_news.append(NewsArticles(title, content, data_type, label))
        return list_news
        # END SOLUTION
