"""How to count words, train a learner and score it, on a few made-up sentences. Provided.

python3 example.py

These are not the standard models: their words and settings are for you to get right.
"""

from nltk.stem import PorterStemmer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import accuracy_score, classification_report, precision_recall_fscore_support
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.tree import DecisionTreeClassifier

TRAINING = {
    "Shares rose as the bank reported profits": "business",
    "The bank cut its rates and shares fell": "business",
    "Profits at the airline fell again": "business",
    "The team won the match in extra time": "sport",
    "A late goal won the cup for the team": "sport",
    "The coach praised the goal and the team": "sport",
}
TEST = {
    "The airline and the bank reported profits": "business",
    "Rates rose again": "business",
    "The coach won a cup": "sport",
    "The team lost the match": "sport",
}


def main() -> None:
    counter = CountVectorizer()
    X_train = counter.fit_transform(list(TRAINING))  # learns the vocabulary, and counts
    X_test = counter.transform(list(TEST))  # only counts, so that the columns mean the same
    y_train, y_test = list(TRAINING.values()), list(TEST.values())
    print("Vocabulary:", *counter.get_feature_names_out())
    print("Some stems:", *map(PorterStemmer().stem, ["profits", "reported", "praised"]))

    for learner in DecisionTreeClassifier(random_state=1), BernoulliNB(), MultinomialNB():
        predicted = learner.fit(X_train, y_train).predict(X_test)
        print(f"\n{type(learner).__name__}: accuracy {accuracy_score(y_test, predicted):.2f}")
        for average in "micro", "macro":
            scores = precision_recall_fscore_support(y_test, predicted, average=average, zero_division=0)
            print(f"{average} precision {scores[0]:.2f}, recall {scores[1]:.2f}, F1 {scores[2]:.2f}")
        print(classification_report(y_test, predicted, zero_division=0))


if __name__ == "__main__":
    main()
