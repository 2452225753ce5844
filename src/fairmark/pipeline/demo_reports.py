"""The sample students' PDF reports: a heading, a bar chart and a few sentences for each question."""

import ctypes
import io
import textwrap
from collections.abc import Mapping

import pypdfium2
import pypdfium2.raw as pdfium

WIDTH, HEIGHT, MARGIN = 595, 842, 60  # A4, in points
CHART_HEIGHT = 110
INK, GREY, BARS = (20, 20, 20), (120, 120, 120), ((68, 119, 170), (238, 136, 102))

Colour = tuple[int, int, int]


class SampleReport:
    def __init__(self, title: str) -> None:
        self.document = pypdfium2.PdfDocument.new()
        self.pages: list[pypdfium2.PdfPage] = []
        self._new_page()
        self._line(title, 18, "Helvetica-Bold")
        self._line("A sample report, with made-up figures", 10, "Helvetica", GREY)

    def add(self, heading: str, bars: Mapping[str, float], text: str) -> None:
        """`bars` are shares from 0 to 1, by their labels."""
        lines = textwrap.wrap(text, 98)
        if self.y - 50 - bool(bars) * (CHART_HEIGHT + 45) - 17 * len(lines) < MARGIN:
            self._new_page()
        self.y -= 20
        self._line(heading, 13, "Helvetica-Bold")
        if bars:
            self._chart(bars)
        for line in lines:
            self._line(line, 11.5, "Times-Roman")

    def content(self) -> bytes:
        for page in self.pages:
            page.gen_content()
        self.document.save(saved := io.BytesIO())
        return saved.getvalue()

    def _new_page(self) -> None:
        self.pages.append(self.document.new_page(WIDTH, HEIGHT))
        self.y: float = HEIGHT - MARGIN

    def _line(self, text: str, size: float, font: str, colour: Colour = INK) -> None:
        self._text(text, MARGIN, self.y, size, font, colour)
        self.y -= size * 1.45

    def _chart(self, bars: Mapping[str, float]) -> None:
        base, step = self.y - CHART_HEIGHT - 10, (WIDTH - 2 * MARGIN - 60) / len(bars)
        self._text("Accuracy", MARGIN, self.y - 10, 9, "Helvetica", GREY)
        for at, (label, share) in enumerate(bars.items()):
            left = MARGIN + 60 + at * step
            self._box(left, base, 0.75 * step, share * CHART_HEIGHT, BARS[at % 2])
            self._text(f"{share:.2f}", left, base + share * CHART_HEIGHT + 4, 9, "Helvetica", INK)
            self._text(label, left, base - 12, 9, "Helvetica", INK)
        self._box(MARGIN + 45, base, WIDTH - 2 * MARGIN - 45, 0.5, GREY)
        self.y = base - 35

    def _text(self, text: str, x: float, y: float, size: float, font: str, colour: Colour) -> None:
        shape = pdfium.FPDFPageObj_NewTextObj(self.document, font.encode(), size)
        wide = ctypes.create_string_buffer(f"{text}\0".encode("utf-16-le"))
        pdfium.FPDFText_SetText(shape, ctypes.cast(wide, pdfium.FPDF_WIDESTRING))
        pdfium.FPDFPageObj_Transform(shape, 1, 0, 0, 1, x, y)
        self._insert(shape, colour)

    def _box(self, x: float, y: float, width: float, height: float, colour: Colour) -> None:
        shape = pdfium.FPDFPageObj_CreateNewRect(x, y, width, height)
        pdfium.FPDFPath_SetDrawMode(shape, pdfium.FPDF_FILLMODE_WINDING, False)
        self._insert(shape, colour)

    def _insert(self, shape: object, colour: Colour) -> None:
        pdfium.FPDFPageObj_SetFillColor(shape, *colour, 255)
        pdfium.FPDFPage_InsertObject(self.pages[-1], shape)
