"""Task my."""

import sys

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB


def clean(text):
    words = []
    for piece in text.split(" "):
        # A URL runs to the next space, so cut the piece where the URL starts.
        for start in ["http://", "https://"]:
            place = piece.find(start)
            if place != -1:
                piece = piece[:place]
        word = ""
        for character in piece:
            if character.isalnum() or character in "#@_$%":
                word = word + character
        if len(word) >= 2:
            words.append(word)
    return " ".join(words)


train_texts = []
train_topics = []
with open(sys.argv[1], encoding="utf-8") as train_file:
    for line in train_file:
        if line.strip() == "":
            continue
        fields = line.rstrip("\n").split("\t")
        train_texts.append(clean(fields[1]))
        train_topics.append(fields[2])

test_numbers = []
test_texts = []
with open(sys.argv[2], encoding="utf-8") as test_file:
    for line in test_file:
        if line.strip() == "":
            continue
        fields = line.rstrip("\n").split("\t")
        test_numbers.append(fields[0])
        test_texts.append(clean(fields[1]))

counter = CountVectorizer(token_pattern=r"[^ ]+", lowercase=True, stop_words="english")
X_train = counter.fit_transform(train_texts)
X_test = counter.transform(test_texts)

model = MultinomialNB(alpha=0.5)
model.fit(X_train, train_topics)
answers = model.predict(X_test)

for i in range(len(answers)):
    print(test_numbers[i], answers[i])
