import xml.etree.ElementTree as ET

import pytest

from fairmark.runtime.text import printable


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\x1b[2Jgone", r"\x1b[2Jgone"),
        ("\x9b31m", r"\x9b31m"),
        ("0 marks\r10 marks", r"0 marks\r10 marks"),
        ("a\x00b", r"a\x00b"),
        ("txt.\u202eyp", r"txt.\u202eyp"),
        (b"caf\xe9".decode(errors="surrogateescape"), r"caf\udce9"),
    ],
)
def test_characters_that_act_are_spelt_out(text, shown):
    assert printable(text) == shown


def test_ordinary_text_in_any_script_is_untouched():
    text = "Zoë\t李雷\nمی\u200cخواهم 👩\u200d💻 <b>\\n"
    assert printable(text) == text


def test_every_character_survives_utf8_and_xml():
    element = ET.Element("all")
    element.text = printable("".join(map(chr, range(0x11000))))
    assert ET.fromstring(ET.tostring(element, encoding="utf-8")).text == element.text
