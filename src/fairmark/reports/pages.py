"""The one way that values get into a page: escaped, printable, and under a policy that loads nothing."""

import base64
import hashlib
from datetime import datetime
from functools import cache
from typing import Any

import jinja2
from anyascii import anyascii
from markupsafe import Markup

from ..course.layout import PACKAGE
from ..runtime.text import printable


def render(template: str, **values: Any) -> bytes:
    """Fill in a template, named by its path in the package. The page needs no other file."""
    return _environment().get_template(template).render(values).encode()


def number(marks: float | None) -> str:
    """A mark as every output spells it: 7, 6.67, or nothing."""
    return "" if marks is None else f"{marks:.2f}".rstrip("0").removesuffix(".")


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def _moment(time: datetime) -> str:
    local = time.astimezone()
    return f"{local.day} {local:%B %Y, %H:%M %Z}"


@cache
def _asset(path: str) -> Markup:
    return Markup((PACKAGE / path).read_text(encoding="utf-8"))


def _fingerprint(script: str) -> str:
    """The name by which a content security policy allows this script and no other."""
    return "sha256-" + base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PACKAGE),
        autoescape=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,  # folding constants costs more than it saves in one run
    )
    environment.globals["asset"] = _asset
    environment.filters.update(
        number=lambda marks: number(marks) or "–",
        percent=lambda share: f"{share:.0%}",
        counted=count,
        moment=_moment,
        transliterated=anyascii,
        fingerprint=_fingerprint,
    )
    return environment
