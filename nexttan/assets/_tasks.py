"""Turns files, folders and globs into a list of what to read and where to write it."""

import glob
import itertools
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from nexttan._base._errors import InputError
from nexttan.io._files import suffix_of


class Task(NamedTuple):
    source: Path
    destination: Path | None


class Plan(NamedTuple):
    tasks: list[Task]
    is_batch: bool  # by how the inputs were named, not by how many were found
    into_folder: bool
    named: set[Path]  # outright, and not by a folder or a glob


def plan_files(
    inputs: Sequence[str],
    output: str | None,
    *,
    in_place: bool,
    suffixes: Collection[str],
    rename: Callable[[Path], Path] | None,
) -> Plan:
    """The tasks, none of which writes another's output or, unless `in_place`, an input."""
    is_batch = len(inputs) > 1 or Path(inputs[0]).is_dir() or _is_glob(inputs[0])
    found: dict[object, tuple[Path, Path]] = {}
    named = set()
    for text in inputs:
        for source, relative in _expand(text, suffixes, output):
            # Links to one file each get their own output, but it is replaced only once.
            key = os.path.realpath(source) if in_place else os.path.abspath(source)  # noqa: PTH100
            found.setdefault(key, (source, relative))
            if source == Path(text):
                named.add(found[key][0])

    if output is None:
        tasks = [Task(source, source if in_place else None) for source, _ in found.values()]
        return Plan(tasks, is_batch, into_folder=False, named=named)

    into_folder = Path(output).is_dir() or output.endswith(("/", os.sep))
    rename = rename or Path
    if is_batch and not into_folder:
        written = {suffix_of(rename(relative)) for _, relative in found.values()} - {""}
        if Path(output).exists() or suffix_of(output) in {*suffixes, *written}:
            raise InputError(f"-o {output} names a file, but several inputs need a folder")
        into_folder = True
    tasks = [
        Task(source, Path(output, rename(relative)) if into_folder else Path(output))
        for source, relative in found.values()
    ]
    _refuse_clashes(tasks)
    return Plan(tasks, is_batch, into_folder, named)


def others_in(inputs: Sequence[str], suffixes: Collection[str]) -> list[Path]:
    """The files in the folders among `inputs` that have none of the `suffixes`."""
    files = (file for text in inputs if Path(text).is_dir() for file in _walk(Path(text)))
    return sorted({file for file in files if suffix_of(file) not in suffixes})


def _expand(text: str, suffixes: Collection[str], output: str | None) -> list[tuple[Path, Path]]:
    """The files that one argument names, each with the path that it keeps in an output folder."""
    path = Path(text)
    if Path(text).is_dir():
        root, matches = path, [path]
    elif _is_glob(text):  # Windows leaves globs to the program, and quoted ones work anywhere
        root = Path(*itertools.takewhile(lambda part: glob.escape(part) == part, path.parts))
        matches = [Path(match) for match in glob.glob(text, recursive=True)]  # noqa: PTH207
    else:
        return [(path, Path(path.name))]

    files = {file for match in matches for file in _walk(match) if suffix_of(file) in suffixes}
    if output is not None:  # what an earlier run wrote below `root` is not input
        results = Path(os.path.realpath(output))
        if Path(os.path.realpath(root)) in results.parents:
            files = {file for file in files if results not in Path(os.path.realpath(file)).parents}
    if not files:
        raise InputError(f"{text}: found no {', '.join(suffixes)} files")
    return [(file, file.relative_to(root)) for file in sorted(files)]


def _walk(path: Path) -> Iterator[Path]:
    """`path`, or every file below it that is not hidden."""
    if not path.is_dir():
        yield path
    for folder, folders, names in os.walk(path):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(folder, name) for name in names if not name.startswith("."))


def _is_glob(text: str) -> bool:
    return glob.escape(text) != text and not os.path.lexists(text)


def _refuse_clashes(tasks: list[Task]) -> None:
    sources = {_identity(task.source) for task in tasks}
    writers: dict[object, Path] = {}
    for source, destination in tasks:
        assert destination is not None
        key = _identity(destination)
        if key in sources:
            raise InputError(
                f"{destination} is an input; use another name, or --in-place if the command has it"
            )
        if key in writers:
            raise InputError(f"{writers[key]} and {source} would both be written to {destination}")
        writers[key] = source


def _identity(path: Path) -> object:
    """Equal for two spellings of one file, whether or not it exists yet."""
    try:
        status = path.stat()
    except OSError:
        return os.path.normcase(os.path.realpath(path))
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
