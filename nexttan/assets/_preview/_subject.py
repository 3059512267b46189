"""What a preview shows: the parts of an asset, or a map on a stand."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nexttan._base._checks import Doubles
from nexttan._base._notes import Note
from nexttan.assets._check._findings import Finding
from nexttan.assets._preview._lone_map import Shape, Stand
from nexttan.assets._preview._materials import Materials
from nexttan.io._files import PathLike, blaming, refuse_input
from nexttan.io._meshes import check_instances, named_parts
from nexttan.io._scene import Material, Texture, Use
from nexttan.io.asset import open_asset
from nexttan.preview._camera import Up


class Subject(NamedTuple):
    uses: list[Use]
    #: Where on them a finding is, if it has a place there.
    place_of: Callable[[Finding], Doubles | None]
    up: Up = "y"
    notes: Sequence[Note] = ()


@contextmanager
def asset_subject(
    source: PathLike,
    destination: PathLike | None,
    name: str | None,
    normal_map: Texture | bool,
    materials: Materials,
    *,
    posed: bool,
) -> Iterator[Subject]:
    """`normal_map` is one for every part, or whether to keep their own.

    Unless they are `posed`, skins are in their bind pose, which is where findings are.
    """
    with open_asset(source, materials.limits) as asset, blaming(source):
        if destination is not None:
            refuse_input(destination, asset.files)
        uses = named_parts(asset.shown, name)
        check_instances(uses, materials.limits)
        if posed:
            uses = named_parts(asset.posed, name)
        if isinstance(normal_map, Texture):
            materials.require(normal_map)
        if normal_map is not True:
            sides = {
                both: Material("", normal_texture=normal_map or None, double_sided=both)
                for both in (False, True)
            }
            uses = [
                replace(use, material=sides[bool(use.material and use.material.double_sided)])
                for use in uses
            ]
        names = {use.name for use in uses}

        def place_of(finding: Finding) -> Doubles | None:
            is_here = len(finding.position or ()) == 3 and finding.where[0] in names
            return np.array(finding.position) if is_here else None

        notes: list[Note] = []
        yield Subject(uses, place_of, asset.space.up or "y", notes)
        # Only now, since reading its meshes may have added some.
        notes += [note for note in asset.notes if not (posed and note.code == "skin-posed")]


@contextmanager
def map_subject(
    source: PathLike, shape: Shape, is_mapped: bool, materials: Materials
) -> Iterator[Subject]:
    texture = Texture(Path(source).name, Path(source))
    width, height = materials.require(texture)
    stand = Stand(shape, width / height)

    def place_of(finding: Finding) -> Doubles | None:
        if finding.position is None:
            return None
        u, down = (np.array(finding.position) + 0.5) / (width, height)
        return stand.point(u, 1 - down)

    with blaming(source):
        yield Subject([stand.use(texture if is_mapped else None)], place_of)
