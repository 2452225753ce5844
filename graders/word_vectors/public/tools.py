"""What the checks share: building a student's Model, and naming the mistakes that we know."""

import numpy as np

from fairmark import as_array, expect_array, fail

from .flags import DEFAULT_WIDTH, read_flags

WIDEST = 300
MEAN = "A sentence's vector is the mean of its words' vectors, and a word counts each time it occurs."
MISSING = (
    "A word with no GloVe vector adds nothing to the sum. Go on to the next word, and divide either by the "
    "number of words found (as here) or by the number of all the words."
)
NETWORK = (
    "self.model takes float32 [B, width] and gives [B, 2]. The width is len(vocab) for BOW and embed_size "
    "for GloVe. Use CrossEntropyLoss on raw scores, or NLLLoss after LogSoftmax(dim=1)."
)
MISFIT = (
    "The loss falls below zero, so it does not fit the output layer. NLLLoss needs LogSoftmax(dim=1) as the "
    "last layer; CrossEntropyLoss takes raw scores."
)


def glove_path(width):
    return f"glove/glove.6B.{width}d.txt"


def toy_width(student):
    """The width that the student chose: their code need not work with any other."""
    width = read_flags(student.files, "GLOVE").width
    return width if width <= WIDEST else DEFAULT_WIDTH


def offered_width(data, flags):
    return (
        flags.width
        if flags.width <= WIDEST and (data.public / glove_path(flags.width)).is_file()
        else DEFAULT_WIDTH
    )


def build(student, flags, reviews="the course's reviews", **options):
    student.module("model")  # so that a fault in the file is reported as such, not as one in run.py
    student.trying(f"your Model, built as by `python run.py {flags}`, on {reviews}")
    return student.probes().Model(flags, **options)


def toy(student, algo, words, glove=None):
    """A Model whose vocabulary is `words`, with `glove` as its GloVe file."""
    flags = read_flags(student.files, algo)
    width = toy_width(student) if glove else DEFAULT_WIDTH
    if glove:
        lines = [" ".join([word, *(f"{x:.5g}" for x in vector)]) + "\n" for word, vector in glove.items()]
        student.write(glove_path(width), "".join(lines))
    # Each review has the first word, which has a GloVe vector, and a word too rare for the vocabulary.
    reviews = [[words[0], *words[n % 4 :: 4], *words[: n % 3], f"rare{n}"] for n in range(40)]
    student.write("data/reviews.txt", "".join(" ".join(review) + "\n" for review in reviews))
    student.write("data/labels.txt", "positive\nnegative\n" * 20)
    return build(student, flags.text(width), f"made-up reviews in a vocabulary of {len(words)} words")


def expect_loaded(model, glove, words):
    """Only `words`, the vocabulary, must be there: a solution may leave the others out."""
    loaded = model.embeddings_dict(words)
    for word in words:
        if word not in loaded:
            hint = (
                "Every line is a word and its numbers: there is no header, and quotes and commas are words."
            )
            fail(f"The GloVe file has {word!r}, but embeddings_dict does not.", hint)
        hint = "A word's vector is all the numbers on its line, as they stand."
        expect_array(loaded[word], glove[word], f"embeddings_dict[{word!r}]", rtol=1e-3, atol=1e-4, hint=hint)


def one_hot_vectors(model, words):
    """Each word's vector. Any order of the columns will do, as the network cannot tell."""
    vectors, owners = {}, {}
    for word in words:
        vector = vectors[word] = as_array(model.sentence2vec([word]), "the result of sentence2vec")
        what = f"The BOW vector of the one-word sentence {word!r}"
        if vector.ndim != 1 or len(vector) < len(words):
            hint = "A BOW vector has one entry for each word of the vocabulary; embed_size is for GloVe."
            fail(f"{what} has shape {list(vector.shape)}, but the vocabulary has {len(words)} words.", hint)
        if not vector.any():
            hint = "For BOW, load_dataset passes ids, not words, so looking them up in the vocabulary fails."
            fail(f"{what} is all zeros; expected a 1 at the word's id.", hint)
        if np.count_nonzero(vector) != 1 or not np.isclose(vector.sum(), 1):
            hint = (
                "Start each sentence from zeros, count its words, and divide by the length of the sentence."
            )
            fail(f"{what} is {vector[:10].astype(float).round(4).tolist()}; expected a 1 among zeros.", hint)
        if (owner := owners.setdefault(vector.argmax(), word)) != word:
            hint = "Each word needs its own entry. The vocabulary maps a word to [id, count]: use the id."
            fail(f"{what} is the same as that of {owner!r}.", hint)
        if vector.shape != vectors[words[0]].shape:
            fail(f"{what} has another width than that of {words[0]!r}.", "Every BOW vector has one width.")
    return vectors


def expect_mean(model, sentence, *allowed, hint=MEAN):
    """The sentence's vector must be one of the `allowed`."""
    vector = as_array(model.sentence2vec(sentence), "the result of sentence2vec")

    def close(other):
        return vector.shape == other.shape and np.allclose(vector, other, rtol=1e-3, atol=1e-4)

    if any(map(close, allowed)):
        return
    mean = allowed[0]
    totals = [each * len(sentence) for each in allowed]
    if any(map(close, totals)):
        hint = "That is the sum of the word vectors. Divide it by the number of words."
    elif any(close(total // len(sentence)) for total in totals) and (vector.any() or mean.min() >= 0):
        hint = "The entries are rounded down. Divide with /, not //, and keep the result as floats."
    elif not vector.any():
        hint = (
            "The vector is all zeros. For GloVe, load_dataset passes words: look them up in embeddings_dict."
        )
    elif len(sentence) > 100:
        hint = "Every word of a sentence counts, however long the sentence is."
    shown = " ".join(sentence[:12]) + (" ..." if len(sentence) > 12 else "")
    expect_array(vector, mean, f"the vector of {shown!r}", rtol=1e-3, atol=1e-4, hint=hint)


def vectors_given_to(model, missing, width):
    """A word that the file lacks adds nothing, unless the student has given it a vector of their own."""
    own = model.embeddings_dict(missing)
    vectors = {word: as_array(own[word]) for word in missing if word in own}
    zero = np.zeros(width)
    return {word: vectors[word] if np.shape(vectors.get(word)) == (width,) else zero for word in missing}


def class_scores(scores, count):
    """[count, 2]. They may be infinite, as the logarithm of a probability of 0 is."""
    if not (isinstance(scores, np.ndarray) and scores.dtype.kind == "f" and scores.shape == (count, 2)):
        fail("The network did not give two scores for each review.", NETWORK)
    return scores
