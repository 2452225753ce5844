"""Task 4.1: load_glove."""

from fairmark import check, expect_array, expect_equal, fail

from .tools import answer_of_a_timed_call, invent_vectors, invent_words

GLOVE_FILE = "glove.6B.50d_Reduced.csv"
TRIALS = 3
READ = "Each line is a word and then its numbers. Keep every line, and turn the numbers into floats."
REPLACE = "Start from empty lists and read the file again on every call."


def write_glove(student, words, matrix, folder="resources"):
    lines = [",".join([word, *map(repr, row.tolist())]) for word, row in zip(words, matrix, strict=True)]
    student.write(f"{folder}/{GLOVE_FILE}", "".join(f"{line}\n" for line in lines))


def invent_file(student, rng, count, folder="resources"):
    words, matrix = sorted(invent_words(rng, count)), invent_vectors(rng, count)
    write_glove(student, words, matrix, folder)
    return words, matrix


def expect_loaded(student, toolkit, words, vectors, rows=None):
    """`vectors` belong to the given rows of the file; by default to all of them."""
    expect_equal(toolkit.list_vocabulary, words, "list_vocabulary")
    rows = list(range(len(words))) if rows is None else rows
    count, got = student.probes().rows_of(student.attribute(toolkit, "list_vectors"), rows)
    expect_equal(count, len(words), "the length of list_vectors")
    expect_array(got, vectors, "list_vectors", types=(list,))


def load(student):
    toolkit = student.module("toolkit").Toolkit()
    toolkit.load_glove()
    return toolkit


def load_missing(student):
    student.remove(f"resources/{GLOVE_FILE}")
    student.trying(f"Toolkit().load_glove(), with resources/{GLOVE_FILE} removed")
    return student.probes().failure_of(student.module("toolkit").Toolkit().load_glove)


@check("4.1", weight=20, hint=READ)
def test_loads_glove(student, rng):
    """load_glove fills list_vocabulary and list_vectors"""
    words, matrix = invent_file(student, rng, 4)
    expect_loaded(student, load(student), words, matrix)


@check("4.1", weight=5, hint=REPLACE, requires=["loads_glove"])
def test_loads_glove_again(student, rng):
    """A second load_glove replaces what the first one loaded"""
    invent_file(student, rng, 3)
    toolkit = load(student)
    words, matrix = invent_file(student, rng, 2)
    toolkit.load_glove()
    expect_loaded(student, toolkit, words, matrix)


@check("4.1", weight=5, hint="Do not write the path yourself: ask get_file_from_resource for it.")
def test_finds_glove_file(student, rng):
    """load_glove gets its path from get_file_from_resource"""
    student.module("toolkit")
    invent_file(student, rng, 2)
    words, _ = invent_file(student, rng, 3, "elsewhere")
    student.patch("toolkit.Toolkit.get_file_from_resource", student.probes().resources_in("elsewhere"))
    expect_equal(
        load(student).list_vocabulary, words, "list_vocabulary, with the resources in another folder"
    )


@check("4.1", weight=10, hint="After printing the message, raise the error again, so that the caller knows.")
def test_missing_glove_raises(student):
    """load_glove raises an error when the file is missing"""
    names, message, printed = load_missing(student)
    if not names:
        fail("With the GloVe file missing, expected FileNotFoundError, but load_glove returned as usual.")
    is_deliberate = "OSError" in names or GLOVE_FILE in message or (message and message in printed)
    if not is_deliberate:
        fail(f"With the GloVe file missing, expected FileNotFoundError, but got {names[0]}: {message}")


@check("4.1", weight=5, hint="Catch the error with `except FileNotFoundError as error`, and print it.")
def test_missing_glove_is_printed(student):
    """load_glove prints the error's message when the file is missing"""
    _, message, printed = load_missing(student)
    if not any(text and text in printed for text in (message, GLOVE_FILE, "No such file")):
        fail(f"With the file missing, expected the error's message to be printed, but got {printed!r:.300}.")


@check(
    "4.1",
    weight=15,
    hint="Read the file once, and append as you go. Searching or copying the lists for each line is slow.",
    requires=["loads_glove"],
)
def test_load_glove_speed(student, marking, expected):
    """load_glove reads the whole GloVe file within the time limit"""
    toolkit, facts = student.module("toolkit").Toolkit(), expected("glove_file")
    words = facts["words"].split()

    def trials():
        for _ in range(TRIALS):
            # Each load reads a file that no earlier one has seen.
            words[0] = "aa" + words[0]
            student.probes().prefix_file(f"resources/{GLOVE_FILE}", b"aa")
            yield toolkit.load_glove

    student.expect_speed("load_glove", marking.setting("load_glove_ms"), trials())
    with answer_of_a_timed_call():
        expect_loaded(student, toolkit, words, facts["vectors"], facts["rows"])
