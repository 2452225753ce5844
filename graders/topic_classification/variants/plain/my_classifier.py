import sys

from helper import load, predict
from nltk.stem import PorterStemmer
from sklearn.naive_bayes import ComplementNB

stemmer = PorterStemmer()
stems = {}
train = load(sys.argv[1])
test = load(sys.argv[2])
for texts in (train[1], test[1]):
    for i in range(len(texts)):
        for word in texts[i].split():
            if word not in stems:
                stems[word] = stemmer.stem(word)
        texts[i] = " ".join(stems[word] for word in texts[i].split())
predict(ComplementNB(), train, test, stop_words="english", binary=True)
