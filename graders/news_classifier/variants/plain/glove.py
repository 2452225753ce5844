class Glove:
    def __init__(self, vocabulary, vector):
        self.__word = vocabulary
        self.__vec = vector

    def get_vocabulary(self):
        return self.__word

    def get_vector(self):
        return self.__vec

    def set_vocabulary(self, vocabulary):
        self.__word = vocabulary

    def set_vector(self, vector):
        self.__vec = vector
