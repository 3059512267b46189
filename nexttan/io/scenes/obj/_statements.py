"""The statements of a .mtl file, and the options of those that name a texture."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nexttan.io.scenes.obj._text import CONTINUATION, statement

TEXTURE_KEYWORDS = (b"map_", b"norm", b"bump", b"disp", b"decal", b"refl")
#: The statements of each slot but the normal map's, as exporters spell them.
MAP_KEYWORDS = {
    "color": b"map_Kd",
    "occlusion": b"map_ao",
    "roughness": b"map_Pr",
    "metalness": b"map_Pm",
    "emission": b"map_Ke",
}
FACTOR_KEYWORDS = {"color": b"Kd", "roughness": b"Pr", "metalness": b"Pm", "emission": b"Ke"}

NUMBER = rb"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_OPTION_FORMS = {
    b"bm|boost|texres": rb"\s+" + NUMBER,
    b"mm": rb"(?:\s+" + NUMBER + rb"){1,2}",
    b"o|s|t": rb"(?:\s+" + NUMBER + rb"){1,3}",
    b"blendu|blendv|cc|clamp|colorspace|imfchan|type": rb"\s+\S+",
}
_OPTION = re.compile(
    rb"(?<!\S)-(?:%b)\s+" % b"|".join(b"(?:%b)%b" % f for f in _OPTION_FORMS.items())
)
_LINE = re.compile(rb"(?:[^\r\n#\\]+|" + CONTINUATION.pattern + rb"|\\)*[^\r\n]*")


class Statement(NamedTuple):
    """`keyword` is in lower case. `line` starts at `begin` in the text, and has any comment."""

    keyword: bytes
    value: bytes
    line: bytes
    begin: int

    @property
    def end(self) -> int:
        return self.begin + len(self.line)


def statements_of(text: bytes, start: int = 0) -> Iterator[Statement]:
    for found in _LINE.finditer(text, start):
        keyword, value = statement(line := found[0].lstrip())
        if keyword and (value or keyword.lower() == b"newmtl"):
            yield Statement(keyword.lower(), value, line, found.end() - len(line))


def split_options(line: bytes) -> tuple[bytes, dict[bytes, bytes]]:
    """A texture's file name, and the options before or after it."""
    line += b" "
    options = dict(statement(found[1:]) for found in _OPTION.findall(line))
    return _OPTION.sub(b"", line).strip(), options
