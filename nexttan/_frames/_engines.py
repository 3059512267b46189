"""The one table of what each engine does with a normal map. docs/engines.md gives the sources."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, get_args

from nexttan._base._checks import choice
from nexttan._maps._conventions import Green

Basis = Literal["mikktspace", "vertex", "normalized", "orthonormal", "derivative"]

#: In the order of the core's nt_basis.
BASES: tuple[Basis, ...] = get_args(Basis)


class Target(NamedTuple):
    """How a renderer builds its frame, and which way green points in the maps that it expects."""

    basis: Basis
    green: Green


#: Every name that ``target=`` takes.
TARGETS: Mapping[str, Target] = {
    **{basis: Target(basis, "up") for basis in BASES},
    "blender": Target("mikktspace", "up"),
    "unity": Target("mikktspace", "up"),
    "unity-builtin": Target("vertex", "up"),
    "unreal": Target("mikktspace", "down"),
    "godot": Target("vertex", "up"),
    "bevy": Target("mikktspace", "up"),
    "filament": Target("mikktspace", "up"),
    "threejs": Target("normalized", "up"),
    "babylon": Target("vertex", "up"),
    "gltf": Target("normalized", "up"),
}

#: The engines that compute no tangents for a mesh that lacks them, and take the derivative basis.
DERIVING = ("threejs", "babylon")


def find_target(target: str) -> Target:
    """The entry for a ``target=`` argument."""
    choice("target", target, TARGETS)
    return TARGETS[target]
