"""The objects of an FBX file, their properties, and the connections between them."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from nexttan._base._errors import InputError
from nexttan.io._files import command_line, read_bytes
from nexttan.io._limits import Budget, ReadLimits
from nexttan.io._scene import Triple
from nexttan.io.scenes.fbx._binary import MAGIC, BinaryDialect
from nexttan.io.scenes.fbx._records import Dialect, Record, name_text
from nexttan.io.scenes.fbx._text import TextDialect

#: A property's values come after its name, two type names and its flags.
_FIRST_VALUE = 4

# Tangents are exported because Blender still has the quads then, and glTF will not.
# Only its newer importer, which came with Blender 4.5, reads files before version 7.
_CONVERSION = (
    "import bpy, sys; bpy.ops.wm.read_homefile(use_empty=True); "
    "bpy.ops.wm.fbx_import(filepath=sys.argv[-2]); "
    "bpy.ops.export_scene.gltf(filepath=sys.argv[-1], export_tangents=True)"
)


class Properties:
    """The Properties70 of a record. One that it lacks takes its value from the template."""

    def __init__(self, owner: Record, label: str, template: "Properties | None" = None) -> None:
        self.records = {each.value(0, bytes, b""): each for each in owner.under(b"Properties70")}
        self._label, self._template = label, template

    def values(self, name: bytes) -> list[Any]:
        if name in self.records:
            return self.records[name].values[_FIRST_VALUE:]
        return self._template.values(name) if self._template else []

    def text(self, name: bytes) -> bytes:
        return next((value for value in self.values(name) if isinstance(value, bytes)), b"")

    def number(self, name: bytes, default: float = 0) -> float:
        """A property that can be animated may have its limits after it."""
        return self._numbers(name, self.values(name)[:1] or [default], 1)[0]

    def vector(self, name: bytes, default: float = 0) -> Triple:
        values = self.values(name) or [default] * 3
        has_alpha = len(values) == 4 and name.endswith(b"Color")
        x, y, z = self._numbers(name, values[:3] if has_alpha else values, 3)
        return x, y, z

    def _numbers(self, name: bytes, values: list[Any], count: int) -> list[float]:
        if len(values) != count or not all(isinstance(value, int | float) for value in values):
            wanted = "a number" if count == 1 else f"{count} numbers"
            raise InputError(f"{name_text(name)!r} of {self._label} is not {wanted}")
        return [float(value) for value in values]


class Link(NamedTuple):
    """A connection, as one of its ends sees it."""

    other: "FbxObject"
    property: bytes
    """That of the owner to which the source is connected, or empty for the owner itself."""
    record: Record


@dataclass(eq=False)
class FbxObject:
    """A child of Objects. Its `sources` are connected to it, and it is to its `owners`."""

    record: Record
    name: str
    template: Properties | None
    sources: list[Link] = field(default_factory=list)
    owners: list[Link] = field(default_factory=list)

    @property
    def id(self) -> Any:
        return self.record.values[0]

    @property
    def kind(self) -> bytes:
        return self.record.name

    @property
    def subkind(self) -> bytes:
        return self.record.value(2, bytes) or b""

    @property
    def label(self) -> str:
        return f"the {name_text(self.kind).lower()} {self.name!r}"

    @cached_property
    def properties(self) -> Properties:
        return Properties(self.record, self.label, self.template)

    def held(self, kind: bytes) -> list["FbxObject"]:
        """The sources of that kind that are connected to the object itself, in order."""
        return [other for other, name, _ in self.sources if other.kind == kind and not name]

    def holders(self, kind: bytes) -> list["FbxObject"]:
        return [other for other, name, _ in self.owners if other.kind == kind and not name]


class FbxDocument:
    def __init__(self, path: Path, limits: ReadLimits) -> None:
        data = read_bytes(path, limits)
        self.path, self.budget = path, Budget(limits=limits, stored_bytes=len(data))
        dialect = BinaryDialect if data.startswith(MAGIC) else TextDialect
        self.dialect: Dialect = dialect(data, self.budget)
        _require_version_7(self.dialect.version, path)
        self.root = self.dialect.parse()
        self.objects = self._read_objects()
        self._connect()

    def section(self, name: bytes) -> Record:
        if section := self.root.find(name):
            return section
        raise InputError(f"has no {name.decode()} section; is it cut short?")

    def all(self, kind: bytes) -> list[FbxObject]:
        return [each for each in self.objects.values() if each.kind == kind]

    @cached_property
    def settings(self) -> Properties:
        return Properties(self.root.find(b"GlobalSettings") or Record(b""), "the GlobalSettings")

    def _read_objects(self) -> dict[int, FbxObject]:
        templates = {
            definition.value(0, bytes): Properties(template, "a template")
            for definition in self.root.under(b"Definitions")
            if (template := definition.find(b"PropertyTemplate"))
        }
        objects: dict[int, FbxObject] = {}
        for record in self.section(b"Objects").children:
            if (number := record.value(0, int)) is not None:
                name = name_text(self.dialect.object_name(record.value(1, bytes, b"")))
                objects.setdefault(number, FbxObject(record, name, templates.get(record.name)))
        return objects

    def _connect(self) -> None:
        for record in self.section(b"Connections").children:
            kind = record.value(0, bytes)
            source, owner = (self.objects.get(record.value(place, int)) for place in (1, 2))
            if source and owner and kind in (b"OO", b"OP"):
                name = record.value(3, bytes, b"") if kind == b"OP" else b""
                owner.sources.append(Link(source, name, record))
                source.owners.append(Link(owner, name, record))


def _require_version_7(version: int, path: Path) -> None:
    if version // 1000 == 7:
        return
    files = [str(file.absolute()) for file in (path, path.with_suffix(".glb"))]
    blender = ["blender", "-b", "--factory-startup", "--python-exit-code", "1"]
    line = command_line([*blender, "--python-expr", _CONVERSION, "--", *files])
    raise InputError(
        f"is FBX {version // 1000}.{version // 100 % 10}, and only version 7 is read; export it "
        f"as FBX 2011 or later, or, if Blender is 4.5 or later, convert it with: {line}"
    )
