"""JSON text, and typed access to it whose errors name the place in the file."""

from __future__ import annotations

import json
import math
import reprlib
import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_JSON_DEPTH

_SHORT = reprlib.Repr()
_SHORT.maxstring, _SHORT.maxlevel = 160, 1


def quoted(value: object) -> str:
    """A value from a file, on one short line with no control characters."""
    return _SHORT.repr(value)


@dataclass(frozen=True, eq=False)
class Entry:
    """A JSON object and its path. A key that is read without a default must be there."""

    data: dict[str, Any]
    path: str = ""

    def __contains__(self, key: str) -> bool:
        return key in self.data

    def place(self, key: str) -> str:
        """The path of a member."""
        if not key.isidentifier():
            return f"{self.path}[{quoted(key)}]"
        return f"{self.path}.{key}" if self.path else key

    def wrong(self, key: str, rule: str) -> InputError:
        """The error for a member that is not what `rule` describes."""
        found = quoted(self.data[key]) if key in self else "missing"
        return InputError(f"{self.place(key)} is {found}, but must be {rule}")

    def text(self, key: str, default: str | None = None) -> str:
        value = self.data.get(key, default)
        if not isinstance(value, str):
            raise self.wrong(key, "a string")
        return value

    def flag(self, key: str) -> bool:
        value = self.data.get(key, False)
        if not isinstance(value, bool):
            raise self.wrong(key, "true or false")
        return value

    def integer(self, key: str, default: int | None = None, *, minimum: int = 0) -> int:
        value: Any = self.data.get(key, default)
        if not _is_whole(value) or not minimum <= value < 2**63:
            raise self.wrong(key, f"a whole number from {minimum} to 2^63")
        return int(value)

    def option(self, key: str, options: Collection[Any], default: object = None) -> Any:
        value = self.data.get(key, default)
        if isinstance(value, (bool, list, dict)) or value not in options:
            raise self.wrong(key, f"one of {', '.join(map(str, options))}")
        return value

    def number(self, key: str, default: float) -> float:
        value = self.data.get(key, default)
        if not _is_number(value):
            raise self.wrong(key, "a number")
        return float(value)

    def numbers(self, key: str, default: Sequence[float]) -> list[float]:
        """As many numbers as `default` has."""
        values = self.data.get(key, list(default))
        if not (
            isinstance(values, list)
            and len(values) == len(default)
            and all(map(_is_number, values))
        ):
            raise self.wrong(key, f"an array of {len(default)} numbers")
        return [float(value) for value in values]

    def array(self, key: str) -> list[Any]:
        values = self.data.get(key, [])
        if not isinstance(values, list):
            raise self.wrong(key, "an array")
        return values

    def index(self, key: str, root: Entry, table: str) -> int:
        """A position in one of the top-level arrays of `root`."""
        return _index(self.place(key), self.integer(key), root, table)

    def indices(self, key: str, root: Entry, table: str) -> list[int]:
        place = self.place(key)
        return [_index(f"{place}[{i}]", v, root, table) for i, v in enumerate(self.array(key))]

    def follow(self, key: str, root: Entry, table: str) -> Entry:
        """The object that an index refers to."""
        return root.item(table, self.index(key, root, table))

    def child(self, key: str) -> Entry:
        """A member object; an empty one if it is absent."""
        return _entry(self.data.get(key, {}), self.place(key))

    def extension(self, name: str) -> Entry:
        return self.child("extensions").child(name)

    def take_extension(self, name: str) -> Entry:
        """Remove an extension that is there, and `extensions` with the last one."""
        extension = self.extension(name)
        del self.data["extensions"][name]
        if not self.data["extensions"]:
            del self.data["extensions"]
        return extension

    def drop_extension_names(self, names: Collection[str]) -> None:
        """Take them off the top level's lists, which glTF wants absent while empty."""
        for key in ("extensionsUsed", "extensionsRequired"):
            if key in self:
                self.data[key] = [name for name in self.array(key) if name not in list(names)]
                if not self.data[key]:
                    del self.data[key]

    def item(self, key: str, index: int) -> Entry:
        return _entry(self.array(key)[index], f"{self.place(key)}[{index}]")

    def items(self, key: str) -> list[Entry]:
        return [self.item(key, index) for index in range(len(self.array(key)))]

    def append(self, key: str, item: object) -> int:
        """Add to an array, which glTF wants absent while empty, and give the new index."""
        self.data.setdefault(key, []).append(item)
        return len(self.data[key]) - 1


def parse_json(text: bytes) -> Entry:
    """The top-level object."""
    too_deep = InputError(f"its JSON is nested deeper than the limit of {MAX_JSON_DEPTH} levels")
    try:
        root = json.loads(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise InputError(f"is not glTF, or is cut short: its JSON is invalid ({error})") from error

    level = [_entry(root, "the top level").data]
    for _ in range(MAX_JSON_DEPTH):
        level = nested_in(level)
    if level:
        raise too_deep
    return Entry(root)


def nested_in(containers: list[Any]) -> list[Any]:
    """The objects and arrays one level down."""
    members = (c.values() if isinstance(c, dict) else c for c in containers)
    return [value for values in members for value in values if isinstance(value, (dict, list))]


def json_bytes(root: Entry, *, compact: bool) -> bytes:
    try:
        if compact:
            return json.dumps(root.data, separators=(",", ":"), allow_nan=False).encode()
        return json.dumps(root.data, indent=2, allow_nan=False).encode() + b"\n"
    except ValueError as error:
        place = next(_nonfinite_places(root.data, ""))
        raise InputError(
            f"cannot be written: {place} is NaN or infinite, which JSON cannot store"
        ) from error


def _nonfinite_places(value: object, path: str) -> Iterator[str]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _nonfinite_places(member, Entry(value, path).place(key))
    elif isinstance(value, (list, tuple)):
        for index, item in enumerate(value):
            yield from _nonfinite_places(item, f"{path}[{index}]")
    elif isinstance(value, float) and not math.isfinite(value):
        yield path


def _entry(value: object, path: str) -> Entry:
    if not isinstance(value, dict):
        raise InputError(f"{path} is {quoted(value)}, but must be an object")
    return Entry(value, path)


def _index(place: str, value: Any, root: Entry, table: str) -> int:
    count = len(root.array(table))
    if not _is_whole(value) or not 0 <= value < count:
        raise InputError(f"{place} is {quoted(value)}, but {table} has {count} entries")
    return int(value)


def _is_whole(value: Any) -> bool:
    return type(value) is int or (type(value) is float and value.is_integer())


def _is_number(value: Any) -> bool:
    return type(value) is float or (type(value) is int and abs(value) <= sys.float_info.max)
