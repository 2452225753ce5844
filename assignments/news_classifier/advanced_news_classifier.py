"""Task 6: the classifier. Run this file to train it and to group the testing articles."""

from typing import TYPE_CHECKING

import numpy as np

# BEGIN SOLUTION
from tqdm import tqdm

# END SOLUTION
from .articles_embedding import ArticlesEmbedding, InvalidSizeException, InvalidTextException
from .glove import Glove
from .news_articles import DataType, NewsArticles
from .toolkit import Toolkit
from .vector import Vector

if TYPE_CHECKING:
    from .network import NeuralNetwork


class AdvancedNewsClassifier:
    neural_network: "NeuralNetwork"  # once it has been trained

    def __init__(self) -> None:
        self.list_news: list[NewsArticles] = []
        self.list_embedding: list[ArticlesEmbedding] = []
        self.embedding_size = 0

    def load_data(self) -> None:
        """Provided: load the word vectors and the news, and make an ArticlesEmbedding of each article."""
        Toolkit.load_glove()
        Toolkit.list_glove = self.create_glove_list()
        self.list_news = Toolkit.load_news()
        self.list_embedding = [
            ArticlesEmbedding(
                news.get_news_title(), news.get_news_content(), news.get_news_type(), news.get_news_label()
            )
            for news in self.list_news
        ]

    def create_glove_list(self) -> list[Glove]:
        """Task 6.1: return a new list with a Glove for each loaded word that is not a stop word."""
        # BEGIN SOLUTION 6.1
        return [
            Glove(word, Vector(elements))
            for word, elements in zip(Toolkit.list_vocabulary, Toolkit.list_vectors, strict=True)
            if word not in Toolkit.STOPWORDS
        ]
        # END SOLUTION

    def calculate_embedding_size(self, list_embedding: list[ArticlesEmbedding]) -> int:
        """Task 6.2: return the articles' median number of processed words in GloVe, rounded down."""
        # BEGIN SOLUTION 6.2
        vocabulary = {glove.get_vocabulary() for glove in Toolkit.list_glove}
        texts = [article.get_news_content() for article in list_embedding]
        lengths = sorted(sum(word in vocabulary for word in text.split()) for text in texts)
        # The two middle lengths, which are one and the same when the count is odd.
        return (lengths[(len(lengths) - 1) // 2] + lengths[len(lengths) // 2]) // 2
        # END SOLUTION

    def populate_embedding(self) -> None:
        """Task 6.3: give every article of self.list_embedding its news_embedding."""
        # BEGIN SOLUTION 6.3
        for article in tqdm(self.list_embedding, desc="Embedding", delay=1, disable=None):
            # Mending one fault can uncover the other, so try again after each.
            while article.news_embedding is None:
                try:
                    article.get_embedding()
                except InvalidSizeException:
                    article.set_embedding_size(self.embedding_size)
                except InvalidTextException:
                    if not article.get_news_content():
                        raise  # nothing but stop words: trying again would never end
                    print("***Generate unexPected resulT***")
        # END SOLUTION

    def populate_record_readers(self, number_of_classes: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """Task 6.4: return a new list with an (input, output) pair for each training article.

        The input is its embedding. The output is its label, one-hot, with shape [1, number_of_classes].
        """
        # BEGIN SOLUTION 6.4
        pairs = []
        for article in self.list_embedding:
            if article.get_news_type() is DataType.TRAINING:
                output = np.zeros((1, number_of_classes))
                output[0, int(article.get_news_label()) - 1] = 1  # labels count from 1, columns from 0
                pairs.append((article.get_embedding(), output))
        return pairs
        # END SOLUTION

    def build_neural_network(self, number_of_classes: int) -> "NeuralNetwork":
        """Provided: a network trained on the pairs of Task 6.4."""
        from .network import train_network  # torch takes seconds to import, and only this step needs it

        return train_network(self.populate_record_readers(number_of_classes))

    def predict_result(self, list_embedding: list[ArticlesEmbedding]) -> list[int]:
        """Task 6.5: label the testing articles, and return a new list of their classes, counted from 0."""
        # BEGIN SOLUTION 6.5
        list_result = []
        for article in list_embedding:
            if article.get_news_type() is DataType.TESTING:
                predicted = self.neural_network.predict(article.get_embedding())
                article.set_news_label(str(predicted + 1))
                list_result.append(predicted)
        return list_result
        # END SOLUTION

    def print_results(self) -> None:
        """Task 6.6: print the titles of the testing articles of self.list_embedding, group by group."""
        # BEGIN SOLUTION 6.6
        groups: dict[int, list[str]] = {}
        for article in self.list_embedding:
            if article.get_news_type() is DataType.TESTING:
                groups.setdefault(int(article.get_news_label()), []).append(article.get_news_title())
        for number in sorted(groups):
            print(f"Group {number}")
            for title in groups[number]:
                print(title)
        # END SOLUTION

    @staticmethod
    def main() -> "AdvancedNewsClassifier":
        """Provided: the whole program."""
        classifier = AdvancedNewsClassifier()
        classifier.load_data()
        training = [news for news in classifier.list_news if news.get_news_type() is DataType.TRAINING]
        number_of_classes = max(int(news.get_news_label()) for news in training)
        classifier.embedding_size = classifier.calculate_embedding_size(classifier.list_embedding)
        classifier.populate_embedding()
        classifier.neural_network = classifier.build_neural_network(number_of_classes)
        classifier.predict_result(classifier.list_embedding)
        classifier.print_results()
        return classifier


if __name__ == "__main__":
    AdvancedNewsClassifier.main()
