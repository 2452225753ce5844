import collections
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import sparse

from fairmark.runtime.wire import codec

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
atoms = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.binary(max_size=40)
atoms |= st.text(st.characters(), max_size=20) | st.just("\ud800") | st.sampled_from(["list", "handle"])
values = st.recursive(
    atoms,
    lambda inner: (
        st.lists(inner)
        | st.lists(inner).map(tuple)
        | st.dictionaries(atoms | st.tuples(atoms), inner)
        | st.sets(atoms, max_size=1)
    ),
    max_leaves=12,
)
TAGS = "list tuple set dict bytes array sparse items path complex slice handle csr csc coo f8 i4 b1 O"
headers = st.recursive(
    st.sampled_from(TAGS.split()) | st.integers(-2, 40) | st.just(2**70) | st.booleans() | st.floats(),
    lambda inner: st.lists(inner, max_size=7),
    max_leaves=20,
)


def cross(value):
    return codec.loads(codec.dumps(value))


def decode(header, body=b""):
    return codec.decode(json.dumps(header).encode(), bytearray(body))


@seeded
@given(values)
def test_values_survive_with_their_types(value):
    assert repr(cross(value)) == repr(value)


@seeded
@given(
    arrays.arrays(
        arrays.boolean_dtypes() | arrays.integer_dtypes() | arrays.floating_dtypes(),
        arrays.array_shapes(min_dims=0, min_side=0),
    )
)
def test_arrays_survive_whatever_their_layout(array):
    _, copy = cross([b"odd", array.T])
    np.testing.assert_array_equal(copy, array.T)
    assert (copy.shape, copy.dtype.name) == (array.T.shape, array.dtype.name)
    assert copy.flags.writeable and copy.flags.aligned


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_matrix, sparse.coo_matrix, sparse.csr_array])
def test_sparse_matrices_keep_their_class(kind):
    dense = np.array([[0, 1.5, 0], [2, 0, 0]])
    copy = cross(kind(dense))
    assert type(copy) is kind
    np.testing.assert_array_equal(copy.toarray(), dense)


def test_tensors_survive():
    import torch

    tensor = torch.arange(6.0, requires_grad=True).reshape(2, 3).T
    assert torch.equal(cross(tensor), tensor)


def test_honest_subclasses_arrive_plain():
    class Agreeable(int):
        def __eq__(self, other):
            return True

    pair = collections.namedtuple("pair", "a b")(np.float32(0.5), np.True_)
    sent = [collections.Counter("aa"), pair, Agreeable(3), np.str_("x"), np.int8(4), np.float64(2), range(2)]
    assert repr(cross(sent)) == repr([{"a": 2}, (0.5, True), 3, "x", 4, 2.0, [0, 1]])
    assert type(cross(sparse.eye(2).todense())) is np.ndarray
    assert cross(np.array([["pos"], ["neg"]])).tolist() == [["pos"], ["neg"]]


@seeded
@given(st.binary(max_size=60), headers, st.binary(max_size=64))
def test_arbitrary_bytes_give_a_value_or_a_clean_error(noise, header, body):
    for attempt in (
        lambda: codec.loads(noise),
        lambda: codec.decode(noise, bytearray()),
        lambda: decode(header, body),
    ):
        try:
            value = attempt()
        except codec.WireError:
            continue
        assert len(codec.dumps(value)) < 10_000


@seeded
@given(st.data())
def test_a_damaged_message_gives_a_value_or_a_clean_error(data):
    message = bytearray(codec.dumps({"a": (sparse.eye(3, format="csr"), np.arange(4), np.array(["x"]))}))
    message[data.draw(st.integers(0, len(message) - 1))] = data.draw(st.integers(0, 255))
    try:
        value = codec.loads(bytes(message))
    except codec.WireError:
        return
    assert len(codec.dumps(value)) < 2 * len(message)


@pytest.mark.parametrize(
    "header",
    [
        ["array", "O", [1], 8],
        ["array", "f8", [10**9], 8],
        ["array", "f8", [10**12, 0], 0],
        ["array", "f8", [-1], 8],
        ["bytes", -1],
        ["items", True, [100_001], ["x" * 100_000] + [""] * 100_000],
        ["handle", 1, "x"],
    ],
    ids=range(7),
)
def test_forged_headers_are_refused(header):
    with pytest.raises(codec.WireError):
        decode(header, bytes(16))


def test_a_sparse_index_out_of_range_is_refused():
    matrix = sparse.eye(3, format="csr")
    matrix.indices[1] = 10**6
    with pytest.raises(codec.WireError, match="sparse"):
        cross(matrix)


def test_depth_and_size_are_capped():
    cycle = []
    cycle.append(cycle)
    with pytest.raises(codec.WireError, match="contains itself"):
        codec.dumps(cycle)
    for depth in (100, 100_000):
        with pytest.raises(codec.WireError):
            codec.decode(b'["list",[' * depth + b"]]" * depth, bytearray())
    with pytest.raises(codec.WireError, match="64 MB"):
        codec.check_sizes(codec.MAX_HEADER + 1, 0)
