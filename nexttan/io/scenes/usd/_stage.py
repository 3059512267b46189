"""From a file to a composed stage, within the caller's limits and without a word on stderr."""

import os
import re
import secrets
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pxr import Ar, Sdf, Usd

from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_BYTES, SCENE_EXPANSION
from nexttan.io._files import PathLike, is_inside, refuse_lfs_pointer, require_file, suffix_of
from nexttan.io._limits import Budget, ReadLimits
from nexttan.io.scenes.usd._cost import most_bytes
from nexttan.io.scenes.usd._links import home_of
from nexttan.io.scenes.usd._paths import is_plain_path, outer_file

#: An attribute's first time sample, or its default if it has none.
START = Usd.TimeCode.EarliestTime()

MAX_COMBINATIONS = 64
_LFS_START_BYTES = 64


@dataclass(eq=False)
class OpenStage(Budget):
    path: Path
    stage: Any = None
    layers: list[Any] = field(default_factory=list)
    """All that any variant could bring in."""

    def most_bytes(self) -> int:
        """Until the stage is composed, all that can be said is what most files stay within."""
        usual = MAX_BYTES // SCENE_EXPANSION[1]
        found = most_bytes(self.stage, MAX_COMBINATIONS) if self.stage else 0
        return max(usual, self.spent_bytes + 2 * self.stored_bytes + found)

    def viewing(self, stage: Any) -> "OpenStage":
        """For a walk over a stage. It holds no memory, so its spending does not add up."""
        return replace(self, stage=stage)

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


def compose(path: PathLike, limits: ReadLimits) -> OpenStage:
    _require_usd(Path(path))
    opened = OpenStage(home_of(path), limits=limits)
    opened.spend_file(opened.path, "its own text")
    # An argument of our own gives a private layer, which can be edited behind no stage of the host.
    root = Sdf.Layer.FindOrOpen(str(opened.path), {"nexttan": secrets.token_hex(8)})
    if root is None:
        raise InputError("is not USD, or is cut short")
    context = Ar.GetResolver().CreateDefaultContextForAsset(str(opened.path))
    with Ar.ResolverContextBinder(context):
        opened.layers = _named_layers(opened, root)
    opened.stage = Usd.Stage.Open(root, context)
    for error in composition_errors(opened.stage):
        raise InputError(error)
    return opened


def composition_errors(stage: Any) -> list[str]:
    """But for .mtlx layers, which usd-core cannot load. Their materials are marked as unread."""
    return [_one_line(e) for e in map(str, stage.GetCompositionErrors()) if ".mtlx@" not in e]


def label_of(prim: Any) -> str:
    """Its path, and the variants on it and above it that are not those that the file selects."""
    session, path = prim.GetStage().GetSessionLayer(), prim.GetPath()
    specs = filter(None, map(session.GetPrimAtPath, path.GetPrefixes()))
    chosen = (each for spec in specs for each in sorted(spec.variantSelections.items()))
    return str(path) + "".join(f"{{{name}={variant}}}" for name, variant in chosen)


@contextmanager
def blaming_prim(prim: Any) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{label_of(prim)}: {error}") from error


def usd_error(error: Any) -> InputError:
    return InputError(f"USD says: {_one_line(error.args[0].commentary)}")


def _require_usd(path: Path) -> None:
    """Refuse what USD would block on, misread or explain badly."""
    require_file(path)
    if re.search("[\ud800-\udfff]", os.path.realpath(path) + str(path)):
        raise InputError("has a path that is not UTF-8, which USD cannot open")
    with path.open("rb") as file:
        refuse_lfs_pointer(file.read(_LFS_START_BYTES))
    if suffix_of(path) == ".usdz":
        _require_sound_package(path)


def _require_layer(name: str, path: Path) -> None:
    try:
        _require_usd(path)
    except InputError as error:
        raise InputError(f"the layer {name!r} {error}") from None


def _require_sound_package(path: Path) -> None:
    """USD reads the packed files in place, and never looks at their checksums."""
    try:
        with zipfile.ZipFile(path) as package:
            members = package.infolist()
            if any(member.compress_type != zipfile.ZIP_STORED for member in members):
                raise InputError("is compressed, which a .usdz may not be; pack it with usdzip")
            if sum(member.compress_size for member in members) > path.stat().st_size:
                raise InputError("is a damaged package: its files are larger than it is")
            if name := package.testzip():
                raise InputError(f"is a damaged package: {name!r} fails its checksum")
    except InputError:
        raise
    except (zipfile.BadZipFile, EOFError, ValueError, RuntimeError, OSError) as error:
        raise InputError(f"is a damaged package, or is cut short ({error})") from None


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
                    _require_layer(name, Path(found))
                    opened.spend_file(Path(found), f"the layer {name!r}")
                layers += filter(None, [Sdf.Layer.FindOrOpen(found)])
    return layers


def _one_line(message: str) -> str:
    plain = re.sub(r":SDF_FORMAT_ARGS:nexttan=\w+|\w+__pxrReserved__\w*::(\w+::)*", "", message)
    return " ".join(plain.split())[:300]
