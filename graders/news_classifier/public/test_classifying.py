"""Tasks 6.4 to 6.6. Scripted articles and a scripted network stand in for the rest."""

import re

import numpy as np

from fairmark import as_array, expect_array, expect_equal, expect_text, fail

from .tools import TESTING, TRAINING, expect_list, task_check

TITLES = ["Rates stay put", "Late goal wins cup", "Storm closes port", "Record falls in the rain"]


def give_articles(classifier, probes, kinds, titles=()):
    """Fill list_embedding with an embedded article for each (data type, label), and return the articles.

    Each has an embedding of its own: that of article n starts with the number n.
    """
    scripts = [
        {"text": "some text", "size": 3, "scripted": True, "embedded": True, "number": number}
        | {"data_type": data_type, "label": label, "title": titles[number] if titles else "A title"}
        for number, (data_type, label) in enumerate(kinds)
    ]
    articles = classifier.list_embedding = probes.scripted_articles(scripts)
    classifier.embedding_size = 3
    return articles


def pairs_of(classifier, classes):
    pairs = expect_list(classifier.populate_record_readers(classes), "the result")
    for pair in pairs:
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            fail(f"Expected each item to be an (input, output) pair, but one is {pair!r:.200}.")
    return pairs


def articles_in(pairs):
    """The number of the article whose embedding each input is."""
    return [round(as_array(given, "an input").flat[0]) for given, _ in pairs]


def outputs_in(pairs):
    """Each output as a flat list. Its shape has a check of its own."""
    return [as_array(output, "an output").astype(float).ravel().tolist() for _, output in pairs]


def predict(classifier, probes, articles, classes):
    """Run predict_result with a network that gives classes[n] for article n."""
    classifier.neural_network = probes.ScriptedNetwork(classes)
    return classifier.predict_result(articles)


def labels_of(articles):
    return [article.get_news_label() for article in articles]


def print_results(student, classifier, probes, kinds, titles):
    """What is printed for these articles, beside a training article for each group.

    Lines that show those are dropped: that fault has a check of its own.
    """
    training = [(TRAINING, str(n + 1)) for n in range(max(int(label) for _, label in kinds))]
    give_articles(classifier, probes, kinds + training, titles + ["For training"] * len(training))
    student.printed()
    classifier.print_results()
    return re.sub(r"(?m)^.{0,20}For training.*\n|For training", "", student.printed().replace("\r\n", "\n"))


def groups_in(printed, titles):
    """Each heading's number with the titles under it, however the output is spaced."""
    spellings = {"".join(title.split()): title for title in titles}
    pattern = rf"(?i:group)\W?(\d{{1,6}})|{'|'.join(map(re.escape, spellings))}"
    groups = [(None, [])]
    for found in re.finditer(pattern, "".join(printed.split())):
        if found[1]:
            groups.append((int(found[1]), []))
        else:
            groups[-1][1].append(spellings[found[0]])
    return groups[not groups[0][1] :]


def expect_groups(printed, titles, wanted):
    """`wanted` gives each group's titles. Their order, and that of the groups, have checks of their own."""
    got = {}
    for number, listed in groups_in(printed, titles):
        if listed:  # a group with no article may show a bare heading
            got[number] = sorted(got.get(number, []) + listed)
    expect_equal(got, {number: sorted(listed) for number, listed in wanted.items()}, "the titles by group")


@task_check("6.4", weight=18)
def test_pair_inputs(classifier, probes):
    """populate_record_readers gives each article's embedding as its input"""
    articles = give_articles(classifier, probes, [(TRAINING, "1")] * 3)
    pairs = pairs_of(classifier, 2)
    expect_equal(len(pairs), 3, "the number of pairs for three training articles")
    for (given, _), article in zip(pairs, articles, strict=True):
        expect_array(as_array(given, "an input"), article.news_embedding, "an input")


@task_check("6.4", weight=18)
def test_pair_outputs(classifier, probes):
    """populate_record_readers gives each article's label, one-hot, as its output"""
    give_articles(classifier, probes, [(TRAINING, "1"), (TRAINING, "2"), (TRAINING, "2")])
    outputs = outputs_in(pairs_of(classifier, 2))
    expect_equal(outputs, [[1, 0], [0, 1], [0, 1]], "the outputs for the labels '1', '2' and '2'")


@task_check("6.4", weight=12)
def test_output_shape(classifier, probes):
    """Each output is a numpy array with shape [1, number_of_classes]"""
    give_articles(classifier, probes, [(TRAINING, "1")] * 2)
    pairs = pairs_of(classifier, 2)
    assert pairs, "There are no pairs for two training articles."
    output = as_array(pairs[0][1], "an output", types=(np.ndarray,))
    expect_equal(output.shape, (1, 2), "the shape of an output, for two classes")


@task_check("6.4", weight=12)
def test_pairs_skip_testing(classifier, probes):
    """populate_record_readers leaves out testing articles"""
    give_articles(classifier, probes, [(TESTING, "-1"), (TRAINING, "1"), (TESTING, "-1"), (TRAINING, "1")])
    expect_equal(
        len(pairs_of(classifier, 2)), 2, "the number of pairs for two training and two testing articles"
    )


@task_check("6.5", weight=16)
def test_predicts_classes(classifier, probes):
    """predict_result returns the classes of the testing articles"""
    articles = give_articles(classifier, probes, [(TESTING, "-1")] * 3)
    result = expect_list(predict(classifier, probes, articles, [1, 0, 0]), "the result")
    expect_equal(result, [1, 0, 0], "the result when the network predicts 1, 0 and 0")


@task_check("6.5", weight=16)
def test_predicts_labels(classifier, probes):
    """predict_result labels each testing article with its class plus 1"""
    articles = give_articles(classifier, probes, [(TESTING, "-1")] * 2)
    predict(classifier, probes, articles, [1, 0])
    labels = list(map(str, labels_of(articles)))
    expect_equal(labels, ["2", "1"], "the labels after the network predicts 1 and 0")


@task_check("6.5", weight=10)
def test_labels_are_strings(classifier, probes):
    """The labels that predict_result gives are strings"""
    articles = give_articles(classifier, probes, [(TESTING, "-1")])
    predict(classifier, probes, articles, [1])
    (label,) = labels_of(articles)
    assert isinstance(label, str) and label != "-1", (
        f"Expected a new label, as a string, but it is {label!r}."
    )


@task_check("6.6", weight=18)
def test_prints_groups(student, classifier, probes):
    """print_results prints each title under its group"""
    printed = print_results(student, classifier, probes, [(TESTING, "1"), (TESTING, "2")] * 2, TITLES)
    expect_groups(printed, TITLES, {1: TITLES[::2], 2: TITLES[1::2]})


@task_check("6.6", weight=20)
def test_prints_exactly(student, classifier, probes):
    """print_results spells and spaces its lines as the handout does, and prints nothing else"""
    printed = print_results(student, classifier, probes, [(TESTING, "1"), (TESTING, "2")] * 2, TITLES)
    groups = groups_in(printed, TITLES)
    assert any(titles for _, titles in groups), f"No title was printed: {printed!r:.200}"
    lines = [line for number, titles in groups for line in (f"Group {number or 0}", *titles)]
    expect_text(printed.removesuffix("\n"), "\n".join(lines))


@task_check("6.6", weight=14)
def test_prints_testing_only(student, classifier, probes):
    """print_results leaves out training articles"""
    kinds = [(TRAINING, "1"), (TESTING, "1"), (TRAINING, "2"), (TESTING, "2")]
    groups = groups_in(print_results(student, classifier, probes, kinds, TITLES), TITLES)
    printed = sorted({title for _, titles in groups for title in titles})
    expect_equal(printed, sorted(TITLES[1::2]), "the titles that were printed")
