"""Task 5: an article as a matrix of word vectors."""

import re

import numpy as np

# BEGIN SOLUTION
import simplemma

# END SOLUTION
from .news_articles import DataType, NewsArticles
from .toolkit import Toolkit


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
        # BEGIN SOLUTION 5.1
        super().__init__(title, content, data_type, label)
        # END SOLUTION

    def set_embedding_size(self, size: int) -> None:
        """Task 5.2: set self.size, the number of rows in the embedding."""
        # BEGIN SOLUTION 5.2
        self.size = size
        # END SOLUTION

    def get_news_content(self) -> str:
        """Task 5.3: return the cleaned, lemmatised, lower-case content without its stop words.

        The first call does the work and keeps the result in self.processed_text.
        """
        # BEGIN SOLUTION 5.3
        if not self.processed_text:
            words = text_cleaning(super().get_news_content()).split()
            print("***Getnewscontent Process Task***")
            # A lemma may have capitals ("i" gives "I"), so lower-case again before looking for stop words.
            lemmas = [simplemma.lemmatize(word, lang="en").lower() for word in words]
            self.processed_text = " ".join(lemma for lemma in lemmas if lemma not in Toolkit.STOPWORDS)
        return self.processed_text
        # END SOLUTION

    def get_embedding(self) -> np.ndarray:
        """Task 5.4: return the vectors of the processed text's words, shape [self.size, vector size].

        The first call that succeeds does the work and keeps the result in self.news_embedding.
        """
        # BEGIN SOLUTION 5.4
        if self.size == -1:
            raise InvalidSizeException("Invalid size")
        if not self.processed_text:
            print("***Getembedding Process Terminated***")
            raise InvalidTextException("Invalid text")
        if self.news_embedding is None:
            # One pass over the GloVe list, instead of one for each word.
            vectors = {glove.get_vocabulary(): glove.get_vector() for glove in Toolkit.list_glove}
            known = [word for word in self.processed_text.split() if word in vectors]
            width = Toolkit.list_glove[0].get_vector().get_vector_size()
            embedding = np.zeros((self.size, width))  # rows that no word reaches stay zero
            for row, word in enumerate(known[: self.size]):
                embedding[row] = vectors[word].get_all_elements()
            self.news_embedding = embedding
        return self.news_embedding
        # END SOLUTION
