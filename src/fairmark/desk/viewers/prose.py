"""A student's Markdown and HTML, reduced to text, tables, formulas and pictures that the file holds."""

import base64
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markupsafe import Markup, escape
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

PICTURES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".svg": "image/svg+xml",  # in an <img>, an SVG runs no script and loads nothing
}
LONGEST = 5_000_000  # characters, with any pictures in it
LONGEST_FORMULA = 5_000
_MATH = "math mrow mi mn mo ms mtext mspace mfrac msqrt mroot mstyle mpadded mphantom msub msup msubsup"
_MATH += " munder mover munderover mtable mtr mtd"
_MATH_ATTRIBUTES = {"display", "mathvariant", "stretchy", "fence", "accent", "linethickness"}
_TAGS = (nh3.ALLOWED_TAGS | set(_MATH.split())) - {"nav", "header", "footer", "aside", "map", "area"}
_ATTRIBUTES = nh3.ALLOWED_ATTRIBUTES | dict.fromkeys(_MATH.split(), _MATH_ATTRIBUTES)


def picture_address(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def safe_html(html: str) -> Markup:
    def checked(tag: str, attribute: str, value: str) -> str | None:
        if attribute == "src":
            return value if value.startswith("data:image/") else None
        # A relative link would lead into the desk, under the marker's secret.
        return None if attribute == "href" and not value.startswith(("https://", "http://")) else value

    cleaned = nh3.clean(
        html[:LONGEST].encode(errors="replace").decode(),
        tags=_TAGS,
        attributes=_ATTRIBUTES,
        attribute_filter=checked,
        url_schemes={"http", "https", "data"},
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )
    return Markup(cleaned + "<p><em>The rest is too long to show.</em></p>" * (len(html) > LONGEST))


def _formula(latex: str, options: dict[str, Any] | None = None) -> str:
    is_block = options is None or options["display_mode"]
    try:
        if len(latex) <= LONGEST_FORMULA:
            return convert(latex.replace("<", r"\lt "), display="block" if is_block else "inline")
    except Exception:  # the converter's errors have no common base
        pass
    return f"<code>{escape(latex)}</code>"


_MARKDOWN = (
    MarkdownIt("commonmark")
    .enable(["table", "strikethrough"])
    .use(dollarmath_plugin, renderer=_formula, double_inline=True, allow_labels=False)
    .use(amsmath_plugin, renderer=_formula)
)


def safe_markdown(text: str) -> Markup:
    return safe_html(_MARKDOWN.render(text[: LONGEST + 1]))
