"""The similarity folder: the ranking as a page and as a sheet, and a page for each of the first pairs."""

from datetime import UTC, datetime
from pathlib import Path

import msgspec

from ..gradebook.store import write_atomically
from ..gradebook.totals import Gradebook
from ..reports.pages import render
from ..reports.similar import FOLDER, SUMMARY, SimilaritySummary, SimilarPair, class_digest, compared_as
from ..reports.write import write_report
from ..sheets import write_csv
from .compare import Comparison

HEADER = ["pair", "score", "student", "name", "like", "like_name", "like_kind"]


def write_similarity(
    out: Path, book: Gradebook, comparison: Comparison, top: int, options: list[str]
) -> None:
    """The class report is written again too, since it links to these pages."""
    folder, time = out / FOLDER, datetime.now(UTC)
    common = {"title": book.title, "time": time, "stems": {compared_as(g): g.stem for g in book.grades}}
    entries, ranking = comparison.entries, comparison.ranking
    pairs = ranking.pairs[:top]
    for old in folder.glob("*.html"):
        if old.stem.isdecimal():
            old.unlink()
    for place, pair in enumerate(pairs, 1):
        first, second = entries[pair.first], entries[pair.second]
        page = render(
            "similarity/templates/pair.html",
            **common,
            place=place,
            last=place == len(pairs),
            first=first,
            second=second,
            score=pair.score,
            typical=ranking.typical,
            also=[entries[n] for n in pair.also],
            unnamed=pair.others - len(pair.also),
            rows=comparison.side_by_side(first, second),
        )
        write_atomically(folder / f"{place}.html", page)
    index = render(
        "similarity/templates/index.html",
        **common,
        comparison=comparison,
        entries=entries,
        pairs=pairs,
        past=sum(entry.kind == "past" for entry in entries),
    )
    write_atomically(folder / "index.html", index)
    rows = []
    for place, pair in enumerate(ranking.pairs, 1):
        first, second = entries[pair.first], entries[pair.second]
        rows.append([place, pair.score, first.id, first.name, second.id, second.name, second.kind])
    write_atomically(folder / "pairs.csv", write_csv([HEADER, *rows], bom=True))
    listed = [
        SimilarPair(place, pair.score, (entries[pair.first].id, entries[pair.second].id))
        for place, pair in enumerate(pairs, 1)
    ]
    summary = SimilaritySummary(time=time, compared=class_digest(book), pairs=listed, options=options)
    write_atomically(folder / SUMMARY, msgspec.json.encode(summary))
    write_report(out, book)
