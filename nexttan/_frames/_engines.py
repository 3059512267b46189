"""The one table of what each engine does with a normal map. docs/engines.md gives the sources."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from nexttan._base._checks import choice
from nexttan._base._publishing import top_level
from nexttan._maps._conventions import Green

Basis = Literal["mikktspace", "vertex", "normalized", "orthonormal", "derivative"]

#: In the order of the core's nt_basis.
BASES: tuple[Basis, ...] = get_args(Basis)


@dataclass(frozen=True)
class Engine:
    """A row of the table. The defaults are those of an engine that follows MikkTSpace's advice."""

    basis: Basis
    green: Green = "up"
    #: The basis for a mesh that ships no tangents, if it does not compute any.
    basis_without_tangents: Basis | None = None
    #: Whether it computes MikkTSpace's tangents on import, in place of the file's.
    drops_tangents: bool = False
    #: Whether it computes tangents on quads, however it cuts them for drawing.
    keeps_quads: bool = False
    #: Whether it applies a map in the mesh's own space, and only then scales the result.
    maps_before_scale: bool = False
    #: Whether it leaves the tangent's sign as it is under a node that mirrors.
    mirror_inverts_green: bool = False


ENGINES: Mapping[str, Engine] = {
    **{basis: Engine(basis) for basis in BASES},
    "blender": Engine("mikktspace", drops_tangents=True, keeps_quads=True, maps_before_scale=True),
    "unity": Engine("mikktspace"),
    "unity-builtin": Engine("vertex"),
    "unreal": Engine("mikktspace", "down"),
    "godot": Engine("vertex"),
    "bevy": Engine("mikktspace"),
    "filament": Engine("mikktspace"),
    "threejs": Engine("normalized", basis_without_tangents="derivative", mirror_inverts_green=True),
    "babylon": Engine("vertex", basis_without_tangents="derivative"),
    "gltf": Engine("normalized"),
}


@top_level
class Target(NamedTuple):
    """How a renderer builds its frame, and which way green points in the maps that it expects."""

    basis: Basis
    green: Green


#: Every name that ``target=`` takes.
TARGETS: Mapping[str, Target] = {name: Target(e.basis, e.green) for name, e in ENGINES.items()}


def find_target(target: str) -> Engine:
    """The row for a ``target=`` argument."""
    choice("target", target, ENGINES)
    return ENGINES[target]
