import collections
import datetime as dt
import json
import zoneinfo
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import sparse

from fairmark.runtime.wire import codec, limits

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
TAGS = "list tuple set dict bytes buffer array sparse items path range slice foreign known csr <f8 |b1 O C"
headers = st.recursive(
    st.sampled_from(TAGS.split()) | st.integers(-2, 40) | st.just(2**70) | st.booleans() | st.floats(),
    lambda inner: st.lists(inner, max_size=7),
    max_leaves=20,
)


def cross(value):
    return codec.loads(codec.dumps(value))


def decode(header, body=b""):
    return codec.Decoder().decode(json.dumps([header]).encode(), bytearray(body))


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


def test_tensors_of_every_dtype_survive():
    import torch

    for dtype in {each for each in vars(torch).values() if isinstance(each, torch.dtype)}:
        if not str(dtype).startswith("torch.q"):
            tensor = torch.tensor([1, 0] * 2 * dtype.itemsize, dtype=torch.uint8).view(dtype).reshape(2, 2)
            copy = cross(tensor)
            assert copy.dtype == dtype and torch.equal(copy.view(torch.uint8), tensor.view(torch.uint8))


def test_tensors_keep_their_layout_and_gradient():
    import torch

    weight = torch.nn.Parameter(torch.arange(6.0).reshape(2, 3).T)
    weight.grad = torch.ones(3, 2)
    copy = cross(weight)
    assert type(copy) is torch.nn.Parameter and copy.requires_grad and copy.stride() == weight.stride()
    assert torch.equal(copy, weight) and torch.equal(copy.grad, weight.grad)
    for tensor in (torch.eye(2).to_sparse(), torch.ones(1).expand(3), torch.tensor(2.0), torch.empty(0, 3)):
        torch.testing.assert_close(cross(tensor), tensor, check_stride=not tensor.is_sparse)


def test_frames_survive_with_their_dtypes_and_labels():
    days = pd.date_range("2024-03-30", periods=3, tz="Europe/Paris", name="day")
    frame = pd.DataFrame(
        {
            "float": [1.5, np.nan, 3],
            "text": ["a", None, "c"],
            "mixed": [1, "b", [2]],
            "nullable": pd.array([1, None, 3], "Int16"),
            "flag": pd.array([True, None, False], "boolean"),
            "kind": pd.Categorical(["x", "y", None], ["y", "x"], ordered=True),
            "bin": pd.cut([1, 5, 9], 2),
            "month": pd.period_range("2024-01", periods=3, freq="M"),
            "span": pd.to_timedelta([1, None, 3], "D"),
            "sparse": pd.arrays.SparseArray([0, 0, 1]),
            "when": days,
        },
        index=days,
    )
    summary = frame.groupby(["kind", "text"]).agg({"float": ["mean", "count"]})
    for each in (frame, summary, frame.iloc[:0], frame[[]], frame[["float", "float"]], frame.describe()):
        pd.testing.assert_frame_equal(cross(each), each)
    for each in (frame["kind"], frame.iloc[0], frame.dtypes, frame["text"].value_counts()):
        pd.testing.assert_series_equal(cross(each), each)


def test_the_standard_value_types_survive():
    moment = dt.datetime(2024, 10, 27, 2, 30, fold=1, tzinfo=zoneinfo.ZoneInfo("Europe/Paris"))
    pair = collections.namedtuple("Pair", "a b")(1, 2)
    sent = [moment, moment.date(), Decimal("1.10"), Fraction(1, 3), collections.Counter("aab"), pair, 1j]
    sent += [collections.defaultdict(list, a=[1]), np.array(["2024"], "M8[D]"), np.ma.masked_less([1, 2], 2)]
    assert repr(cross(sent)) == repr(sent)
    assert cross(-(10**5000)) == -(10**5000)


def test_honest_subclasses_arrive_plain():
    class Agreeable(int):
        def __eq__(self, other):
            return True

    sent = [(np.float32(0.5), np.True_), Agreeable(3), np.str_("x"), np.int8(4), np.float64(2), range(2)]
    assert repr(cross(sent)) == repr([(0.5, True), 3, "x", 4, 2.0, [0, 1]])
    assert type(cross(sparse.eye(2).todense())) is np.ndarray
    assert cross(np.array([["pos"], ["neg"]])).tolist() == [["pos"], ["neg"]]


@seeded
@given(st.binary(max_size=60), headers, st.binary(max_size=64))
def test_arbitrary_bytes_give_a_value_or_a_clean_error(noise, header, body):
    for attempt in (
        lambda: codec.loads(noise),
        lambda: codec.Decoder().decode(noise, bytearray()),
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
        ["array", ["O", ["tuple", [1]], "C", ["buffer", 8]]],
        ["array", ["<f8", ["tuple", [10**9]], "C", ["buffer", 8]]],
        ["array", ["<f8", ["tuple", [10**12, 0]], "C", ["buffer", 0]]],
        ["array", ["<f8", ["tuple", [-1]], "C", ["buffer", 8]]],
        ["bytes", -1],
        ["range", [0, 10**12, 1]],
        ["series", [["RangeIndex", [0, 10**12, 1, None]], 1, None, ["dict", [], []]]],
        ["mutable", ["list", []]],
        ["foreign", ["handle", 1]],
    ],
    ids=range(9),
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
    for depth in (300, 100_000):
        with pytest.raises(codec.WireError):
            codec.Decoder().decode(b"[" + b'["list",[' * depth + b"]]" * depth + b"]", bytearray())
    with pytest.raises(codec.WireError, match="64 MB"):
        limits.check_sizes(limits.MAX_HEADER + 1, 0)
