"""Words, numbers and lines of OBJ text."""

import re
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nexttan as nt
from nexttan.io._limits import ReadLimits
from nexttan.io.scenes.obj import _text

CLEAN = b"""\
v 0 0 0
v 1.5 0 0
v 1.5 2 -0.25
v 0 2 0
vt 0 0
vt 1 0.5
vn 0 0 1
g roof
f 1/1/1 2/2/1 3/1/1 4/2/1
f 3/2/1 2/1/1 1/1/1
"""
EXPECTED = [
    [[0, 0, 0], [1.5, 0, 0], [1.5, 2, -0.25], [0, 2, 0]],
    [[0, 0], [1, 0.5]],
    [[0, 0, 1]],
    [0, 1, 2, 3, 2, 1, 0],
    [0, 1, 0, 1, 1, 0, 0],
    [0] * 7,
    [4, 3],
    [(b"g", b"roof", 0)],
]
SPELLINGS = {
    "clean": CLEAN,
    "crlf": CLEAN.replace(b"\n", b"\r\n"),
    "cr": CLEAN.replace(b"\n", b"\r"),
    "cr cr lf, continued": CLEAN.replace(b" ", b" \\\n").replace(b"\n", b"\r\r\n"),
    "bom": b"\xef\xbb\xbf" + CLEAN,
    "tabs": CLEAN.replace(b" ", b"\t"),
    "padding": b"  " + CLEAN.replace(b" ", b"  ").replace(b"\n", b" \t\n\n  "),
    "continued": CLEAN.replace(b" ", b" \\\n"),
    "continued tightly": CLEAN.replace(b" ", b"\\ \r\n"),
    "trailing comments": CLEAN.replace(b"\n", b" # f 1 2 \xe9\n"),
    "comment ending in a backslash": CLEAN.replace(b"\n", b"\n# from C:\\models\\\n"),
    "no last break": CLEAN.rstrip(),
    "nul at the end": CLEAN + b"\0",
    "colours": re.sub(rb"(?m)^(v .*)", rb"\1 0.5 0.25 1", CLEAN),
    "weights": re.sub(rb"(?m)^(vt? .*)", rb"\1 1", CLEAN),
    "one coordinate": CLEAN.replace(b"vt 0 0", b"vt 0"),
    "number forms": CLEAN.replace(b"1.5", b"+15E-001").replace(b"0.", b".").replace(b"2 ", b"2. "),
    "negative": CLEAN.replace(b"3/2/1 2/1/1 1/1/1", b"-2/-1/-1 -3/-2/-1 -4/-2/-1"),
    "faces first": CLEAN[CLEAN.index(b"g ") :] + CLEAN[: CLEAN.index(b"g ")],
    "lines and curves": CLEAN + b"l 1 2\np 3\nvp 0.5\ncstype \\\nf 1\n",
}


def parse(text):
    obj = _text.parse(text, ReadLimits(2**32))
    arrays = [None if array is None else array.tolist() for array in obj[1:-2]]
    return [*arrays, [label[:3] for label in obj.labels]]


def outcome(text):
    try:
        return parse(text)
    except nt.InputError as error:
        return str(error)


def read_floats(words):
    text = "".join(f"vt {word}\n" for word in words) + "v 0 0 0\nf 1 1 1"
    return _text.parse(text.encode(), ReadLimits(2**32)).uvs[:, 0]


def nearest_float(word):
    """By exact arithmetic, since going through a double rounds twice."""
    guess = np.float32(float(word))
    near = [np.nextafter(guess, np.float32(way)) for way in (-np.inf, np.inf)] + [guess]
    return min(near, key=lambda x: (abs(Fraction(float(x)) - Fraction(word)), x.view("u4") & 1))


@pytest.mark.parametrize("chunk_bytes", [1, 7, 1 << 16])
@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_reads_the_same_wherever_it_is_cut(spelling, chunk_bytes, monkeypatch):
    monkeypatch.setattr(_text, "CHUNK_BYTES", chunk_bytes)
    assert parse(SPELLINGS[spelling]) == EXPECTED


def test_negative_indices_count_back_from_their_own_line(every_runtime, monkeypatch):
    monkeypatch.setattr(_text, "CHUNK_BYTES", 100)
    text = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf -3 -2 -1\n" * 500
    assert all(found[3] == list(range(1500)) for found in every_runtime(lambda: parse(text)))


def test_floats_are_the_nearest_even_beside_a_tie():
    rng = np.random.default_rng(0)
    bits = np.concatenate([rng.integers(0, 0x7F7FFFF0, 300), [0, 1, 0x7FFFFF, 0x4B800000]])
    words = ["7.038531e-26", "16777217", "16777219", "16777217.00000000000000000001", "1e-999"]
    words += ["0." + "0" * 400 + "1e400", "1" + "0" * 400 + "e-400", "-0.1"]
    with localcontext() as context:
        context.prec = 200
        for low in bits.astype(np.uint32).view(np.float32):
            halfway = (
                Decimal(float(low)) + Decimal(float(np.nextafter(low, np.float32("inf"))))
            ) / 2
            words += [f"{halfway:.{digits}e}" for digits in (5, 8, 14, 16, 18)]
    assert read_floats(words).tolist() == [nearest_float(word) for word in words]


def test_the_ends_of_the_range():
    found = read_floats(["-0", "3.4028235e38", "3.4028235677973366e38", "0e99999999999999999999"])
    assert found.view(np.uint32).tolist() == [0x80000000, 0x7F7FFFFF, 0x7F7FFFFF, 0]


@pytest.mark.parametrize("newline", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"v 1 2", "too few numbers"),
        (b"vt", "too few numbers"),
        (b"v\xc2\xa01 2 3", "'v\\xa01' has a character that is not ASCII beside its keyword"),
        (b"\xc2\xa0 f 1 2 3", "'\\xa0' has a character that is not ASCII"),
        (b"\xef\xbb\xbfusemtl a", "'\\ufeffusemtl' has a character that is not ASCII"),
        (b"v 1,5 2 3", "'1,5' is not a finite number; OBJ needs a decimal point"),
        (b"v 1 nan 3", "'nan' is not a finite number"),
        (b"vn 0 0 -1.#IND00", "'-1.#IND00' is not a finite number"),
        (b"v 1 2 3e", "'3e' is not a finite number"),
        (b"v 1 2 3 v 4 5 6", "'v' is not a finite number"),
        (b"v 1 2 3.4028236e38", "too large for float32"),
        (b"v 1 2 1e99999999999999999999", "too large for float32"),
        (b"f 1 2", "from 3 to 10,000 corners"),
        (b"f" + b" 1" * 10_001, "from 3 to 10,000 corners"),
        (b"f 0 1 2", "'0' names a position that is not among the file's 4; indices count from 1"),
        (b"f 1 2 5", "'5' names a position"),
        (b"f 1 2 -5", "'-5' names a position"),
        (b"f 1 2 18446744073709551617", "names a position"),
        (b"f 1/3 2/1 3/1", "'1/3' names a UV"),
        (b"f 1//1 2//2 3//1", "'2//2' names a normal"),
        (b"f 1/1/1 2/1/1 3/", "'3/' has other fields"),
        (b"f 1 2 3.0", "'3.0' is not a corner"),
        (b"f 1 2 \x1b[2J", "'\\x1b[2J' is not a corner"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_errors_name_the_line_and_the_cause(line, message, newline):
    with pytest.raises(nt.InputError, match=f"^line 11: .*{re.escape(message)}"):
        parse((CLEAN + line + b"\n").replace(b"\n", newline))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"", "is it OBJ text"),
        (b"\x7fELF\2\1\1\0\0", "is it OBJ text"),
        (b"v 0 0 0\n", "cut short"),
        (CLEAN.decode().encode("utf-16"), "UTF-16"),
    ],
)
def test_files_without_faces_are_refused(text, message):
    with pytest.raises(nt.InputError, match=message):
        parse(text)


def test_what_a_file_decodes_to_is_capped():
    with pytest.raises(nt.InputError, match="decodes to 1,612 bytes, but max_bytes is 1,000"):
        _text.parse(b"v 0 0 0\n" + b"f 1 1 1\n" * 100, ReadLimits(1000))


PIECES = [
    b"\\",
    b"\\\n",
    b"\r",
    b"\n",
    b"#",
    b"\0",
    b"/",
    b"-",
    b"e",
    b".",
    b" ",
    b"f ",
    b"9",
    b"\f",
]


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, len(CLEAN)), st.sampled_from(PIECES)), max_size=4))
def test_damaged_text_has_one_outcome_wherever_it_is_cut(insertions):
    text = CLEAN
    for place, piece in insertions:
        text = text[:place] + piece + text[place:]
    whole = outcome(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_text, "CHUNK_BYTES", 3)
        assert outcome(text) == whole
    if not isinstance(whole, str):
        assert max(whole[3]) < len(whole[0])
        assert sum(whole[6]) == len(whole[3])
