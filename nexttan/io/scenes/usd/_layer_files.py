"""A layer as a file, in the encoding that it had."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import Path as PackedPath

from pxr import Tf

from nexttan._base._errors import InputError
from nexttan.io.scenes.usd._stage import usd_error

_TEXT_MAGIC = b"#usda"


@contextmanager
def exported(layer: Any, suffix: str, like: Path | PackedPath) -> Iterator[Path]:
    """A .usd may be text or binary. It stays what the file `like` is.

    USD cannot be interrupted, so it writes where a process that is killed leaves no litter.
    """
    with like.open("rb") as file:
        is_text = file.read(len(_TEXT_MAGIC)) == _TEXT_MAGIC
    arguments = {"format": "usda" if is_text else "usdc"} if suffix == ".usd" else {}
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, f"root{suffix}")
        try:
            written = layer.Export(str(path), args=arguments)
        except Tf.ErrorException as error:
            raise usd_error(error) from None
        if not written:
            raise InputError("USD could not write it")
        yield path
