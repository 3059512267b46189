"""From a file to a composed stage, within the caller's limits and without a word on stderr."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pxr import Ar, Sdf, Usd

from nexttan._base._errors import InputError
from nexttan.io._files import PathLike, folder_of, is_inside, require_file
from nexttan.io._limits import Budget, ReadLimits

#: An attribute's first time sample, or its default if it has none.
START = Usd.TimeCode.EarliestTime()

#: Stands for the number of a tile in a file's name.
UDIM = "<UDIM>"
_TILES = range(1001, 1101)  # as far as the specification of UsdPreviewSurface goes

#: A URI, a network share or an expression. Merely resolving one may reach out to another machine.
_NOT_A_PLAIN_PATH = re.compile(r"[a-z][a-z0-9+.-]+:|[/\\]{2}|`", re.IGNORECASE)


@dataclass(eq=False)
class OpenStage(Budget):
    path: Path
    stage: Any = None

    def resolve(self, layer: Any, name: str) -> str | None:
        """Where a name in `layer` leads: empty if it is missing, None if it may not be read."""
        if not self.limits.allow_outside and not is_plain_path(name):
            return None
        found = str(Ar.GetResolver().Resolve(Sdf.ComputeAssetPathRelativeToLayer(layer, name)))
        if found and not self.limits.allow_outside:
            file = outer_file(found)
            if file != self.path and not is_inside(file, self.path.parent):
                return None
        return found

    def resolve_tiles(self, layer: Any, name: str) -> dict[int, str]:
        """The tiles of a UDIM set that exist and may be read."""
        found = {tile: self.resolve(layer, name.replace(UDIM, str(tile))) for tile in _TILES}
        return {tile: path for tile, path in found.items() if path}


def compose(path: PathLike, limits: ReadLimits) -> OpenStage:
    opened = OpenStage(folder_of(path) / Path(path).name, limits=limits)
    opened.stage = _compose(opened)
    return opened


@contextmanager
def blaming_prim(prim: Any) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{prim.GetPath()}: {error}") from error


def usd_error(error: Any) -> InputError:
    return InputError(f"USD says: {_one_line(error.args[0].commentary)}")


def is_plain_path(name: str) -> bool:
    return not _NOT_A_PLAIN_PATH.match(name)


def outer_file(resolved: str) -> Path:
    """The file itself, or the package that holds it."""
    return Path(Ar.SplitPackageRelativePathOuter(resolved)[0])


def _compose(opened: OpenStage) -> Any:
    require_file(opened.path)
    opened.spend_file(opened.path, "its own text")
    if not _is_utf8(opened.path):
        raise InputError("USD cannot open a path that is not UTF-8")
    # An argument of our own gives a private layer, which can be edited behind no stage of the host.
    root = Sdf.Layer.FindOrOpen(str(opened.path), {"nexttan": secrets.token_hex(8)})
    if root is None:
        raise InputError("is not USD, or is cut short")
    context = Ar.GetResolver().CreateDefaultContextForAsset(str(opened.path))
    with Ar.ResolverContextBinder(context):
        layers = _named_layers(opened, root)
    stage = Usd.Stage.Open(root, context)
    del layers
    # usd-core has no MaterialX plugin, and those layers hold no geometry.
    for error in map(str, stage.GetCompositionErrors()):
        if ".mtlx@" not in error:
            raise InputError(_one_line(error))
    return stage


def _named_layers(opened: OpenStage, root: Any) -> list[Any]:
    """Open each layer that composition could, once it is known to be allowed and affordable."""
    layers, seen = [root], set()
    for layer in layers:
        for name in filter(None, layer.GetCompositionAssetDependencies()):
            found = opened.resolve(layer, name)
            if found is None:
                raise InputError(
                    f"the layer {name!r} is outside the asset's folder; "
                    "allow_outside (--allow-outside) permits that"
                )
            if found and found not in seen and not found.endswith(".mtlx"):
                seen.add(found)
                if os.path.exists(found):  # noqa: PTH110, as a resolver may give anything
                    require_file(found)
                    opened.spend_file(Path(found), f"the layer {name!r}")
                layers += filter(None, [Sdf.Layer.FindOrOpen(found)])
    return layers


def _is_utf8(path: Path) -> bool:
    return not re.search("[\ud800-\udfff]", str(path))


def _one_line(message: str) -> str:
    plain = re.sub(r":SDF_FORMAT_ARGS:nexttan=\w+|\w+__pxrReserved__\w*::(\w+::)*", "", message)
    return " ".join(plain.split())[:300]
