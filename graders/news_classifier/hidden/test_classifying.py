"""Tasks 6.4 to 6.6, on other articles and more classes."""

import numpy as np

from fairmark import expect_equal

from ..public.test_classifying import (
    articles_in,
    expect_groups,
    give_articles,
    groups_in,
    labels_of,
    outputs_in,
    pairs_of,
    predict,
    print_results,
)
from ..public.tools import (
    TESTING,
    TRAINING,
    expect_list,
    expect_new_list,
    invent_titles,
    shown,
    shuffled,
    task_check,
)


def for_testing(*labels):
    return [(TESTING, str(label)) for label in labels]


def expect_printed(student, classifier, probes, rng, kinds):
    titles = invent_titles(rng, len(kinds))
    wanted = {}
    for title, (_, label) in zip(titles, kinds, strict=True):
        wanted.setdefault(int(label), []).append(title)
    expect_groups(print_results(student, classifier, probes, kinds, titles), titles, wanted)


@task_check(
    "6.4",
    weight=20,
    hint='Each output is 1 only in its label\'s column, where "1" is column 0. There can be any number of '
    "classes, and some may have no article.",
)
def test_outputs_for_many_classes(classifier, probes, rng):
    """populate_record_readers gives one-hot outputs for any number of classes"""
    for labels, classes in ([1, 2, 3, 3], 3), ([2, 5, 10, 11], int(rng.integers(12, 20))):
        labels = shuffled(rng, labels)
        give_articles(classifier, probes, [(TRAINING, str(label)) for label in labels])
        wanted = np.eye(classes)[[label - 1 for label in labels]].tolist()
        expect_equal(outputs_in(pairs_of(classifier, classes))[-4:], wanted, f"the outputs for {labels}")


@task_check(
    "6.4",
    weight=12,
    after=["pair_inputs"],
    hint="The data type alone says which articles are for training: a testing article can have a label.",
)
def test_other_pairs_skip_testing(classifier, probes, marking, rng):
    """populate_record_readers takes just the training articles of a mixed list"""
    kinds = for_testing(1) + shuffled(rng, [(TRAINING, "1")] * 7 + for_testing(-1, -1, 1))
    give_articles(classifier, probes, kinds)
    pairs = pairs_of(classifier, 2)
    expect_equal(len(pairs), 7, "the number of pairs")
    if "pair_inputs" not in marking.failed_earlier:
        expect_equal(articles_in(pairs), [n for n, kind in enumerate(kinds) if kind[0] == TRAINING])


@task_check("6.4", weight=8, hint="Each call must build and return a new list of pairs.")
def test_pairs_again(student, classifier, probes):
    """A second populate_record_readers gives a new list"""
    give_articles(classifier, probes, [(TRAINING, "1")] * 3)
    first, second = len(pairs_of(classifier, 2)), len(pairs_of(classifier, 2))
    assert first == second > 0, f"The first call gave {first} pairs, and the second {second}."
    expect_new_list(student, classifier.populate_record_readers, 2)


@task_check(
    "6.5", weight=14, hint="The result lists what the network predicts, in order, for any number of classes."
)
def test_predicts_other_classes(classifier, probes, rng):
    """predict_result returns other classes"""
    articles, classes = give_articles(classifier, probes, for_testing(-1) * 12), rng.permutation(12).tolist()
    expect_equal(expect_list(predict(classifier, probes, articles, classes), "the result"), classes)


@task_check("6.5", weight=16, hint="An article's label is its class plus 1, for any number of classes.")
def test_predicts_other_labels(classifier, probes, rng):
    """predict_result gives other labels"""
    articles, classes = give_articles(classifier, probes, for_testing(-1) * 12), rng.permutation(12).tolist()
    predict(classifier, probes, articles, classes)
    expect_equal(list(map(str, labels_of(articles))), [str(each + 1) for each in classes], "the labels")


@task_check(
    "6.5",
    weight=18,
    after=["predicts_classes", "predicts_labels"],
    hint="Predict for every testing article, even one that has a label, and no other. Change no type.",
)
def test_predicts_testing_only(classifier, probes, marking, rng):
    """predict_result deals with the testing articles of a mixed list, and no others"""
    kinds = [(TRAINING, "7"), *shuffled(rng, [(TRAINING, "7")] * 2 + for_testing(-1, -1, 7))]
    articles = give_articles(classifier, probes, kinds)
    result = predict(classifier, probes, articles, [1] * 6)
    is_testing = [data_type == TESTING for data_type, _ in kinds]
    changed = [label != old for label, (_, old) in zip(labels_of(articles), kinds, strict=True)]
    if any(changed) or "predicts_labels" not in marking.failed_earlier or result is None:
        expect_equal(changed, is_testing, "which labels have changed")
    if "predicts_classes" not in marking.failed_earlier or not any(changed):
        expect_equal(len(result), 3, "the length of the result")
    types = [probes.plain(article.get_news_type()) for article in articles]
    expect_equal(types, [shown(data_type) for data_type, _ in kinds], "the data types")


@task_check(
    "6.5", weight=10, hint="Each call must go through the list that is passed in, and return a new list."
)
def test_predicts_its_argument(student, classifier, probes):
    """predict_result works on the articles that it is given"""
    articles = give_articles(classifier, probes, for_testing(-1) * 8)
    for part in articles[:3], articles[3:]:
        result = expect_list(predict(classifier, probes, part, [0, 1] * 4), "the result")
        expect_equal(len(result), len(part), "the length of the result")
    expect_new_list(student, classifier.predict_result, articles)


@task_check(
    "6.6", weight=12, hint="A group's titles come as they are, in the order of the list, repeats and all."
)
def test_prints_titles_in_order(student, classifier, probes, rng):
    """print_results keeps the order of the titles"""
    # They are never in alphabetical order by chance, either way.
    a, b, c, d = sorted(f"{title}: ‘£5’, 100%" for title in invent_titles(rng, 4))
    titles = [c, a, d, b, b]
    printed = print_results(student, classifier, probes, for_testing(1, 1, 1, 1, 1, 2), [*titles, "Another"])
    groups = groups_in(printed, titles)
    expect_equal([title for _, listed in groups for title in listed], titles, "the titles")


@task_check(
    "6.6", weight=18, hint="Each title belongs under its own label's heading, for any number of groups."
)
def test_prints_many_groups(student, classifier, probes, rng):
    """print_results works for more than two groups"""
    expect_printed(
        student, classifier, probes, rng, shuffled(rng, for_testing(*range(1, rng.integers(4, 8))) * 2)
    )


@task_check("6.6", weight=10, hint="Each heading comes once, in numerical order: group 2 before group 10.")
def test_prints_groups_in_order(student, classifier, probes, rng):
    """print_results puts the groups in order"""
    kinds, titles = for_testing(2, 1, 2) + shuffled(rng, for_testing(*range(3, 13))), invent_titles(rng, 13)
    groups = groups_in(print_results(student, classifier, probes, kinds, titles), titles)
    numbers = [number for number, listed in groups if listed]
    assert len(numbers) > 1 and numbers == sorted(set(numbers)), f"The headings came in the order {numbers}."


@task_check(
    "6.6",
    weight=8,
    requires=["prints_groups"],
    hint="A group's number is its label, even if an earlier group has no article.",
)
def test_prints_after_empty_group(student, classifier, probes, rng):
    """print_results copes with a group that has no testing article"""
    expect_printed(student, classifier, probes, rng, for_testing(2, 2))
