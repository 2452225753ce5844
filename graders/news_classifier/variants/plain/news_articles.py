import enum


class DataType(enum.Enum):
    TRAINING = "Training"
    TESTING = "Testing"


class NewsArticles:
    def __init__(self, title, content, data_type, label):
        self._title, self._content = title, content
        self._type, self._label = data_type, label

    def get_news_label(self):
        return self._label

    def get_news_type(self):
        return self._type

    def get_news_title(self):
        return self._title

    def get_news_content(self):
        return self._content

    def set_news_label(self, label):
        self._label = label

    def set_news_type(self, data_type):
        self._type = data_type
