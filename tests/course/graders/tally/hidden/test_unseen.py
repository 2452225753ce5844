from collections import Counter

from fairmark import check, expect_array, expect_equal, expect_text


def unseen_words(rng):
    return [f"unseen{number}" for number in rng.integers(0, 1000, 12)]


@check("1", weight=2, hint="Count every word, whatever its case.")
def test_counts_unseen(student, rng):
    """count_words counts other texts"""
    words = unseen_words(rng) * 2
    expect_equal(student.module("counts").count_words(" ".join(words).upper()), dict(Counter(words)))


@check("2")
def test_top_unseen(student, rng):
    """top_word works on other texts"""
    words = unseen_words(rng)
    text = words + [words[5]] * 12
    counts = student.module("counts")
    student.patch("counts.count_words", student.stub(dict(Counter(text))))
    expect_equal(counts.top_word(" ".join(text)), words[5])


@check("3", weight=2, requires=["normalise_example"], hint="Try a matrix that is not square.")
def test_normalise_unseen(student, rng):
    """normalise scales other matrices"""
    rows = rng.uniform(1, 2, (3, 5))
    expect_array(student.module("scaling").normalise(rows), [row / sum(row) for row in rows])


@check("4")
def test_longest_unseen(student, rng):
    """longest.py works on other files"""
    words = unseen_words(rng)
    words[4] += "andmore"
    student.write("other.txt", "\n".join(words))
    expect_text(student.run("longest.py", "other.txt").stdout, f"{words[4]}\n")
