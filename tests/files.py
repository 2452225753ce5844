"""Making downloads and reading outputs. Files are bytes or text by relative path."""

import csv
import io
import re
import tarfile
import zipfile


def _bytes(content):
    return content.encode() if isinstance(content, str) else content


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(_bytes(content))
    return folder


def under(prefix, files):
    return {prefix + name: content for name, content in files.items()}


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def tarred(files):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(_bytes(data))
            archive.addfile(info, io.BytesIO(_bytes(data)))
    return content.getvalue()


def rows_of(path, key="student"):
    with path.open(encoding="utf-8-sig", newline="") as sheet:
        return {row[key]: row for row in csv.DictReader(sheet)}


# Ways in which a clean sheet comes back from a spreadsheet.
SAVINGS = {
    "clean": str,
    "semicolons and decimal commas": lambda text: re.sub(r"(?<=\d)\.(?=\d)", ",", text.replace(",", ";")),
    "tabs": lambda text: text.replace(",", "\t"),
    "byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "title row": lambda text: "Spring term, all groups\n\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n,\n\n"),
    "letter case": lambda text: text[: text.index("\n")].upper() + text[text.index("\n") :],
}


def workbook(path, rows):
    """Save rows as .xlsx or .ods. Numbers and times keep their types."""
    import pandas

    width = max(map(len, rows))
    pandas.DataFrame([row + [None] * (width - len(row)) for row in rows]).to_excel(
        path, header=False, index=False
    )
    return path
