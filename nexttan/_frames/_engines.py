"""The one table of what each engine does with a normal map. docs/engines.md gives the sources."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from nexttan._base._checks import choice
from nexttan._base._publishing import top_level
from nexttan._geometry._mesh_arrays import TangentMethod
from nexttan._maps._conventions import Green

Basis = Literal["mikktspace", "vertex", "normalized", "orthonormal", "derivative", "usd"]

#: In the order of the core's nt_basis.
BASES: tuple[Basis, ...] = get_args(Basis)
#: Those that read tangents. The others come from each triangle's positions and UVs.
TANGENT_BASES: tuple[Basis, ...] = BASES[:4]

#: The name of every row.
TargetName = Literal[
    "mikktspace", "vertex", "normalized", "orthonormal", "derivative", "usd",
    "blender", "unity", "unity-hdrp", "unity-builtin", "unreal", "godot", "bevy", "filament",
    "threejs", "babylon", "playcanvas", "cesium", "gltf", "substance", "xnormal",
]  # fmt: skip

#: How a frame follows a node's matrix M, whose inverse transpose K is what carries normals.
Scaling = Literal[
    "standard",  # T by M and N by K, both normalised at the vertices
    "tangent-as-normal",  # T and N by K, both normalised at the vertices
    "unnormalized",  # T and N by K, whose longest column has length 1
    "frame-as-normals",  # T, B and N by K, each normalised at the vertices
    "result-as-normal",  # the map is applied in the mesh's own space, and K to the result
    "result-as-direction",  # the same with M
]

#: What x, y and z of a texel are multiplied by on the back of a double-sided face.
BackFace = tuple[int, int, int]
REVERSED, REFLECTED = (-1, -1, -1), (1, 1, -1)


@dataclass(frozen=True)
class Engine:
    """A row of the table. The defaults are those of an engine that follows MikkTSpace's advice."""

    basis: Basis
    green: Green = "up"
    #: How it shades a mesh that ships no tangents, if it does not compute any.
    without_tangents: "Engine | None" = None
    #: Which tangents it computes for such a mesh otherwise.
    computes: TangentMethod = "mikktspace"
    #: Whether it computes them on import even so, in place of the file's.
    drops_tangents: bool = False
    #: Whether it computes tangents on quads, however it cuts them for drawing.
    keeps_quads: bool = False
    #: Whether it leaves the tangent's sign as it is under a node that mirrors.
    mirror_inverts_green: bool = False
    #: Whether a frame from derivatives has no sign for mirrored UVs.
    ignores_mirrored_uvs: bool = False
    scaling: Scaling = "standard"
    #: Whether T and B follow the normal texture's transform.
    turns_with_texture: bool = False
    back_face: BackFace = REVERSED

    @property
    def reads_tangents(self) -> bool:
        return self.basis in TANGENT_BASES

    @property
    def basis_without_tangents(self) -> Basis | None:
        return self.without_tangents.basis if self.without_tangents else None

    @property
    def needs_tangents(self) -> bool:
        """Whether a map that was made with MikkTSpace's shades wrongly unless they are shipped."""
        return self.without_tangents is not None or self.computes != "mikktspace"


_DERIVATIVE = Engine("derivative", turns_with_texture=True)

ENGINES: Mapping[str, Engine] = {
    **{basis: Engine(basis) for basis in TANGENT_BASES},
    "derivative": _DERIVATIVE,
    "usd": Engine("usd", turns_with_texture=True, back_face=REFLECTED),
    "blender": Engine(
        "mikktspace", drops_tangents=True, keeps_quads=True, scaling="result-as-normal"
    ),
    "unity": Engine("mikktspace"),
    "unity-hdrp": Engine("mikktspace", back_face=REFLECTED),
    "unity-builtin": Engine("vertex"),
    "unreal": Engine("mikktspace", "down"),
    "godot": Engine("vertex"),
    "bevy": Engine("mikktspace"),
    "filament": Engine(
        "mikktspace", computes="average", mirror_inverts_green=True, scaling="unnormalized"
    ),
    "threejs": Engine("normalized", without_tangents=_DERIVATIVE, mirror_inverts_green=True),
    "babylon": Engine("vertex", without_tangents=_DERIVATIVE, scaling="result-as-direction"),
    "playcanvas": Engine(
        "normalized",
        without_tangents=_DERIVATIVE,
        mirror_inverts_green=True,
        scaling="tangent-as-normal",
        back_face=REFLECTED,
    ),
    "cesium": Engine(
        "normalized",
        without_tangents=Engine("usd", ignores_mirrored_uvs=True, turns_with_texture=True),
        scaling="frame-as-normals",
    ),
    "gltf": Engine("normalized", mirror_inverts_green=True, turns_with_texture=True),
    "substance": Engine("mikktspace"),
    "xnormal": Engine("vertex"),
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
