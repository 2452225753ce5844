"""Task 6: the classifier. Run this file to train it and to group the testing articles."""

from typing import TYPE_CHECKING

import numpy as np
from articles_embedding import ArticlesEmbedding, InvalidSizeException, InvalidTextException
from glove import Glove
from news_articles import DataType, NewsArticles
from toolkit import Toolkit
from vector import Vector

if TYPE_CHECKING:
    from network import NeuralNetwork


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
        gloves = []
        for i in range(len(Toolkit.list_vocabulary)):
            if Toolkit.list_vocabulary[i] not in Toolkit.STOPWORDS:
                gloves.append(Glove(Toolkit.list_vocabulary[i], Vector(Toolkit.list_vectors[i])))
        return gloves

    def calculate_embedding_size(self, list_embedding: list[ArticlesEmbedding]) -> int:
        """Task 6.2: return the articles' median number of processed words in GloVe, rounded down."""
        known = [g.get_vocabulary() for g in Toolkit.list_glove]
        lengths = []
        for article in list_embedding:
            count = 0
            for word in article.get_news_content().split(" "):
                if word in known:
                    count += 1
            lengths.append(count)
        lengths.sort()
        n = len(lengths)
        if n % 2 == 0:
            return int((lengths[n // 2 - 1] + lengths[n // 2]) / 2)
        return lengths[(n + 1) // 2 - 1]

    def populate_embedding(self) -> None:
        """Task 6.3: give every article of self.list_embedding its news_embedding."""
        for article in self.list_embedding:
            done = False
            while not done:
                try:
                    article.get_embedding()
                    done = True
                except InvalidTextException:
                    print("***Generate unexPected resulT***")
                    article.get_news_content()
                except InvalidSizeException:
                    article.set_embedding_size(self.embedding_size)

    def populate_record_readers(self, number_of_classes: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """Task 6.4: return a new list with an (input, output) pair for each training article.

        The input is its embedding. The output is its label, one-hot, with shape [1, number_of_classes].
        """
        data = []
        for article in self.list_embedding:
            if article.get_news_type() != DataType.TRAINING:
                continue
            row = [0] * number_of_classes
            row[int(article.get_news_label()) - 1] = 1
            data.append((article.get_embedding(), np.array([row])))
        return data

    def build_neural_network(self, number_of_classes: int) -> "NeuralNetwork":
        """Provided: a network trained on the pairs of Task 6.4."""
        from network import train_network  # torch takes seconds to import, and only this step needs it

        return train_network(self.populate_record_readers(number_of_classes))

    def predict_result(self, list_embedding: list[ArticlesEmbedding]) -> list[int]:
        """Task 6.5: label the testing articles, and return a new list of their classes, counted from 0."""
        tests = [a for a in list_embedding if a.get_news_type() == DataType.TESTING]
        results = [self.neural_network.predict(a.get_embedding()) for a in tests]
        for i in range(len(tests)):
            tests[i].set_news_label(f"{results[i] + 1}")
        return results

    def print_results(self) -> None:
        """Task 6.6: print the titles of the testing articles of self.list_embedding, group by group."""
        highest = max(int(a.get_news_label()) for a in self.list_embedding)
        for group in range(1, highest + 1):
            print("Group " + str(group))
            for a in self.list_embedding:
                if a.get_news_type() == DataType.TESTING and a.get_news_label() == str(group):
                    print(a.get_news_title())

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
