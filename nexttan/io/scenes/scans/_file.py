"""An open scan: one mesh, with no material, units or axes."""

from abc import abstractmethod
from pathlib import Path

from nexttan._base._checks import Doubles
from nexttan._geometry._mesh import Mesh
from nexttan._geometry._objects import Geometry
from nexttan._geometry._origin import translation
from nexttan.io._files import read_bytes
from nexttan.io._scene import Use
from nexttan.io.scenes._scene_file import SceneFile, TangentHolder
from nexttan.io.scenes.scans._ply import read_ply
from nexttan.io.scenes.scans._stl import read_stl


class _ScanFile(SceneFile):
    @abstractmethod
    def _read(self, data: bytes) -> tuple[Mesh, Doubles]: ...

    def load(self) -> None:
        mesh, origin = self._read(read_bytes(self.path, self.limits))
        name = Path(self.path).stem
        self._use = Use(name, Geometry.of(mesh, name), translation(origin))

    def shown(self) -> list[Use]:
        return [self._use]

    def holders(self) -> list[TangentHolder]:
        mesh = self._use.mesh
        triangles = mesh.corner_count - 2 * mesh.face_count
        obstacle = "no UVs" if mesh.uvs is None else ""
        return [TangentHolder(self._use.geometry, triangles, is_mapped=False, obstacle=obstacle)]

    def files(self) -> set[Path]:
        return set()

    def left_out(self) -> list[str]:
        return []


class PlyFile(_ScanFile):
    def _read(self, data: bytes) -> tuple[Mesh, Doubles]:
        self._names_texture = b"texturefile" in data[: data.find(b"end_header")].lower()
        return read_ply(data, self.limits)

    def left_out(self) -> list[str]:
        return ["texture"] * self._names_texture


class StlFile(_ScanFile):
    def _read(self, data: bytes) -> tuple[Mesh, Doubles]:
        return read_stl(data, self.limits)
