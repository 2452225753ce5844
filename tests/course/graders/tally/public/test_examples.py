import numpy as np

from fairmark import check, expect_array, expect_equal, expect_raises, expect_text


@check("1", hint="Upper and lower case are the same word.")
def test_counts_example(student):
    """count_words counts a short text"""
    expect_equal(student.module("counts").count_words("A cat a"), {"a": 2, "cat": 1})


@check("2")
def test_top_example(student):
    """top_word finds the commonest word, and refuses an empty text"""
    counts = student.module("counts")
    student.patch("counts.count_words", student.stub({"a": 1, "cat": 2}, {}))
    expect_equal(counts.top_word("a cat cat"), "cat")
    with expect_raises("ValueError"):
        counts.top_word("")


@check("3")
def test_normalise_example(student):
    """normalise scales a small matrix"""
    rows = np.array([[1.0, 3.0], [2.0, 2.0]])
    expect_array(student.module("scaling").normalise(rows), [[0.25, 0.75], [0.5, 0.5]])


@check("4")
def test_longest_example(student):
    """longest.py prints the longest word"""
    student.write("text.txt", "a horse ran")
    expect_text(student.run("longest.py", "text.txt").stdout, "horse\n")
