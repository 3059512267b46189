"""The kinds of asset path: plain, inside a package, and for a UDIM set."""

import os
import re
from pathlib import Path

from pxr import Ar

#: Stands for the number of a tile in a file's name.
UDIM = "<UDIM>"
_TILES = range(1001, 1101)  # as far as the specification of UsdPreviewSurface goes

#: A URI, a network share or an expression. Merely resolving one may reach out to another machine.
_NOT_A_PLAIN_PATH = re.compile(r"[a-z][a-z0-9+.-]+:|[/\\]{2}|`", re.IGNORECASE)


def is_plain_path(name: str) -> bool:
    return not _NOT_A_PLAIN_PATH.match(name)


def outer_file(resolved: str) -> Path:
    """The file itself, or the package that holds it."""
    return Path(Ar.SplitPackageRelativePathOuter(resolved)[0])


def tile_names(name: str) -> dict[int, str]:
    return {tile: name.replace(UDIM, str(tile)) for tile in _TILES}


def link_to(target: Path, folder: Path) -> str:
    """How a layer in `folder` names `target`."""
    if target.drive != folder.drive:
        return target.as_posix()
    relative = Path(os.path.relpath(target, folder)).as_posix()
    return relative if relative.split("/")[0] in (".", "..") else f"./{relative}"
