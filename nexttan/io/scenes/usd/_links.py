"""The files that a layer names, in any variant and under any shader."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pxr import Ar, Sdf

from nexttan.io._files import PathLike, folder_of, suffix_of
from nexttan.io.scenes._finder import anchor_of
from nexttan.io.scenes.usd._paths import UDIM, is_plain_path, outer_file, tile_names


def named_files(layers: Iterable[Any]) -> set[Path]:
    """Those that exist, inside the asset's folder or not."""
    found = (
        str(Ar.GetResolver().Resolve(Sdf.ComputeAssetPathRelativeToLayer(layer, name)))
        for layer in layers
        for name in _names_in(layer)
    )
    return {outer_file(path) for path in found if path}


def home_of(path: PathLike) -> Path:
    """The path from which a layer's relative names lead somewhere. See `anchor_of`."""
    link, real = folder_of(path) / Path(path).name, Path(os.path.realpath(path))
    if link.parent == real.parent or suffix_of(link) != suffix_of(real):
        return link
    layer = Sdf.Layer.OpenAsAnonymous(str(link))
    names = _names_in(layer) if layer else set()

    def named_from(place: Path) -> set[Path]:
        files = (place.parent / name for name in names)
        return {file.resolve() for file in files if file.exists()}

    return anchor_of(link, named_from)


def _names_in(layer: Any) -> set[str]:
    names = set(layer.GetCompositionAssetDependencies())

    def visit(path: Any) -> None:
        spec = layer.GetAttributeAtPath(path) if path.IsPrimPropertyPath() else None
        if spec and spec.typeName.scalarType == Sdf.ValueTypeNames.Asset:
            samples = (layer.QueryTimeSample(path, t) for t in layer.ListTimeSamplesForPath(path))
            for value in spec.default, *samples:
                values = value if isinstance(value, Sdf.AssetPathArray) else [value]
                names.update(each.path for each in values if isinstance(each, Sdf.AssetPath))

    layer.Traverse(Sdf.Path.absoluteRootPath, visit)
    plain = {name.replace("\\", "/") for name in names if name and is_plain_path(name)}
    return plain | {tile for name in plain if UDIM in name for tile in tile_names(name).values()}
