"""Tasks 6.4 to 6.6, on other articles and more classes."""

from fairmark import check, expect_equal

from ..public.test_classifying import (
    CLASSES,
    FORMAT,
    LABELS,
    ONE_HOT,
    ONLY_TESTING,
    ONLY_TRAINING,
    PREDICTING,
    PRINTING,
    Newsroom,
    for_testing,
    for_training,
)
from ..public.tools import TESTING, TRAINING, TYPE_AND_LABEL, expect_new_list, invent_titles, shown, shuffled

MANY = "There can be any number of groups, not just two."


def numbers_of(kinds, data_type):
    return [number for number, kind in enumerate(kinds) if kind[0] == data_type]


def try_outputs(student, rng, labels, classes):
    labels = shuffled(rng, labels)
    Newsroom(student, rng, for_training(*labels)).expect_outputs(classes, [label - 1 for label in labels])


def try_printing(student, rng, kinds, titles=None):
    groups = {}
    for number in numbers_of(kinds, TESTING):
        groups.setdefault(int(kinds[number][1]), []).append(number)
    titles = titles or sorted(invent_titles(rng, len(kinds)), reverse=True)  # never in order by chance
    Newsroom(student, rng, kinds, titles).expect_printed(dict(sorted(groups.items())))


@check("6.4", weight=15, hint=ONE_HOT, requires=TYPE_AND_LABEL)
def test_other_pair_outputs(student, rng):
    """populate_record_readers gives the outputs of other articles"""
    try_outputs(student, rng, [1, 2] * 8, 2)


@check(
    "6.4",
    weight=20,
    hint=f"{MANY} The argument says how many, even if some have no article.",
    requires=TYPE_AND_LABEL,
)
def test_outputs_for_many_classes(student, rng):
    """populate_record_readers works for any number of classes"""
    try_outputs(student, rng, [1, 2, 3, 3], 3)
    try_outputs(student, rng, [2, 5, 10, 11], int(rng.integers(12, 20)))


@check(
    "6.4", weight=20, hint=f"{ONLY_TRAINING} A testing article can have a label too.", requires=TYPE_AND_LABEL
)
def test_other_pairs_skip_testing(student, rng):
    """populate_record_readers takes the training articles of a mixed list"""
    kinds = for_testing(1) + shuffled(rng, for_training(1, 2) * 6 + for_testing(-1, -1, 1, 2))
    Newsroom(student, rng, kinds).expect_inputs(2, numbers_of(kinds, TRAINING))


@check("6.4", weight=5, hint="Start from an empty list on every call.", requires=["pair_inputs"])
def test_pairs_again(student, rng):
    """A second populate_record_readers gives a new list"""
    room = Newsroom(student, rng, for_training(2, 1))
    for _ in range(2):
        room.expect_inputs(2, [0, 1])
    expect_new_list(student, room.classifier.populate_record_readers, 2)


@check("6.5", weight=15, hint=f"{CLASSES} {MANY}", requires=PREDICTING)
def test_predicts_other_classes(student, rng):
    """predict_result returns other classes"""
    kinds = shuffled(rng, for_training(1, 2, 3) + for_testing(-1) * 9)
    classes = shuffled(rng, list(range(len(kinds))))
    wanted = [classes[number] for number in numbers_of(kinds, TESTING)]
    expect_equal(Newsroom(student, rng, kinds).predict(classes), wanted)


@check("6.5", weight=20, hint=f"{LABELS} {MANY}", requires=PREDICTING)
def test_predicts_other_labels(student, rng):
    """predict_result gives other labels"""
    room = Newsroom(student, rng, for_testing(-1) * 12)
    classes = shuffled(rng, list(range(12)))
    room.predict(classes)
    expect_equal(room.labels(), [str(each + 1) for each in classes], "the labels")


@check(
    "6.5",
    weight=15,
    hint=f"{LABELS} Choose by data type, not by label, and change no type.",
    requires=PREDICTING,
)
def test_predicts_testing_only(student, rng):
    """predict_result changes the labels of testing articles, and nothing else"""
    kinds = for_training(1) + shuffled(rng, for_training(1, 1) + for_testing(-1, -1, 1))
    room = Newsroom(student, rng, kinds)
    room.predict([1] * len(kinds))
    expect_equal(
        room.labels(), ["2" if data_type == TESTING else "1" for data_type, _ in kinds], "the labels"
    )
    types = [student.probes().plain(article.get_news_type()) for article in room.articles]
    expect_equal(types, [shown(data_type) for data_type, _ in kinds], "the data types")


@check(
    "6.5",
    weight=10,
    hint="Go through the list that is passed in, and start a new result on every call.",
    requires=PREDICTING,
)
def test_predicts_its_argument(student, rng):
    """predict_result works on the articles that it is given"""
    room, classes = Newsroom(student, rng, for_testing(-1) * 8), shuffled(rng, [0, 1] * 4)
    for part in (slice(0, 3), slice(3, 8)):
        expect_equal(room.predict(classes, room.articles[part]), classes[part])
    expect_new_list(student, room.classifier.predict_result, room.articles)


@check("6.6", weight=20, hint=f"{FORMAT} Print every title as it is.", requires=PRINTING)
def test_prints_other_groups(student, rng):
    """print_results keeps the order of groups and of titles"""
    titles = [f"{title}: ‘£5’, 100%" for title in invent_titles(rng, 14)]
    kinds = for_testing(2) + shuffled(rng, for_testing(1, 2) * 6) + for_testing(1, 1)
    try_printing(student, rng, kinds, [*titles, titles[-1]])


@check("6.6", weight=10, hint=ONLY_TESTING, requires=PRINTING)
def test_prints_other_testing_only(student, rng):
    """print_results takes the testing articles of a mixed list"""
    try_printing(
        student,
        rng,
        for_training(1) + for_testing(1) + shuffled(rng, for_training(1, 2, 2) + for_testing(1, 2, 2)),
    )


@check("6.6", weight=20, hint=MANY, requires=PRINTING)
def test_prints_many_groups(student, rng):
    """print_results works for more than two groups"""
    kinds = shuffled(rng, for_testing(*range(1, int(rng.integers(4, 8)))) * 2)
    try_printing(student, rng, for_testing(3) + kinds)  # never in order by chance


@check(
    "6.6", weight=5, hint='Order the groups as numbers: as strings, "10" comes before "2".', requires=PRINTING
)
def test_prints_groups_past_nine(student, rng):
    """print_results puts ten or more groups in order"""
    try_printing(student, rng, shuffled(rng, for_testing(*range(1, int(rng.integers(12, 15))))))


@check(
    "6.6",
    weight=5,
    hint="A group's number is its label, even if an earlier group has no article.",
    requires=PRINTING,
)
def test_prints_after_empty_group(student, rng):
    """print_results copes with a group that has no testing article"""
    try_printing(student, rng, for_testing(2) + shuffled(rng, for_training(1, 2, 3, 4) + for_testing(4, 4)))
