import gzip
from io import BytesIO
from unittest.mock import patch

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from trecqa import files
from trecqa.errors import InputError
from trecqa.files import decode, read_text, text_blocks
from trecqa.outputs import whole_file


@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\ufeff")))
@example("é")
@example("\u200bé")
@example("\x01\x02©®±" * 5000)
@example("charset=windows-1252 £")
def test_valid_utf8_is_always_read_as_utf8(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(encoding, line_end):
    text = "The café’s bill\ncame to £5.\n"
    assert decode(text.replace("\n", line_end).encode(encoding)) == text


def test_a_byte_that_windows_leaves_undefined_is_latin_1():
    assert decode(b"caf\xe9 \x81") == "café \x81"


def test_one_accent_at_the_end_of_a_large_file():
    text = "plain words\n" * 1_000_000 + "café"
    assert decode(text.encode()) == decode(text.encode("cp1252")) == text


@given(
    st.text("a\n\r\u0a00\u0d0a\u0100é😀"),
    st.sampled_from(["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]),
)
def test_blocks_are_whole_lines_of_the_same_text(text, encoding):
    data = ("\ufeff" + text).encode(encoding)
    with patch.object(files, "_BLOCK", 8):
        blocks = list(text_blocks(BytesIO(data)))
    assert "".join(blocks) == decode(data)
    assert all(block.endswith("\n") for block in blocks[:-1])


def test_read_text(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"otter\r\n"))
    assert read_text(tmp_path / "a.gz") == "otter\n"
    with pytest.raises(InputError, match=r"b\.txt: No such file"):
        read_text(tmp_path / "b.txt")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "run.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), whole_file(path) as file:
        file.write("new")
        raise KeyboardInterrupt
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_whole_file_is_written_through_a_link(tmp_path):
    (tmp_path / "link").symlink_to("run")
    with whole_file(tmp_path / "link") as file:
        file.write("otter")
    assert ((tmp_path / "link").is_symlink(), (tmp_path / "run").read_text()) == (True, "otter")


@pytest.mark.parametrize("text", ["Zürich", "выдра", "水坝", "an otter’s", "😀", "\ufeffplain"])
def test_a_stray_byte_in_utf8_spoils_nothing_else(text):
    assert decode(text.encode() + b" it\x92s Ana\x92s") == text.lstrip("\ufeff") + " it’s Ana’s"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("last", "é€😀")
def test_a_cut_character_spoils_nothing_else(encoding, last):
    assert decode(f"Zürich {last}".encode(encoding)[:-1])[:-1] == "Zürich "


@pytest.mark.parametrize("text", ["„Fuß“", "“CAFÉ”", "«\xa0été\xa0»", "café", "“café”"])
def test_windows_text_that_is_partly_utf8_by_chance(text):
    assert decode(text.encode("cp1252")) == text


@pytest.mark.parametrize(
    ("text", "codec", "label"),
    [
        ("Łódź", "iso8859_2", "ISO-8859-2"),
        ("Łódź", "iso8859_2", " latin2 "),
        ("it’s £5", "cp1252", "us-ascii"),
        ("it’s £5", "cp1252", "utf-8"),
        ("it’s £5", "cp1252", "no such thing"),
        ("朱镕基 𠀀", "gb18030", "gb2312"),
        ("①の水獺", "cp932", "Shift_JIS"),
        ("똠방각하", "cp949", "ks_c_5601-1987"),
        ("выдра", "koi8_r", "koi8-r"),
        ("かわうそ", "iso2022_jp", "iso-2022-jp"),
        ("Zürich", "utf_7", "UTF-7"),
        ("otter", "utf_16_le", "utf-16"),
        ("otter", "ascii", "utf-16"),
        ("水坝 Zürich", "utf_8", "gb2312"),
        ("Łódź", "utf_16", "iso-8859-2"),
        ("Łódź", "utf_8_sig", "iso-8859-2"),
    ],
)
def test_a_declared_charset_yields_only_to_a_mark_or_to_utf8(text, codec, label):
    assert decode(text.encode(codec), label) == text


def test_a_stray_byte_under_a_stale_label():
    assert decode("水坝和水獺".encode() + b" it\x92s", "gb2312") == "水坝和水獺 it’s"
