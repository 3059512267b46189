"""USD through `pxr`: the host's own, or usd-core. The modules here import it, so they load late."""

from nexttan._base._errors import import_extra
from nexttan.io._files import PathLike
from nexttan.io._limits import ReadLimits
from nexttan.io.scenes._scene_file import SceneFile, TangentNames

LAYER_SUFFIXES = (".usd", ".usda", ".usdc")
PACKAGE_SUFFIX = ".usdz"
SUFFIXES = (*LAYER_SUFFIXES, PACKAGE_SUFFIX)


def open_file(path: PathLike, limits: ReadLimits, names: TangentNames) -> SceneFile:
    import_extra("pxr.Usd", "usd")
    from nexttan.io.scenes.usd._file import UsdFile

    return UsdFile(path, limits, names)
