"""Real data's readers, on files as people save them."""

import gzip
import json
import lzma

import pytest

from fairmark.data import MissingSource
from fairmark.runtime.errors import UserError
from resources.sources import Article, Review, Sources

from .conftest import tarred, zipped

GLOVE = 'the 0.5 -1\n, 1 2\n" 3 4\nnan 5 6\n1,000 7 8\n# 9 1e-2\n'
REVIEWS = {
    "aclImdb/train/pos/10_9.txt": "Fine\x85really.<br />\tYes",
    "aclImdb/train/unsup/2_0.txt": "Hm.",
    "aclImdb/test/neg/2_1.txt": "Bad.",
    "aclImdb/train/urls_pos.txt": "no review",
    "aclImdb/train/pos/._10_9.txt": "no review",
}
ROWS = [
    {"title": "Café wins", "topic": "sport", "text": 'One, "two";\x85three.\nFour.'},
    {"title": "Rates", "topic": "business", "text": "They rose."},
]
ARTICLES = [
    Article("Café wins", "sport", ROWS[0]["text"], 'One, "two"; three. Four.'),
    Article("Rates", "business", "They rose.", "They rose."),
]
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
CSV = 'title,topic,text\nCafé wins,sport,"One, ""two"";\x85three.\nFour."\nRates,business,They rose.\n'
BBC = {f"bbc/{row['topic']}/001.txt": f"{row['title']}\n\n{row['text']}\n" for row in ROWS}


def from_windows(text):
    return "\ufeff" + text.replace("\n", "\r\n") + "\r\n"


def cases(**files):
    return pytest.mark.parametrize("files", files.values(), ids=files)


@pytest.fixture
def shelf(downloads):
    def fill(files):
        for name, content in files.items():
            (downloads / name).parent.mkdir(parents=True, exist_ok=True)
            (downloads / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Sources(downloads)

    return fill


@cases(
    published={"glove.6B.zip": zipped({"glove.6B.2d.txt": GLOVE})},
    second_download={
        "GloVe.6B (1).ZIP": zipped({"__MACOSX/g/glove.6B.2d.txt": "", "g/glove.6B.2d.txt": GLOVE})
    },
    unpacked={"glove.6B/glove.6B.2d.txt": GLOVE},
    compressed={"glove.6B.2d.txt.gz": gzip.compress(GLOVE.encode())},
    windows={"glove.6B.2d.txt": from_windows(GLOVE)},
    tabs={"glove.6B.2d.txt": GLOVE.replace(" ", "\t")},
    word2vec={"glove.6B.2d.txt": "6 2\n" + GLOVE.replace("\n", " \n")},
    beside_another_set={"glove.42B.1d.txt": "other 1", "glove.6B.2d.txt": GLOVE},
    above_a_skeleton={"a/glove/glove.6B.1d.txt": "other 1", "glove.6B.2d.txt": GLOVE},
)
def test_glove(shelf, files):
    sources = shelf(files)
    words, vectors = sources.glove(2)
    assert (words, sources.glove_widths()) == (["the", ",", '"', "nan", "1,000", "#"], [2])
    assert vectors.ravel().tolist() == pytest.approx([0.5, -1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0.01])
    with pytest.raises(MissingSource, match="width 50, only of 2"):
        sources.glove(50)


@cases(
    published={"aclImdb_v1.tar.gz": tarred(REVIEWS)},
    second_download={"aclImdb_v1.tar(1).gz": tarred(REVIEWS)},
    half_unpacked={"aclImdb_v1.tar": tarred(REVIEWS, "")},
    unpacked=REVIEWS,
    rezipped={"aclimdb.zip": zipped({name.replace("/", "\\"): text for name, text in REVIEWS.items()})},
)
def test_reviews(shelf, files):
    assert shelf(files).reviews() == [
        Review(2, "test", "neg", "Bad."),
        Review(2, "train", "unsup", "Hm."),
        Review(10, "train", "pos", "Fine\x85really.<br />\tYes"),
    ]


@cases(
    lines={"articles.jsonl": JSONL},
    windows={"Articles.JSONL": from_windows(JSONL)},
    compressed={"articles.jsonl.xz": lzma.compress(JSONL.encode())},
    listed={"articles.json": json.dumps(ROWS, indent=2)},
    other_keys={
        "articles.jsonl": JSONL.replace('"topic": "s', '"Category": "S').replace("title", "HEADLINE")
    },
    repeats={"articles.jsonl": JSONL + JSONL.replace("They rose", "they  ROSE")},
    sheet={"articles.csv": CSV},
    excel={
        "ARTICLES.CSV": from_windows("Our news,,\n,,\n" + CSV.replace("title,topic", "Headline,Category"))
    },
    semicolons={"articles.csv": CSV.replace(",", ";").replace("One;", "One,")},
    tabs={"articles.tsv": CSV.replace(",", "\t").replace("One\t", "One,")},
    bbc={"bbc-fulltext.zip": zipped(BBC | {"bbc/README.TXT": "no article"})},
    bbc_and_unpacked={"bbc-fulltext.zip": zipped(BBC), **BBC},
)
def test_articles(shelf, files):
    assert sorted(shelf(files).articles()) == ARTICLES


def test_the_bbcs_stray_byte_costs_one_character(shelf):
    [article] = shelf({"bbc/sport/199.txt": b"Fees\n\nA \xa315m deal."}).articles()
    assert article.text == "A \ufffd15m deal."


def test_a_given_summary_is_kept_and_a_long_opening_is_cut(shelf):
    rows = [ROWS[0] | {"summary": "Given."}, ROWS[1] | {"text": "word " * 200}]
    given, opening = (article.summary for article in shelf({"articles.json": json.dumps(rows)}).articles())
    assert (given, len(opening.split())) == ("Given.", 150)


@cases(
    listed={"names.json": '["Zoë Sample", "Al  Bo", "Al Bo", "O\'Sample", "Longer Than Nineteen"]'},
    records={"names.json": '[{"Name": "Zoe Sample"}, {"Name": "Al Bo"}]'},
    windows={"names.txt": from_windows("Zoë Sample\n\n Al Bo ")},
    sheet={"names.csv": from_windows("Id;Full Name\n1;Zoë Sample\n;\n2;Al Bo")},
    one_column={"names.csv": "name\nZoë Sample\nAl Bo\n"},
)
def test_names(shelf, files):
    assert shelf(files).names() == ["Zoe Sample", "Al Bo"]


@pytest.mark.parametrize(
    ("method", "files", "complaint"),
    [
        ("glove", {"glove.6B.50d.txt": "a" + " 1" * 50 + "\nb" + " 1" * 49}, "txt:2: expected a word and 50"),
        ("glove", {"glove.6B.50d.txt": "a" + " 0,5" * 50}, "txt:1: expected"),
        ("glove", {"glove.6B.50d.txt": "a" + " nan" * 50}, "txt:1: expected"),
        ("glove", {"glove.6B.50d.txt": ""}, "no word vectors"),
        ("glove", {"glove.txt": GLOVE}, "must give its width"),
        ("glove", {"glove.6B.zip": "<html>Sign in</html>"}, "glove.6B.zip cannot be read"),
        ("reviews", {"aclImdb_v1.tar.gz": tarred(REVIEWS)[:-60]}, "cut short"),
        ("reviews", {"aclImdb_v1.tar": tarred(REVIEWS, "")[:2048]}, "cut short"),
        ("reviews", {"aclImdb/README": ""}, "has no reviews"),
        ("articles", {"articles.jsonl": JSONL + "{oops"}, "jsonl:3: expected"),
        ("articles", {"articles.jsonl": JSONL.replace("sport", "")}, "jsonl:1: there is no topic"),
        (
            "articles",
            {"articles.json": json.dumps([ROWS[0] | {"topic": []}])},
            "item 1: the topic is not text",
        ),
        ("articles", {"articles.jsonl": JSONL.encode("utf-16")}, "save it as UTF-8"),
        ("articles", {"articles.csv": CSV.replace("topic", "kind")}, "(?i)topic"),
        ("articles", {"articles.csv": CSV.replace("They rose.", "")}, "3: there is no text"),
        ("articles", {"articles.jsonl": JSONL, **BBC}, "could be meant"),
        ("articles", {"articles.jsonl": "\n"}, "has no articles"),
        ("names", {"names.txt": "名前\n"}, "has no name"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(shelf, method, files, complaint):
    with pytest.raises(UserError, match=complaint) as raised:
        getattr(shelf(files), method)()
    assert not isinstance(raised.value, MissingSource) and "\n" not in str(raised.value)
