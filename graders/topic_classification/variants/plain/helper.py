import csv
import re

from sklearn.feature_extraction.text import CountVectorizer


def clean(text):
    text = re.sub(r"http[s]?://[^ ]*", " ", text)
    kept = ""
    for char in text:
        if char.isalnum() or char in " #@_$%":
            kept += char
    return kept


def load(filename):
    with open(filename, encoding="utf-8") as file:
        rows = list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [int(row[0]) for row in rows], [clean(row[1]) for row in rows], [row[2] for row in rows]


def predict(learner, train, test, **options):
    counter = CountVectorizer(lowercase=False, token_pattern="[^ ][^ ]+", **options)
    learner.fit(counter.fit_transform(train[1]), train[2])
    predicted = learner.predict(counter.transform(test[1]))
    for i in range(len(predicted)):
        print(str(test[0][i]) + " " + predicted[i])
