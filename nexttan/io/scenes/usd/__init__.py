"""USD through `pxr`: the host's own, or usd-core. The modules here import it, so they load late."""

from nexttan._base._errors import import_extra
from nexttan._base._limits import MAX_BYTES
from nexttan.io._files import PathLike
from nexttan.io._scene import Part

LAYER_SUFFIXES = (".usd", ".usda", ".usdc")
PACKAGE_SUFFIX = ".usdz"
SUFFIXES = (*LAYER_SUFFIXES, PACKAGE_SUFFIX)


def require_pxr() -> None:
    import_extra("pxr.Usd", "usd")


def read_parts(
    path: PathLike, *, max_bytes: int = MAX_BYTES, allow_outside: bool = False
) -> list[Part]:
    """One part for each material subset of each visible mesh. Instances share their `Mesh`."""
    require_pxr()
    from nexttan.io.scenes.usd._read_scene import scene_parts
    from nexttan.io.scenes.usd._stage import opened

    with opened(path, max_bytes, allow_outside) as asset:
        return scene_parts(asset)
