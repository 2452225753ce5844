"""Downloads, from a server on loopback that stands in for every publisher."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from fairmark.data import MissingSource
from fairmark.data.shelf import Download
from fairmark.runtime.errors import UserError
from resources import sources
from resources.sources import Sources

from .conftest import tarred, zipped

PUBLISHED = {
    "glove.6B.zip": zipped({"glove.6B.2d.txt": "the 1 2\n", "glove.6B.3d.txt": "the 1 2 3\n"}),
    "aclImdb_v1.tar.gz": tarred({"aclImdb/train/pos/0_9.txt": "Good.", "aclImdb/train/urls_pos.txt": "x"}),
    "stopwords.zip": zipped({"stopwords/english": "the\n", "stopwords/french": "le\n"}),
    "punkt_tab.zip": zipped({"punkt_tab/english/abbrev_types.txt": "dr\n", "punkt_tab/dutch/a.txt": ""}),
}


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path[1:]
        self.server.asked.append(name)
        if name not in self.server.files:
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(PUBLISHED[name])))
        self.end_headers()
        return self.wfile.write(self.server.files[name])

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, cache):
    with HTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.files, server.asked = dict(PUBLISHED), []
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for key, download in sources.DOWNLOADS.items():
            name = download.url.rpartition("/")[2]
            url = f"http://127.0.0.1:{server.server_port}/{name}"
            monkeypatch.setitem(
                sources.DOWNLOADS, key, Download(url, hashlib.sha256(PUBLISHED[name]).hexdigest())
            )
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_each_source_is_downloaded_once_and_then_comes_from_the_cache(server, tmp_path):
    for _ in range(2):
        shelf = Sources(None)
        assert shelf.glove_widths() == [2, 3]
        assert [review.text for review in shelf.reviews()] == ["Good."]
        shelf.write_nltk_data(tmp_path / "nltk")
    assert server.asked == list(PUBLISHED)
    assert {path.relative_to(tmp_path / "nltk").as_posix() for path in tmp_path.glob("nltk/*/*/*")} == {
        "corpora/stopwords/english",
        "tokenizers/punkt_tab/english",
    }


def test_with_a_folder_only_what_it_lacks_is_downloaded_and_only_if_asked(server, downloads):
    (downloads / "glove.6B.2d.txt").write_text("own 1 2\n")
    with pytest.raises(MissingSource, match="has no aclImdb_v1.tar.gz; add it, or pass --download"):
        Sources(downloads).reviews()
    assert server.asked == []
    shelf = Sources(downloads, download=True)
    assert (shelf.glove(2)[0], len(shelf.reviews()), server.asked) == (["own"], 1, ["aclImdb_v1.tar.gz"])


def test_news_has_no_download():
    with pytest.raises(MissingSource, match="--from must supply articles.jsonl"):
        Sources(None).articles()


@pytest.mark.parametrize(
    ("served", "complaint"),
    [
        ({"glove.6B.zip": PUBLISHED["glove.6B.zip"][::-1]}, "does not match its checksum"),
        ({"glove.6B.zip": PUBLISHED["glove.6B.zip"][:50]}, "could not download"),
        ({}, "could not download.*404"),
    ],
    ids=["altered", "cut short", "gone"],
)
def test_a_bad_download_is_named_tried_once_and_not_kept(server, cache, served, complaint):
    server.files = served
    shelf = Sources(None)
    for _ in range(2):
        with pytest.raises(UserError, match=f"{complaint}.*get glove.6B.zip another way"):
            shelf.glove_widths()
    assert (server.asked, list(cache.glob("downloads/*"))) == (["glove.6B.zip"], [])


def test_a_damaged_copy_in_the_cache_is_replaced(server, cache):
    Sources(None).glove_widths()
    (cache / "downloads" / "glove.6B.zip").write_bytes(b"damaged")
    assert Sources(None).glove_widths() == [2, 3]
