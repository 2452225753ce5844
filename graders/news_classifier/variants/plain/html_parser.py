"""Task 3: reading a saved news page."""

import html
import json
import re

from news_articles import DataType

TITLE = re.compile(r"<title\b[^>]*>(.*?)</title>", re.DOTALL | re.IGNORECASE)
ARTICLE_BODY = re.compile(r'"articleBody"\s*:\s*(?=")')


class HtmlParser:
    @staticmethod
    def get_news_title(html_code: str) -> str:
        """Provided: the first <title>, up to " |". Later ones name the page's icons."""
        match = TITLE.search(html_code)
        if match is None:
            return "Title not found!"
        return " ".join(html.unescape(match[1]).split()).partition(" |")[0]

    @staticmethod
    def get_news_content(html_code: str) -> str:
        """Provided: the "articleBody" of the page's JSON-LD data."""
        # Only this one string is decoded, because the JSON around it is often invalid.
        for match in ARTICLE_BODY.finditer(html_code):
            try:
                return json.JSONDecoder(strict=False).raw_decode(html_code, match.end())[0]
            except json.JSONDecodeError:
                continue
        return "Content not found!"

    @staticmethod
    def get_data_type(html_code: str) -> DataType:
        """Task 3.1: the type in the page's <datatype> tag; DataType.TESTING if it has no such tag."""
        start = html_code.find("<datatype>")
        if start == -1:
            return DataType.TESTING
        end = html_code.find("</datatype>")
        if html_code[start + 10 : end].strip().lower() == "training":
            return DataType.TRAINING
        return DataType.TESTING

    @staticmethod
    def get_label(html_code: str) -> str:
        """Task 3.2: the text of the page's <label> tag; "-1" if it has no such tag."""
        if "<label>" not in html_code:
            return "-1"
        return html_code.split("<label>")[1].split("</label>")[0]
