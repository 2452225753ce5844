"""What the public speed checks expect from the course's own files."""

from assignments.news_classifier.html_parser import HtmlParser
from assignments.news_classifier.toolkit import Toolkit
from fairmark.course.dataset import DataSet


def glove_file(data: DataSet):
    """Every word, and the vectors of some of them by row."""
    lines = (data.public / "resources" / Toolkit.FILENAME_GLOVE).read_text(encoding="utf-8").splitlines()
    rows = [*range(0, len(lines), 400), len(lines) - 1]
    return {
        "words": " ".join(line.partition(",")[0] for line in lines),
        "rows": rows,
        "vectors": [[float(number) for number in lines[row].split(",")[1:]] for row in rows],
    }


def news_folder(data: DataSet):
    """Title, content, data type and label, by file name."""
    stories = {}
    for path in sorted((data.public / "resources" / Toolkit.FOLDER_NEWS).glob("*.htm")):
        page = path.read_text(encoding="utf-8")
        title, content = HtmlParser.get_news_title(page), HtmlParser.get_news_content(page)
        stories[path.name] = [title, content, HtmlParser.get_data_type(page).name, HtmlParser.get_label(page)]
    return stories
