"""Reading a file, and replacing one so that a failure leaves the old one whole."""

import os
import secrets
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nexttan._base._errors import FileError, InputError
from nexttan.io._limits import ReadLimits

PathLike = str | os.PathLike[str]

_ANY_WRITE = 0o222


@contextmanager
def blaming(path: PathLike) -> Iterator[None]:
    """Turn what goes wrong inside into a `FileError` that starts with `path`."""
    try:
        yield
    except FileError:
        raise
    except InputError as error:
        raise FileError(f"{path}: {error}") from error
    except OSError as error:
        raise FileError(f"{path}: {error.strerror or error}") from error


def suffix_of(path: PathLike) -> str:
    """In lower case, as every table of formats has it."""
    if not isinstance(path, (str, os.PathLike)) or "\0" in str(path):
        raise InputError(f"path is {path!r:.60}, but must be a file's path")
    return Path(path).suffix.lower()


def folder_of(path: PathLike) -> Path:
    """The folder from which the names inside the file at `path` are resolved."""
    return Path(os.path.realpath(Path(path).parent))


def is_inside(path: Path, folder: Path) -> bool:
    """Whether `path`, with its links followed, is in or below a folder that has none."""
    return Path(os.path.realpath(path)).is_relative_to(folder)


def require_file(path: PathLike) -> int:
    """The size of a regular file. Reading anything else could block or never end."""
    file = Path(path)
    size = file.stat().st_size
    if not file.is_file():
        raise InputError("is a folder" if file.is_dir() else "is not a regular file")
    return size


def require_folder(path: PathLike) -> None:
    """Refuse an output that cannot be written, before the work of making it."""
    final = Path(os.path.realpath(path))
    with blaming(path):
        if not final.parent.is_dir():
            raise InputError(f"the folder {Path(path).parent} does not exist")
        if not final.exists():
            return
        require_file(final)
        # A rename would replace it all the same. Perforce marks what is not checked out this way.
        if not (final.stat().st_mode & _ANY_WRITE and os.access(final, os.W_OK)):
            raise InputError("is read-only; make it writable or check it out, or write elsewhere")


def why_unwritable(path: PathLike) -> str:
    try:
        require_folder(path)
    except FileError as error:
        return str(error)
    return ""


def read_bytes(path: PathLike, limits: ReadLimits) -> bytes:
    """The whole of a regular file of at most `max_bytes`."""
    file = Path(path)
    with blaming(path):
        size = require_file(file)
        if size > limits.max_bytes:
            raise InputError(f"has {size:,} bytes, but max_bytes is {limits.max_bytes:,}")
        data = file.read_bytes()
        refuse_lfs_pointer(data)
        return data


def refuse_lfs_pointer(start: bytes) -> None:
    """`start` is how a file begins."""
    if start.startswith(b"version https://git-lfs."):
        raise InputError("is a Git LFS pointer, and not the file itself; run `git lfs pull`")


def is_same_file(a: PathLike, b: PathLike) -> bool:
    """Whether both exist and are one, however they are spelled or linked."""
    try:
        return Path(a).samefile(b)
    except OSError:
        return False


def refuse_input(output: PathLike, inputs: Iterable[PathLike | None]) -> None:
    """Keep an output off what went into it. ``-o rock.png`` is an easy slip beside rock.obj."""
    if any(path is not None and is_same_file(output, path) for path in inputs):
        raise FileError(f"{output}: is an input, or a file that one reads; write to another name")


@contextmanager
def replacing(path: PathLike, like: PathLike | None = None) -> Iterator[Path]:
    """A temporary path with the same suffix, which becomes `path` if the block succeeds.

    A link is followed, and the file keeps its mode and owner. A new one gets those of `like`.
    Nest several to put files that belong together in place only when all are written.
    """
    require_folder(path)
    final = Path(os.path.realpath(path))
    temporary = final.with_name(f".nexttan-{secrets.token_hex(8)}{Path(path).suffix}")
    with blaming(path):
        try:
            yield temporary
            if model := next((Path(p) for p in (final, like) if p and Path(p).exists()), None):
                _copy_permissions(model, temporary)
            temporary.replace(final)
        finally:
            temporary.unlink(missing_ok=True)


def _copy_permissions(model: Path, file: Path) -> None:
    if sys.platform != "win32":
        for owner in (-1, model.stat().st_gid), (model.stat().st_uid, -1):
            with suppress(OSError):  # only root can give a file away
                os.chown(file, *owner)
    shutil.copymode(model, file)


def write_bytes(
    path: PathLike, data: bytes | bytearray | memoryview, like: PathLike | None = None
) -> None:
    with replacing(path, like) as temporary:
        temporary.write_bytes(data)


def command_line(words: list[str]) -> str:
    """A command for the user to run, quoted for this system's shell."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
