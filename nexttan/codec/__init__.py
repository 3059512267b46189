"""Unit vectors and tangent frames in few bits, and BC5 for whole maps. See docs/encodings.md."""

from nexttan._base._publishing import publish
from nexttan.codec._bc5 import decode_bc5, encode_bc5
from nexttan.codec._encoding import NAMES, Encoding
from nexttan.codec._frame_encoding import FRAME_NAMES, DecodedFrames, FrameEncoding

__all__ = ["FRAME_NAMES", "NAMES", "Encoding", "FrameEncoding", "decode_bc5", "encode_bc5"]

publish(__name__, DecodedFrames)
