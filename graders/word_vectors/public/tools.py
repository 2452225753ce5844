"""What the checks share: building a student's Model, and naming the mistakes that we know."""

import numpy as np

from fairmark import as_array, expect_array, fail

from .flags import DEFAULT_WIDTH

WIDEST = 300
MEAN = "The result is not the mean of the sentence's word vectors, with each repeat of a word counted."
MISSING = (
    "This sentence has a word with no GloVe vector. Such a word adds nothing to the sum, and you may divide "
    "by the number of words found or by the number of all the words."
)
ZERO_GRAD = (
    "Some gradients are kept from one step to the next. Clear those of everything that is trained, the word "
    "vectors included, once for every step."
)
MISFIT = (
    "The loss falls below zero, so it does not fit the output layer. NLLLoss needs LogSoftmax(dim=1) as the "
    "last layer; CrossEntropyLoss takes raw scores."
)


def glove_path(width):
    return f"glove/glove.6B.{width}d.txt"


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


def expect_loaded(model, glove, words):
    """Only `words`, the vocabulary, must be there: a solution may leave the others out."""
    loaded = model.embeddings_dict(words)
    for word in words:
        if word not in loaded:
            hint = "A word of the file is missing from embeddings_dict."
            if word == next(iter(glove)):
                hint = "The word on the file's first line is missing. The file has no header."
            fail(f"The GloVe file has {word!r}, but embeddings_dict does not.", hint)
        hint = "A word's entry in embeddings_dict differs from the numbers on its line of the file."
        expect_array(loaded[word], glove[word], f"embeddings_dict[{word!r}]", rtol=1e-3, atol=1e-4, hint=hint)


def one_hot_vectors(model, words):
    """Each word's vector. Any order of the columns will do, as the network cannot tell."""
    vectors, owners = {}, {}
    for word in words:
        vector = vectors[word] = as_array(model.sentence2vec([word]), "the result of sentence2vec")
        what = f"The BOW vector of the one-word sentence {word!r}"
        if vector.ndim != 1 or len(vector) < len(words):
            hint = "A BOW vector must be flat, with one entry for each word of the vocabulary."
            fail(f"{what} has shape {list(vector.shape)}, but the vocabulary has {len(words)} words.", hint)
        if not vector.any():
            hint = "A BOW vector is all zeros. For BOW, the provided load_dataset passes ids, not words."
            fail(f"{what} is all zeros; expected a 1 at the word's id.", hint)
        if np.count_nonzero(vector) != 1 or not np.isclose(vector.sum(), 1):
            hint = "The mean BOW vector of a one-word sentence must be a single 1 among zeros."
            fail(f"{what} is {vector[:10].astype(float).round(4).tolist()}; expected a 1 among zeros.", hint)
        if (owner := owners.setdefault(vector.argmax(), word)) != word:
            hint = "Two words share an entry. The vocabulary maps a word to [id, count]; the ids differ."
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
        hint = "The result is the sum of the word vectors. Divide it by the number of words."
    elif any(close(total // len(sentence)) for total in totals) and (vector.any() or mean.min() >= 0):
        hint = "The entries are rounded down, as they are by // or in an array of integers."
    elif not vector.any():
        hint = "The vector is all zeros. The provided load_dataset passes ids for BOW and words for GloVe."
    elif len(sentence) > 100 and hint == MEAN:
        hint = "The vectors of short sentences are right, but that of a very long one is not."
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
        fail("The network did not give two scores for each review.", "self.model must give [B, 2].")
    return scores
