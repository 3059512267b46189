"""The low, high and cage files of a bake, brought into one space."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np

from nexttan._base._checks import Doubles, Floats
from nexttan._base._errors import FileError, InputError
from nexttan._base._notes import Note
from nexttan._geometry._matrices import product
from nexttan._geometry._origin import translation
from nexttan.assets._bake._names import Pairing
from nexttan.io._files import PathLike, blaming, is_same_file, read_bytes
from nexttan.io._limits import ReadLimits
from nexttan.io._meshes import check_instances, named_parts
from nexttan.io._placing import local_origin, matrices_into
from nexttan.io._scene import Space, Use, image_paths, textures_of
from nexttan.io.asset import Asset, open_asset
from nexttan.io.images._formats import parse_texels
from nexttan.io.images.oiio import rescaled

#: Notes that do not bear on the shapes. A texture that a bake needs and lacks gets its own.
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
    high_files: dict[Use, Path]
    is_one_file: bool
    """Whether the low file also holds high parts of other names."""
    has_occlusion: bool
    """Whether a high material has such a texture."""


def read_inputs(
    low: Asset,
    high: PathLike | Sequence[PathLike],
    cage_path: PathLike | None,
    pairing: Pairing,
    held: ExitStack,
) -> BakeInputs:
    """The files that it opens stay open as long as `held`."""
    assets, high_paths = [low], list(high) if isinstance(high, list | tuple) else [high]
    if not high_paths:
        raise InputError("high is empty, but must name at least one file")

    def opened(path: PathLike) -> Asset:
        if not any(is_same_file(asset.path, path) for asset in assets):
            assets.append(held.enter_context(open_asset(path, low.limits)))
        return next((a for a in assets if is_same_file(a.path, path)), assets[-1])

    lows = drawn = _drawn(low)
    highs = {
        asset: _drawn(asset)
        for asset in dict.fromkeys(map(opened, cast(list[PathLike], high_paths)))
    }
    if low in highs:
        lows, highs[low] = pairing.split_by_role(lows)
    cage = None if cage_path is None else opened(cage_path)
    cages = _drawn(cage) if cage else []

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

    # Of several high files, one may hold only a few bolts, which say nothing of its units.
    groups: dict[Space, list[Asset]] = {}
    for asset in highs:
        groups.setdefault(asset.space, []).append(asset)
    matrices = {
        space: into_low(own[0], [use for asset in own for use in highs[asset]])
        for space, own in groups.items()
    }
    high_files = {
        use: asset.path for asset in highs for use in placed(highs[asset], matrices[asset.space])
    }
    return BakeInputs(
        placed([lows[place] for place in mapped], np.eye(4)),
        list(high_files),
        placed([cages[place] for place in mapped], into_low(cage, cages)) if cage else [],
        [use for use in lows if use.mesh.uvs is None],
        translation(origin),
        _completed(low.space, *next(iter(matrices.items()))),
        _kept_files(assets, lows, list(high_files)),
        notes,
        high_files,
        len(lows) < len(drawn),
        any("occlusion" in textures_of(use.material) for use in high_files),
    )


def read_mask(path: PathLike, limits: ReadLimits) -> Floats:
    """The first channel of an image, from 0 to 1."""
    texels = parse_texels(read_bytes(path, limits), path, limits=limits)
    return np.asarray(rescaled(texels[..., 0], np.float32).clip(0, 1))


def _drawn(asset: Asset) -> list[Use]:
    with blaming(asset.path):
        uses = named_parts([use for use in asset.shown if use.mesh.face_count], None)
        if len({use.geometry for use in uses}) < len(uses):
            check_instances(uses, asset.limits)
        return uses


def _kept_files(assets: list[Asset], lows: list[Use], highs: list[Use]) -> set[Path]:
    """All that the inputs read, but for the low mesh's normal maps, which a new bake replaces."""

    def images(uses: list[Use], *, normal: bool) -> set[Path]:
        slots = (slot for m in {use.material for use in uses} for slot in textures_of(m).items())
        own = (texture for name, texture in slots if (name == "normal") == normal)
        return {path.resolve() for texture in own for path in image_paths(texture)}

    shown = [use for asset in assets for use in asset.shown]
    files = {path.resolve() for asset in assets for path in asset.files}
    sources = images(shown, normal=False) | images(highs, normal=True)
    return files - (images(lows, normal=True) - sources)


def _completed(low: Space, high: Space, high_to_low: Doubles) -> Space:
    """What `low` leaves unstated, as it must be for the matrix to hold."""
    metres = high.metres and high.metres / float(high_to_low[0, 0])
    return Space(low.metres or metres, low.up or (high.up if high_to_low[1, 1] else "y"))
