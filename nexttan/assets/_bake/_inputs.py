"""The low, high and cage files of a bake, brought into one space."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nexttan._base._checks import Doubles
from nexttan._base._errors import FileError
from nexttan._base._notes import Note
from nexttan._geometry._matrices import product
from nexttan._geometry._origin import translation
from nexttan.assets._bake._names import split_by_role
from nexttan.io._files import PathLike, blaming, is_same_file
from nexttan.io._meshes import check_instances, named_parts
from nexttan.io._placing import local_origin, matrices_into
from nexttan.io._scene import Space, Use, image_paths, textures_of
from nexttan.io.asset import Asset, open_asset

#: Notes that do not bear on the shapes, which are all that rays see.
_ABOUT_MATERIALS = ("file-not-read", "material-undefined", "bump-is-heights", "bump-not-read")


class BakeInputs(NamedTuple):
    """`lows`, `highs` and `cages` are in the low file's units and axes, about a local origin."""

    lows: list[Use]
    highs: list[Use]
    cages: list[Use]
    """One for each of `lows`, or none."""
    unmapped: list[Use]
    """The low parts that have no UVs, as their file places them."""
    to_world: Doubles
    space: Space
    """The low file's, with what the high file tells about it."""
    kept_files: set[Path]
    """What no output may replace."""
    notes: list[Note]


def read_inputs(low: Asset, high_path: PathLike, cage_path: PathLike | None) -> BakeInputs:
    with ExitStack() as stack:
        assets = [low]
        for path in [high_path] if cage_path is None else [high_path, cage_path]:
            opened = next((asset for asset in assets if is_same_file(asset.path, path)), None)
            assets.append(opened or stack.enter_context(open_asset(path, low.limits)))
        lows, highs, *rest = map(_drawn, assets)
        cages, high = rest[0] if rest else [], assets[1]
        if high is low:
            lows, highs = split_by_role(lows)
        kept_files = _kept_files(assets, lows)

    mapped = [place for place, use in enumerate(lows) if use.mesh.uvs is not None]
    if not mapped:
        raise FileError(f"{low.path}: has no UVs, so a map has no place on it; unwrap it first")
    if cages and len(cages) != len(lows):
        raise FileError(
            f"{cage_path}: has {len(cages):,} parts, but must have the low file's {len(lows):,}, "
            "with the same objects and materials in the same order"
        )
    origin = local_origin(lows)
    notes = [
        Note(code, text if asset is low else f"{asset.path.name}: {text}")
        for asset in assets
        for code, text in asset.notes
        if code not in _ABOUT_MATERIALS
    ]

    def into_low(asset: Asset, uses: list[Use]) -> Doubles:
        names = low.path.name, asset.path.name
        matrix, guesses = matrices_into(low.space, lows, asset.space, uses, names)
        notes.extend(guesses)
        return matrix

    def placed(uses: list[Use], matrix: Doubles) -> list[Use]:
        matrix = product(translation(-origin), matrix)
        return [replace(use, matrix=product(matrix, use.matrix)) for use in uses]

    high_to_low = into_low(high, highs)
    return BakeInputs(
        placed([lows[place] for place in mapped], np.eye(4)),
        placed(highs, high_to_low),
        placed([cages[place] for place in mapped], into_low(assets[2], cages)) if cages else [],
        [use for use in lows if use.mesh.uvs is None],
        translation(origin),
        _completed(low.space, high.space, high_to_low),
        kept_files,
        notes,
    )


def _drawn(asset: Asset) -> list[Use]:
    with blaming(asset.path):
        uses = named_parts([use for use in asset.shown if use.mesh.face_count], None)
        if len({use.geometry for use in uses}) < len(uses):
            check_instances(uses, asset.limits)
        return uses


def _kept_files(assets: list[Asset], lows: list[Use]) -> set[Path]:
    """All that the inputs read, but for the low mesh's normal maps, which a new bake replaces."""

    def images(uses: list[Use], *, normal: bool) -> set[Path]:
        slots = (slot for m in {use.material for use in uses} for slot in textures_of(m).items())
        own = (texture for name, texture in slots if (name == "normal") == normal)
        return {path.resolve() for texture in own for path in image_paths(texture)}

    shown = [use for asset in assets for use in asset.shown]
    files = {path.resolve() for asset in assets for path in asset.files}
    return files - (images(lows, normal=True) - images(shown, normal=False))


def _completed(low: Space, high: Space, high_to_low: Doubles) -> Space:
    """What `low` leaves unstated, as it must be for the matrix to hold."""
    metres = high.metres and high.metres / float(high_to_low[0, 0])
    return Space(low.metres or metres, low.up or (high.up if high_to_low[1, 1] else "y"))
