"""Tasks 6.4 to 6.6. Scripted articles and a scripted network stand in for the rest."""

import re

from fairmark import as_array, check, expect_array, expect_equal, expect_text, fail

from .test_preparing import new_classifier
from .tools import TESTING, TRAINING, TYPE_AND_LABEL, expect_list, invent_titles, invent_vectors

PREDICTING = [*TYPE_AND_LABEL, "set_news_label"]
PRINTING = [*TYPE_AND_LABEL, "get_news_title"]
ONE_HOT = 'Give each article a new array of zeros with shape [1, number_of_classes]. Label "1" is column 0.'
ONLY_TRAINING = "Choose the articles by their data type, and keep their order."
CLASSES = "Return what predict gives for each testing article, in order. Classes count from 0."
LABELS = "Set each testing article's label to the string of its class plus 1, and leave the others alone."
FORMAT = 'Print "Group 1", then its titles in the order of the list, then "Group 2", with no blank lines.'
ONLY_TESTING = "Print testing articles only: choose them by their data type."


def for_training(*labels):
    return [(TRAINING, str(label)) for label in labels]


def for_testing(*labels):
    return [(TESTING, str(label)) for label in labels]


class Newsroom:
    """A classifier whose list has an embedded article for each (data type, label)."""

    def __init__(self, student, rng, kinds, titles=None):
        self.student, self.kinds = student, kinds
        self.classifier = new_classifier(student)
        self.titles = titles or invent_titles(rng, len(kinds))
        self.embeddings = [invent_vectors(rng, 3) for _ in kinds]
        ready = {"text": "some text", "size": 3, "embedded": True}
        scripts = [
            ready | {"title": title, "data_type": data_type, "label": label, "embedding": embedding}
            for title, (data_type, label), embedding in zip(self.titles, kinds, self.embeddings, strict=True)
        ]
        self.articles = self.classifier.list_embedding = student.probes().scripted_articles(scripts)
        self.classifier.embedding_size = 3
        self.about = "the articles " + ", ".join(
            f"{data_type.lower()} {label!r}" for data_type, label in kinds
        )

    def pairs(self, classes, count):
        pairs = expect_list(self.classifier.populate_record_readers(classes), "the result")
        expect_equal(len(pairs), count, f"the number of pairs for {self.about}")
        for pair in pairs:
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                fail(f"Expected each item to be an (input, output) pair, but one is {pair!r:.200}.")
        return pairs

    def expect_inputs(self, classes, numbers):
        """The inputs are the embeddings of the articles with these numbers."""
        for (given, _), number in zip(self.pairs(classes, len(numbers)), numbers, strict=True):
            what = f"the input for article {number + 1}"
            expect_array(as_array(given, what), self.embeddings[number], what)

    def expect_outputs(self, classes, columns):
        """Each output is 1 in the given column, and 0 elsewhere."""
        for (_, output), column, (_, label) in zip(
            self.pairs(classes, len(columns)), columns, self.kinds, strict=True
        ):
            what = f"the output for label {label!r} of {classes} classes"
            wanted = [[float(each == column) for each in range(classes)]]
            expect_array(as_array(output, what).astype(float), wanted, what)

    def predict(self, classes, articles=None):
        """Run predict_result with a network that gives these classes, one for each article."""
        self.classifier.neural_network = self.student.probes().ScriptedNetwork(self.embeddings, classes)
        return self.classifier.predict_result(self.articles if articles is None else articles)

    def labels(self):
        return [article.get_news_label() for article in self.articles]

    def expect_printed(self, groups):
        """`groups` gives the numbers of each group's articles. Other groups may show a bare heading."""
        self.student.printed()
        self.classifier.print_results()
        printed = self.student.printed().removesuffix("\n") + "\n"
        printed = re.sub(
            r"(?m)^Group ([1-9]\d{0,5})\n",
            lambda line: line[0] if int(line[1]) in groups else self._unless_bare(line),
            printed,
        )
        lines = [
            line
            for group, numbers in groups.items()
            for line in (f"Group {group}", *(self.titles[n] for n in numbers))
        ]
        expect_text(printed, "".join(f"{line}\n" for line in lines), f"the output for {self.about}")

    @staticmethod
    def _unless_bare(line):
        is_bare = re.match(r"Group \d+\n|\Z", line.string[line.end() :])
        return "" if is_bare else line[0]


@check("6.4", weight=15, hint="The input is what get_embedding returns, unchanged.", requires=TYPE_AND_LABEL)
def test_pair_inputs(student, rng):
    """populate_record_readers gives each article's embedding as its input"""
    Newsroom(student, rng, for_training(1, 2, 1)).expect_inputs(2, [0, 1, 2])


@check("6.4", weight=15, hint=ONE_HOT, requires=TYPE_AND_LABEL)
def test_pair_outputs(student, rng):
    """populate_record_readers gives each article's label, one-hot, as its output"""
    Newsroom(student, rng, for_training(1, 2, 2)).expect_outputs(2, [0, 1, 1])


@check("6.4", weight=10, hint=ONLY_TRAINING, requires=TYPE_AND_LABEL)
def test_pairs_skip_testing(student, rng):
    """populate_record_readers leaves out testing articles"""
    Newsroom(
        student, rng, for_testing(-1) + for_training(2) + for_testing(-1) + for_training(1)
    ).expect_inputs(2, [1, 3])


@check("6.5", weight=20, hint=CLASSES, requires=PREDICTING)
def test_predicts_classes(student, rng):
    """predict_result returns the classes of the testing articles"""
    room = Newsroom(student, rng, for_testing(-1) + for_training(1) + for_testing(-1, -1))
    expect_equal(room.predict([1, 1, 0, 0]), [1, 0, 0], "the result when the network predicts 1, 0 and 0")


@check("6.5", weight=20, hint=LABELS, requires=PREDICTING)
def test_predicts_labels(student, rng):
    """predict_result labels the testing articles"""
    room = Newsroom(student, rng, for_testing(-1, -1))
    room.predict([1, 0])
    expect_equal(room.labels(), ["2", "1"], "the labels after the network predicts 1 and 0")


@check("6.6", weight=25, hint=FORMAT, requires=PRINTING)
def test_prints_groups(student, rng):
    """print_results prints each group and its titles"""
    Newsroom(student, rng, for_testing(1, 2, 1, 2)).expect_printed({1: [0, 2], 2: [1, 3]})


@check("6.6", weight=15, hint=ONLY_TESTING, requires=PRINTING)
def test_prints_testing_only(student, rng):
    """print_results leaves out training articles"""
    Newsroom(
        student, rng, for_training(1) + for_testing(1) + for_training(2) + for_testing(2)
    ).expect_printed({1: [1], 2: [3]})
