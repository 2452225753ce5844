"""The similarity folder: the ranking as a page and as a sheet, and a page for each of the first pairs."""

from pathlib import Path

from ..gradebook.store import write_atomically
from ..reports.pages import render
from ..sheets import write_csv
from .compare import Comparison

HEADER = ["pair", "score", "student", "name", "like", "like_name", "like_kind"]


def write_similarity(folder: Path, title: str, comparison: Comparison, top: int) -> None:
    entries, ranking = comparison.entries, comparison.ranking
    pairs = ranking.pairs[:top]
    for old in folder.glob("*.html"):
        if old.stem.isdecimal():
            old.unlink()
    for place, pair in enumerate(pairs, 1):
        first, second = entries[pair.first], entries[pair.second]
        page = render(
            "similarity/templates/pair.html",
            title=title,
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
        title=title,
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
