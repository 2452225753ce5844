"""What a submission holds that is not marked, and whether it could have changed the mark."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from .names import is_python
from .notebooks import cell_texts, code_of_file, is_notebook_file
from .survey import Survey

STAMP = re.compile(rb"^(?:\xef\xbb\xbf)?# fairmark skeleton: (\S+), data (.*) (\w+)\s*$", re.M)

_SKELETON_FILES = {"conftest.py", "requirements.txt", "pytest.ini", "readme.md", "handout.md"}
_MAY_HOLD_CODE = (".ipynb", ".pyc", ".pyw", ".doc", ".docx", ".rtf", ".odt", ".pages", ".url", ".webloc", "")


@dataclass
class HandedOut:
    """What students were given."""

    files: Mapping[str, bytes] = field(default_factory=dict)  # the skeleton's code, by name
    data: Collection[str] = ()  # the names of the data set's files and folders

    def is_untouched(self, name: str, content: bytes | None) -> bool:
        if content is None or name not in self.files:
            return False
        blank = self.files[name]
        if is_notebook_file(name):
            content, blank = cell_texts(content), cell_texts(blank)
        return STAMP.sub(b"", content).removeprefix(b"\xef\xbb\xbf").split() == blank.split()


def some(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")


class Mentions:
    """Which files some code names. The code need not compile."""

    def __init__(self, texts: Sequence[bytes]) -> None:
        self.text = b"\n".join(texts)

    def imports(self, module: str) -> bool:
        word = re.escape(module.encode())
        pattern = rb"(?m)^[ \t]*(?:from|import)\b[\w ,.]*[ ,.]%b\b" % word
        return module.isidentifier() and module.encode() in self.text and bool(re.search(pattern, self.text))

    def quotes(self, name: str) -> bool:
        """Whether it is a string, or a whole step of a path in one."""
        pattern = rb"[\"'/\\]%b[\"'/\\]" % re.escape(name.encode())
        return name.encode() in self.text and bool(re.search(pattern, self.text))

    def has(self, name: str) -> bool:
        return self.quotes(name) or (name.endswith(".py") and self.imports(name.removesuffix(".py")))


def code_texts(files: Mapping[str, bytes]) -> list[bytes]:
    return [
        code_of_file(name, text) for name, text in files.items() if is_python(name) or is_notebook_file(name)
    ]


def _mentions(files: Mapping[str, bytes]) -> Mentions:
    return Mentions(code_texts(files))


def other_work(survey: Survey, files: Mapping[str, bytes], handed_out: HandedOut) -> list[str]:
    """Where the answers might be, if a file that was asked for is missing or untouched."""
    mentions, found = _mentions(files), []
    for each in (*survey.others, *survey.left_out):
        name = each.node.name
        is_known = name in handed_out.files or name in handed_out.data or name.lower() in _SKELETON_FILES
        is_used = mentions.has(name) or (each.is_taken and name not in files and "/" not in each.path)
        if each.node.kind != "file" or is_known or is_used or survey.is_report(name):
            continue
        is_text = name.lower().endswith((".txt", ".html", ".pdf"))
        is_named_alike = any(PurePosixPath(asked).stem.lower() in name.lower() for asked in survey.copies)
        is_entry = name in ("text.html", "link.html", "onlinetext.html")
        suffix = PurePosixPath(name).suffix.lower()
        if (
            is_python(name)
            or (suffix in _MAY_HOLD_CODE and name != "LICENSE")
            or is_entry
            or (is_text and is_named_alike)
        ):
            found.append(each.path)
    return [*found, *(path for path, _ in survey.unopened), *survey.links]


def left_out(survey: Survey, files: Mapping[str, bytes], handed_out: HandedOut) -> list[str]:
    """Files that were not taken, though the student's code names them or the rubric asks for their like."""
    mentions, given = _mentions(files), _mentions(handed_out.files)
    taken = {name.rpartition("/")[2] for name in files}
    wanted = []
    for each in (*survey.others, *survey.left_out):
        name, path = each.node.name, PurePosixPath(each.node.name)
        if each.is_taken or name in taken or any(step in handed_out.data for step in (*each.folder, name)):
            continue
        if is_python(name) or each.node.kind == "folder":
            is_wanted = mentions.imports(path.stem) or (each.node.kind == "folder" and mentions.quotes(name))
        else:
            spellings = name, f"*{path.suffix}", *each.folder[-1:]
            is_named = any(mentions.quotes(word) and not given.quotes(word) for word in spellings)
            is_built = (
                len(path.stem) > 3
                and path.suffix
                and mentions.quotes(path.stem)
                and not given.quotes(path.stem)
            )
            is_wanted = bool(is_named or is_built or survey.is_extra(name)) and not survey.is_report(name)
        if is_wanted:
            wanted.append(each.path)
    return wanted
