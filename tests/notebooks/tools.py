"""Small notebooks, and the changes that students make to them."""

import json
from textwrap import dedent

from fairmark.course.notebooks import notebook_of


def cell(source, kind="code", id=None, outputs=(), **metadata):
    made = {"cell_type": kind, "metadata": metadata, "source": dedent(source).strip("\n")}
    made |= {"id": id} if id else {}
    return made | ({"outputs": list(outputs), "execution_count": None} if kind == "code" else {})


def text(source, id=None, **metadata):
    return cell(source, "markdown", id, **metadata)


class Notebook:
    """A copy of a notebook to edit. A cell is named by its id."""

    def __init__(self, content):
        self.cells = [each | {"source": "".join(each["source"])} for each in json.loads(content)["cells"]]

    def __getitem__(self, id):
        return self.cells[self.index(id)]

    def index(self, id):
        return [each.get("id") for each in self.cells].index(id)

    def set(self, id, source):
        self[id]["source"] = dedent(source).strip("\n")
        return self

    def insert(self, after, *cells):
        at = self.index(after) + 1
        self.cells[at:at] = [cell(each) if isinstance(each, str) else each for each in cells]
        return self

    def pop(self, id):
        return self.cells.pop(self.index(id))

    def without_metadata(self):
        for each in self.cells:
            each["metadata"] = {}
            each.pop("id", None)
        return self

    @property
    def content(self):
        return notebook_of(self.cells)
