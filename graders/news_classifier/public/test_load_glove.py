"""Task 4.1: load_glove."""

from functools import cache

from fairmark import check, expect_array, expect_equal, fail

from .tools import expect_list, invent_vectors

GLOVE_FILE = "glove.6B.50d_Reduced.csv"
WORDS = ["bridge", "castle", "garden", "river"]


def write_glove(student, words, matrix, folder="resources"):
    lines = [",".join([word, *map(repr, row.tolist())]) for word, row in zip(words, matrix, strict=True)]
    student.write(f"{folder}/{GLOVE_FILE}", "".join(f"{line}\n" for line in lines))


def loaded_words(toolkit):
    return expect_list(toolkit.list_vocabulary, "list_vocabulary")


def expect_vectors(toolkit, words, matrix):
    """Each word that was loaded has its own numbers. Whether all were loaded is for other checks."""
    vectors, loaded = expect_list(toolkit.list_vectors, "list_vectors"), loaded_words(toolkit)
    if not loaded or not all(word in words for word in loaded):
        loaded = words
    expect_array(vectors, [matrix[words.index(word)] for word in loaded], "list_vectors", types=(list,))


def load_missing(student, toolkit):
    student.remove(f"resources/{GLOVE_FILE}")
    student.trying(f"Toolkit().load_glove(), with resources/{GLOVE_FILE} removed")
    return student.probes().failure_of(toolkit.load_glove)


@check("4.1", weight=15)
def test_loads_words(student, toolkit, rng):
    """load_glove puts each line's word in list_vocabulary"""
    write_glove(student, WORDS, invent_vectors(rng, 4))
    toolkit.load_glove()
    expect_equal(loaded_words(toolkit), WORDS, "list_vocabulary")


@check("4.1", weight=15)
def test_loads_vectors(student, toolkit, rng):
    """load_glove puts each word's numbers in list_vectors"""
    matrix = invent_vectors(rng, 4)
    write_glove(student, WORDS, matrix)
    toolkit.load_glove()
    expect_vectors(toolkit, WORDS, matrix)


@check("4.1", weight=8)
def test_loads_glove_again(student, toolkit, rng):
    """A second load_glove replaces what the first one loaded"""
    write_glove(student, ["airport", "camera", "doctor"], invent_vectors(rng, 3))
    toolkit.load_glove()
    first = len(toolkit.list_vectors) - len(loaded_words(toolkit))
    write_glove(student, WORDS, invent_vectors(rng, 4))
    toolkit.load_glove()
    words = loaded_words(toolkit)
    is_replaced = "garden" in words and "camera" not in words
    assert is_replaced, f"The second file has {WORDS}, but list_vocabulary is now {words!r:.200}."
    expect_equal(len(toolkit.list_vectors), len(words) + first, "the length of list_vectors")


@check("4.1", weight=5)
def test_finds_glove_file(student, toolkit, rng):
    """load_glove gets its path from get_file_from_resource"""
    write_glove(student, ["airport", "camera", "doctor"], invent_vectors(rng, 3))
    write_glove(student, WORDS, invent_vectors(rng, 4), "elsewhere")
    student.patch("toolkit.Toolkit.get_file_from_resource", student.probes().resources_in("elsewhere"))
    toolkit.load_glove()
    words = loaded_words(toolkit)
    assert "garden" in words, (
        f"get_file_from_resource led to a file of {WORDS}, but {words!r:.200} was loaded."
    )


@check("4.1", weight=10)
def test_missing_glove_raises(student, toolkit):
    """load_glove raises an error when the file is missing"""
    names, message, printed = load_missing(student, toolkit)
    if not names:
        fail("With the GloVe file missing, expected FileNotFoundError, but load_glove returned as usual.")
    is_deliberate = "OSError" in names or GLOVE_FILE in message or (message and message in printed)
    if not is_deliberate:
        fail(f"With the GloVe file missing, expected FileNotFoundError, but got {names[0]}: {message}")


@check("4.1", weight=5)
def test_missing_glove_is_printed(student, toolkit):
    """load_glove prints the error's message when the file is missing"""
    _, message, printed = load_missing(student, toolkit)
    if not any(text and text in printed for text in (message, GLOVE_FILE, "No such file")):
        fail(f"With the file missing, expected the error's message to be printed, but got {printed!r:.300}.")


@cache
def course_file(data, parts):
    """The first of so many equal parts of the course's GloVe file, and the number of its lines."""
    lines = (data.public / "resources" / GLOVE_FILE).read_bytes().splitlines(keepends=True)
    return b"".join(lines[: len(lines) // parts]), len(lines) // parts


@check("4.1", weight=15, requires=["loads_words", "loads_vectors"])
def test_load_glove_speed(student, toolkit, data, marking):
    """load_glove reads the whole GloVe file within the time limit"""
    limit_ms = marking.setting("load_glove_ms")

    def whole_files():
        for number in range(1, 4):  # each load reads a file that no earlier one has seen
            student.write(f"resources/{GLOVE_FILE}", b"aa" * number + course_file(data, 1)[0])
            yield toolkit.load_glove

    # Most solutions show on a quarter of the file that they are quick enough.
    content, lines = course_file(data, 4)
    student.write(f"resources/{GLOVE_FILE}", content)
    if 4 * 1000 * student.cpu_time(toolkit.load_glove) > limit_ms:
        student.expect_speed("load_glove", limit_ms, whole_files())
    count = len(student.attribute(toolkit, "list_vectors"))
    assert count > 0.9 * lines, f"The time is within the limit, but only {count} vectors were loaded."
