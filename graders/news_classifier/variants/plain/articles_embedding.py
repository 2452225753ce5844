"""Task 5: an article as a matrix of word vectors."""

import re

import numpy as np
import simplemma
from news_articles import DataType, NewsArticles
from toolkit import Toolkit


class InvalidSizeException(Exception):
    """The embedding's size has not been set."""


class InvalidTextException(Exception):
    """The article's text has not been processed."""


def text_cleaning(content: str) -> str:
    """Provided: lower-case the text, delete all but a-z, 0-9 and white space, and trim it."""
    return re.sub(r"[^a-z0-9\s]", "", content.lower()).strip()


class ArticlesEmbedding(NewsArticles):
    # Every article starts with these values, until it sets its own.
    size: int = -1
    processed_text: str = ""
    news_embedding: np.ndarray | None = None

    def __init__(self, title: str, content: str, data_type: DataType, label: str) -> None:
        """Task 5.1: set up the article as NewsArticles does. Nothing is processed yet."""
        NewsArticles.__init__(self, title, content, data_type, label)
        self.size = -1
        self.processed_text = ""
        self.news_embedding = np.empty(0)

    def set_embedding_size(self, size: int) -> None:
        """Task 5.2: set self.size, the number of rows in the embedding."""
        self.size = int(size)

    def get_news_content(self) -> str:
        """Task 5.3: return the cleaned, lemmatised, lower-case content without its stop words.

        The first call does the work and keeps the result in self.processed_text.
        """
        if self.processed_text != "":
            return self.processed_text
        text = text_cleaning(self._content)
        print("***Getnewscontent Process Task***")
        lemmatizer = simplemma.Lemmatizer()
        result = ""
        for word in text.split():
            lemma = lemmatizer.lemmatize(word, "en").lower()
            if lemma not in list(Toolkit.STOPWORDS):
                result += lemma + " "
        self.processed_text = result.strip()
        return self.processed_text

    def get_embedding(self) -> np.ndarray:
        """Task 5.4: return the vectors of the processed text's words, shape [self.size, vector size].

        The first call that succeeds does the work and keeps the result in self.news_embedding.
        """
        if len(self.news_embedding) > 0:
            return self.news_embedding
        if self.size == -1:
            raise InvalidSizeException("Invalid size")
        if len(self.processed_text) == 0:
            print("***Getembedding Process Terminated***")
            raise InvalidTextException("Invalid text")
        rows = []
        for word in self.processed_text.split(" "):
            for glove in Toolkit.list_glove:
                if glove.get_vocabulary() == word:
                    rows.append(list(glove.get_vector().get_all_elements()))
        while len(rows) < self.size:
            rows.append([0.0] * len(Toolkit.list_glove[0].get_vector()))
        self.news_embedding = np.array(rows[: self.size], dtype=np.float32)
        return self.news_embedding
