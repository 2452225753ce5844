"""Task 2: one news article."""

from enum import Enum


class DataType(Enum):
    TRAINING = "Training"
    TESTING = "Testing"


class NewsArticles:
    news_title: str
    news_content: str
    news_type: DataType
    news_label: str  # the article's group: "1", "2" and so on, or "-1" while it is unknown

    def __init__(self, title: str, content: str, data_type: DataType, label: str) -> None:
        """Task 2.1: keep the four values as they are given."""
        # BEGIN SOLUTION 2.1
        self.news_title = title
        self.news_content = content
        self.news_type = data_type
        self.news_label = label
        # END SOLUTION

    def get_news_label(self) -> str:
        """Task 2.2: return the label."""
        # BEGIN SOLUTION 2.2
        return self.news_label
        # END SOLUTION

    def get_news_type(self) -> DataType:
        """Task 2.3: return the data type."""
        # BEGIN SOLUTION 2.3
        return self.news_type
        # END SOLUTION

    def get_news_title(self) -> str:
        """Task 2.4: return the title."""
        # BEGIN SOLUTION 2.4
        return self.news_title
        # END SOLUTION

    def get_news_content(self) -> str:
        """Task 2.5: return the content."""
        # BEGIN SOLUTION 2.5
        return self.news_content
        # END SOLUTION

    def set_news_label(self, label: str) -> None:
        """Task 2.6: replace the label."""
        # BEGIN SOLUTION 2.6
        self.news_label = label
        # END SOLUTION

    def set_news_type(self, data_type: DataType) -> None:
        """Task 2.7: replace the data type."""
        # BEGIN SOLUTION 2.7
        self.news_type = data_type
        # END SOLUTION
