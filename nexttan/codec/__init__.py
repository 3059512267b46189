"""Unit vectors in few bits: per-vector encodings, and BC5 for whole maps. See docs/encodings.md."""

from nexttan._base._publishing import publish
from nexttan.codec._bc5 import decode_bc5, encode_bc5
from nexttan.codec._encoding import NAMES, Encoding

__all__ = ["NAMES", "Encoding", "decode_bc5", "encode_bc5"]

publish(__name__)
