"""URIs, which are only ever read as data or as local files."""

import base64
import os
import re
from pathlib import Path
from urllib.parse import quote, unquote, unquote_to_bytes

from nexttan._base._errors import InputError
from nexttan.io.scenes.gltf._container import Bytes
from nexttan.io.scenes.gltf._json import Entry

_REMOTE = re.compile(r"[a-z][a-z0-9+.-]+:|[/\\]{2}", re.IGNORECASE)  # one letter is a drive
_LOCAL_SCHEME = re.compile(r"\Afile://(localhost)?(/(?=[a-z]:)|(?=/))", re.IGNORECASE)


def is_data(uri: str) -> bool:
    return uri[:5].lower() == "data:"


def decode_data(owner: Entry) -> bytes:
    """The content of an object's data URI."""
    header, _, content = owner.text("uri").partition(",")
    try:
        data = unquote_to_bytes(content)
        if not header.lower().endswith(";base64"):
            return data
        return base64.b64decode(b"".join(data.split()), validate=True)
    except ValueError as error:
        raise InputError(f"{owner.place('uri')} holds invalid base64 ({error})") from error


def encode_data(data: Bytes) -> str:
    return "data:application/octet-stream;base64," + base64.b64encode(data).decode()


def local_path(uri: str, folder: Path) -> Path | None:
    """The file that a URI names, if it is on this machine. Nothing is opened."""
    name = _LOCAL_SCHEME.sub("", uri)
    if _REMOTE.match(name):
        return None
    # Exporters on Windows write backslashes.
    name = unquote(name, errors="surrogateescape").replace("\\", "/")
    try:
        usable = b"\0" not in os.fsencode(name) and not name.startswith("//")
    except UnicodeError:
        usable = False
    return Path(os.path.normpath(folder / name)) if usable else None


def names_a_file(uri: object, folder: Path) -> bool:
    path = local_path(uri, folder) if isinstance(uri, str) else None
    return path is not None and os.path.isfile(path)  # noqa: PTH113, as Path's raises on long names


def uri_of(path: Path, folder: Path) -> str:
    """How a file in `folder` refers to `path`."""
    if path.drive != folder.drive:
        return path.as_uri()
    return quote(Path(os.path.relpath(path, folder)).as_posix(), errors="surrogateescape")
