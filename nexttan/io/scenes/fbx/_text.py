"""ASCII FBX: ``Name: value, value { children }``, and arrays as ``*3 { a: 1,2,3 }``."""

import base64
import binascii
import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nexttan import _core
from nexttan._base._checks import Doubles, Floats
from nexttan._base._errors import InputError
from nexttan.io._limits import Budget
from nexttan.io.scenes.fbx._records import (
    MAX_RECORD_DEPTH,
    RECORD_BYTES,
    VALUE_BYTES,
    Blob,
    Dialect,
    Integers,
    Record,
    StoredArray,
    name_text,
    too_deep,
)

_TOKEN = re.compile(
    rb"""[\s,]*(?:
        "(?P<string>[^"]*)"
      | (?P<name>[A-Za-z_][\w|-]*)[ \t]*:
      | (?P<integer>[-+]?\d{1,20})(?![^\s,;{}])
      | (?P<word>[^\s,;{}"*:\0]+)
      | \*(?P<array>\d{1,18})\s*\{(?:\s*(?:;[^\r\n]*[\r\n]\s*)?a:)?
      | (?P<open>\{) | (?P<close>\}) | (?P<comment>;[^\r\n]*) | (?P<end>\0*\Z) | (?P<stray>.)
    )""",
    re.VERBOSE,
)
_COMMENT = re.compile(rb";[^\r\n]*")
_VERSION = re.compile(rb"FBXVersion:\s*(\d{1,9})"), re.compile(rb"; FBX (\d)\.(\d)\.(\d)")
_ESCAPES = {b"&quot;": b'"', b"&cr;": b"\r", b"&lf;": b"\n"}
#: Autodesk's reader has a limit on the length of a line, and its writer keeps to these.
_NUMBERS_A_LINE, _BASE64_A_LINE = 96, 65_536


@dataclass(slots=True)
class _TextArray(StoredArray):
    count: int
    start: int
    end: int
    file: "TextDialect"

    def floats(self, origin: Doubles | None = None) -> Floats:
        return self._parsed(np.float32, "a number", _core.parse_float_list, origin)

    def integers(self) -> Integers:
        return self._parsed(np.int32, "an index", _core.parse_integer_list)

    def _parsed(self, kind: Any, noun: str, parse: Any, *options: object) -> NDArray[Any]:
        data, size = self.file.data, self.end - self.start
        fault = size
        if self.count <= size:
            self.file.budget.spend(4 * self.count, "its arrays")
            values = np.empty(self.count, kind)
            text = np.frombuffer(data, np.uint8, size, self.start)
            if (fault := parse(text, size, *options, values, self.count)) is None:
                return values
        at = self.start + fault
        if fault == size or data.count(b",", self.start, at) >= self.count:
            problem = f"the array has {'fewer' if fault == size else 'more'} than its "
            raise self.file.error(self.start, f"{problem}{self.count:,} numbers")
        word = name_text(re.split(rb"[,\r\n]", data[at : at + 40])[0])
        raise self.file.error(at, f"{word!r} is not {noun} with a comma before it")


class TextDialect(Dialect):
    def __init__(self, data: bytes, budget: Budget) -> None:
        super().__init__(data, budget)
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise InputError("is UTF-16 text; save it as UTF-8")
        if stated := _VERSION[0].search(data):
            self.version = int(stated[1])
        elif stated := _VERSION[1].search(data):
            self.version = 10 * int(b"".join(stated.groups()))
        else:
            raise InputError("is not an FBX file: it has no binary header, and states no version")
        line_break = re.search(rb"\r*\n|\r", data[:4096])
        self._line_break = line_break[0] if line_break else b"\n"

    def parse(self) -> Record:
        root = Record(b"", is_new=False)
        parents, current = [root], None
        at = len(codecs.BOM_UTF8) * self.data.startswith(codecs.BOM_UTF8)
        while (token := _TOKEN.match(self.data, at)) and (kind := token.lastgroup or "") != "end":
            at = token.end()
            if kind == "name":
                self.count(RECORD_BYTES)
                current = Record(token[kind], [], [], False, token.start(kind), at, at)
                parents[-1].children.append(current)
            elif kind == "close" and len(parents) > 1:
                parents.pop().end, current = at, None
            elif kind == "comment":
                continue
            elif current is None or kind in ("close", "stray"):
                found = name_text(token[kind][:40])
                raise self.error(token.start(kind), f"{found!r} is out of place")
            elif kind == "open":
                if len(parents) > MAX_RECORD_DEPTH:
                    raise too_deep()
                current.body, current.is_closed = at, True
                parents.append(current)
                current = None
            else:
                at = current.body = current.end = self._read_value(token, kind, current.values)
        if len(parents) > 1:
            raise self.error(parents[-1].start, "this record has no end; is the file cut short?")
        return root

    def pieces(self, root: Record) -> list[bytes | memoryview]:
        view, at = memoryview(self.data), 0
        out: list[bytes | memoryview] = []
        for start, end, text in self._splices(root, 0):
            out += [view[at:start], text.replace(b"\n", self._line_break)]
            at = end
        return [*out, view[at:]]

    def object_name(self, stored: bytes) -> bytes:
        return stored.split(b"::", 1)[-1]

    def stored_name(self, name: bytes, kind: bytes) -> bytes:
        return kind + b"::" + name

    def content(self, holder: Record) -> bytes:
        text = b"".join(part for part in holder.values if isinstance(part, bytes))
        parts = re.findall(rb"[^=]+=*", text)  # its lines may each be padded, or cut anywhere
        try:
            return b"".join(base64.b64decode(part, validate=True) for part in parts)
        except binascii.Error:
            raise self.error(holder.start, "the embedded file is not base64") from None

    def error(self, offset: int, message: str) -> InputError:
        breaks = self.data.count(self._line_break[-1:], 0, offset)
        return InputError(f"line {breaks + 1}: {message}")

    def _read_value(self, token: re.Match[bytes], kind: str, values: list[Any]) -> int:
        """Gives the offset after it."""
        self.count(VALUE_BYTES)
        text = token[kind]
        if kind == "array":
            end = self._array_end(token.end())
            values.append(_TextArray(int(text), token.end(), end, self))
            return end + 1
        values.append(_READERS[kind](text))
        return token.end()

    def _array_end(self, start: int) -> int:
        at, end = start, -1
        while end < at:  # that brace, if any, was in a comment
            if (end := self.data.find(b"}", at)) < 0:
                raise self.error(start, "this array has no end; is the file cut short?")
            last = self.data.rfind(b";", at, end)
            if last >= 0 and (comment := _COMMENT.match(self.data, last)):
                at = comment.end()
        return end

    def _splices(self, parent: Record, depth: int) -> Iterator[tuple[int, int, bytes]]:
        """Each range of the file that gives way to new text, in order."""
        at, indent = parent.body, b"\n" + b"\t" * depth
        needs_braces = depth and parent.children and not parent.is_closed
        if needs_braces:
            yield at, at, b" {"
        for child in parent.children:
            if not child.is_new:
                yield from self._splices(child, depth + 1)
            elif child.end:
                yield child.start, child.end, _written(child, indent)
            else:
                yield at, at, indent + _written(child, indent)
            at = child.end or at
        if needs_braces:
            yield at, at, indent[:-1] + b"}"


def _unescaped(text: bytes) -> bytes:
    if b"&" in text:
        for escape, character in _ESCAPES.items():
            text = text.replace(escape, character)
    return text


def _number_or_word(text: bytes) -> float | bytes:
    try:
        return float(text)
    except ValueError:
        return text


_READERS: dict[str, Any] = {"string": _unescaped, "integer": int, "word": _number_or_word}


def _written(record: Record, indent: bytes) -> bytes:
    """`indent` starts a line at the record's own depth."""
    text = record.name + b": " + b", ".join(_spelled(value, indent) for value in record.values)
    if not record.children:
        return text
    inner = indent + b"\t"
    children = b"".join(inner + _written(child, inner) for child in record.children)
    return text + b" {" + children + indent + b"}"


def _spelled(value: Any, indent: bytes) -> bytes:
    if isinstance(value, np.ndarray):
        numbers = value.ravel()
        lines = (
            tuple(numbers[start : start + _NUMBERS_A_LINE].tolist())
            for start in range(0, len(numbers), _NUMBERS_A_LINE)
        )
        form = b"%.9g," if value.dtype.kind == "f" else b"%d,"
        text = b"\n".join(form * len(line) % line for line in lines)[:-1]
        return b"*%d {%b\ta: %b%b}" % (len(numbers), indent, text, indent)
    if isinstance(value, Blob):
        text = base64.b64encode(value)
        starts = range(0, len(text), _BASE64_A_LINE)
        return b"".join(b',\n "%b"' % text[start : start + _BASE64_A_LINE] for start in starts)
    if isinstance(value, bytes):
        for escape, character in _ESCAPES.items():
            value = value.replace(character, escape)
        return b'"%b"' % value
    return b"%d" % value if isinstance(value, int) else b"%r" % value
