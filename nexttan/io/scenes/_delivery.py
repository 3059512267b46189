"""The files that go with a saved asset. All appear or none, and none replaces a different one."""

import filecmp
import hashlib
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath

from nexttan._base._errors import FileError
from nexttan._base._notes import Note
from nexttan.io._files import PathLike, blaming, folder_of, is_inside, is_same_file, replacing
from nexttan.io.scenes._scene_file import Edits, SceneFile, about_links

#: Bytes, or the file that has them.
Content = bytes | bytearray | memoryview | Path

_SUFFIXES = {b"\x89PNG": ".png", b"\xff\xd8\xff": ".jpg", b"v/1\x01": ".exr"}


class SideFiles:
    """New files in `folder`, for the file at `path` to name."""

    def __init__(self, path: PathLike, folder: Path | None = None) -> None:
        self.path, self.folder = path, folder or folder_of(os.path.realpath(path))
        #: Whether the files that the input reads come along.
        self.copies = False
        self._new: dict[Path, Content] = {}
        self._replaced: dict[Path, Content] = {}
        #: By their names in lower case, since many file systems do not tell the cases apart.
        self._claimed: dict[str, Content | None] = {os.path.realpath(path).lower(): None}

    @property
    def written(self) -> tuple[Path, ...]:
        return (*self._new, *self._replaced)

    def add(self, name: str | Path, content: Content) -> Path:
        """Where it will be. An equal file is used again, and a different one is left alone."""
        return self.folder / self.add_set(name, {"": content})

    def add_set(self, name: str | Path, members: Mapping[str, Content], mark: str = "\0") -> Path:
        """Files that must keep like names: `name`, with `mark` replaced by each one's key."""
        name = Path(name)
        if not self._claim(name, members, mark):
            stem, *rest = name.stem.partition(f".{mark}")
            name = name.with_stem("".join([f"{stem}-{_digest(members)}", *rest]))
            if not self._claim(name, members, mark):
                raise FileError(f"{self.folder / name}: exists with other content; move it away")
        return name

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """A temporary path for the main file, which goes in place after the new ones."""
        with ExitStack() as undo, ExitStack() as replacements:
            for file, content in self._replaced.items():
                _fill(replacements.enter_context(replacing(file)), content)
            written = None
            try:
                with replacing(self.path) as temporary:
                    yield temporary
                    written = temporary.stat()
                    for file, content in self._new.items():
                        self._create(file, content, undo)
            finally:  # Ctrl-C may come just after the rename, when the rest is already needed
                main = Path(self.path)
                if written and main.exists() and os.path.samestat(written, main.stat()):
                    undo.pop_all()
                    replacements.close()

    def _claim(self, name: Path, members: Mapping[str, Content], mark: str) -> bool:
        files = {self.folder / str(name).replace(mark, key): each for key, each in members.items()}
        if not all(self._is_free(*pair) for pair in files.items()):
            return False
        for file, content in files.items():
            self._claimed[str(file).lower()] = content
            if not file.exists():
                self._new[file] = content
        return True

    def _is_free(self, file: Path, content: Content) -> bool:
        claimed = self._claimed.get(str(file).lower(), content)
        if claimed is None or not _are_equal(claimed, content):
            return False
        if not os.path.lexists(file):
            return True
        later = self._replaced.get(Path(os.path.realpath(file)), file)
        return file.is_file() and _are_equal(later, content)

    def _create(self, file: Path, content: Content, undo: ExitStack) -> None:
        with blaming(file):
            for folder in reversed([parent for parent in file.parents if not parent.exists()]):
                folder.mkdir(exist_ok=True)
                undo.callback(_remove_if_empty, folder)
        undo.callback(file.unlink, missing_ok=True)
        with replacing(file, like=self.path) as temporary:
            _fill(temporary, content)


class Delivery(SideFiles):
    """Those of an open file, whose names resolve from the folder `home`."""

    def __init__(
        self, file: SceneFile, path: PathLike, edits: Edits, home: Path | None = None
    ) -> None:
        self.home, self.is_in_place = home or folder_of(file.path), is_same_file(path, file.path)
        super().__init__(path, self.home if self.is_in_place else None)
        self.copies = edits.alone or (bool(edits.files) and not self.is_in_place)
        self._allow_outside, self._contents = file.limits.allow_outside, edits.files
        self._left: dict[Path, None] = {}
        if self.is_in_place:
            self._replaced |= edits.files

    @property
    def notes(self) -> list[Note]:
        """On the links that lead out of the output's folder."""
        if not self.copies:
            return [] if self.folder == self.home else about_links(len(self._left))
        texts = (f"{file.name} {self._why_left(file)}, so it is not copied" for file in self._left)
        return [Note("file-not-copied", text) for text in texts]

    def place(self, file: Path, content: bytes | None = None) -> Path:
        """Where the output finds a file that the input reads. `content` replaces its own."""
        if content is not None and self.is_in_place and self._stays(file):
            self._replaced[Path(os.path.realpath(file))] = content
            return file
        if content is not None:
            return self.add(self.name_for(file), content)
        return self.place_set(file, [""])

    def place_set(self, pattern: Path, keys: list[str], mark: str = "\0") -> Path:
        """The same for files whose names are `pattern`, with each key in place of `mark`."""
        files = {key: Path(str(pattern).replace(mark, key)) for key in keys}
        if files and all(map(self.can_copy, files.values())):
            if self.is_in_place and self._stays(pattern):
                return pattern
            contents = {key: self.content_of(file) for key, file in files.items()}
            return self.folder / self.add_set(self.name_for(pattern), contents, mark)
        if self.copies or not is_inside(pattern, self.folder):
            self._left[pattern] = None
        return pattern

    def can_copy(self, file: Path) -> bool:
        return self.copies and not self._why_left(file)

    def name_for(self, file: Path) -> Path:
        """Below the output's folder, as it was below the input's."""
        return file.relative_to(self.home) if file.is_relative_to(self.home) else Path(file.name)

    def content_of(self, file: Path) -> bytes | Path:
        return self._contents.get(Path(os.path.realpath(file)), file)

    def _stays(self, file: Path) -> bool:
        return not self.copies or is_inside(file, self.folder)

    def _why_left(self, file: Path) -> str:
        if not (self._allow_outside or is_inside(file, self.home)):
            return "is outside the asset's folder and allow_outside (--allow-outside) is not set"
        return "" if os.path.isfile(file) else "is missing"  # noqa: PTH113, never raises


def safe_stem(name: str) -> str:
    """For a new image, without what a link or a file system would take for syntax."""
    return re.sub(r"[^\w-]+", "_", PurePosixPath(name).stem).strip("_")[:100] or "image"


def image_suffix(data: bytes) -> str:
    """Of a PNG, JPEG or EXR file, which every format can link to. Empty for any other."""
    return next((suffix for start, suffix in _SUFFIXES.items() if data.startswith(start)), "")


def replace_files(files: Mapping[Path, bytes]) -> None:
    with ExitStack() as replacements:
        for file, data in files.items():
            replacements.enter_context(replacing(file)).write_bytes(data)


def _fill(file: Path, content: Content) -> None:
    if isinstance(content, Path):
        shutil.copyfile(content, file)
    else:
        file.write_bytes(content)


def _are_equal(a: Content, b: Content) -> bool:
    if isinstance(a, Path) and isinstance(b, Path):
        return a == b or filecmp.cmp(a, b, shallow=False)
    return a is b or (_size(a) == _size(b) and _bytes(a) == _bytes(b))


def _size(content: Content) -> int:
    return content.stat().st_size if isinstance(content, Path) else len(content)


def _bytes(content: Content) -> bytes | bytearray | memoryview:
    return content.read_bytes() if isinstance(content, Path) else content


def _digest(members: Mapping[str, Content]) -> str:
    digest = hashlib.sha256()
    for content in members.values():
        digest.update(_bytes(content))
    return digest.hexdigest()[:8]


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
