"""Which meshes a stage shows, and where: transforms, instances and point instancers."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from pxr import Usd, UsdGeom

from nexttan._base._checks import Doubles
from nexttan._base._errors import InputError
from nexttan._geometry._matrices import product
from nexttan.io._limits import PART_BYTES
from nexttan.io.scenes.usd._geometry import numbers, require_below
from nexttan.io.scenes.usd._stage import START, OpenStage, blaming_prim

_DEEPEST_INSTANCERS = 32

# A prototype may lie under an `over`, where nothing counts as defined.
_DRAWN = Usd.TraverseInstanceProxies(
    Usd.PrimIsActive & Usd.PrimHasDefiningSpecifier & ~Usd.PrimIsAbstract
)


def placed_meshes(opened: OpenStage) -> Iterator[tuple[Any, Doubles]]:
    """Each mesh prim with the (n, 4, 4) world matrices at which it is drawn."""
    return _below(opened, opened.stage.GetPseudoRoot(), UsdGeom.XformCache(START), 0)


def _below(opened: OpenStage, top: Any, cache: Any, depth: int) -> Iterator[tuple[Any, Doubles]]:
    """The meshes from `top` down, placed in the space of its parent."""
    prims = iter(Usd.PrimRange(top, _DRAWN))
    for prim in prims:
        opened.spend(PART_BYTES, str(prim.GetPath()))
        if _is_invisible(prim):
            prims.PruneChildren()
        elif prim.IsA(UsdGeom.Mesh):
            if UsdGeom.Imageable(prim).ComputePurpose() not in ("guide", "proxy"):
                yield prim, _matrix(cache, prim, top)[None]
        elif prim.IsA(UsdGeom.PointInstancer):
            prims.PruneChildren()
            for mesh, matrices in _scattered(opened, prim, cache, depth):
                yield mesh, product(_matrix(cache, prim, top), matrices)


def _is_invisible(prim: Any) -> bool:
    image = UsdGeom.Imageable(prim)
    return bool(image) and image.GetVisibilityAttr().Get(START) == "invisible"


def _matrix(cache: Any, prim: Any, top: Any) -> Doubles:
    if top.IsPseudoRoot():
        return np.array(cache.GetLocalToWorldTransform(prim)).T
    return np.array(cache.ComputeRelativeTransform(prim, top.GetParent())[0]).T


def _scattered(
    opened: OpenStage, prim: Any, cache: Any, depth: int
) -> Iterator[tuple[Any, Doubles]]:
    """The meshes of a point instancer, placed in its own space."""
    instancer = UsdGeom.PointInstancer(prim)
    prototypes = [opened.stage.GetPrimAtPath(p) for p in instancer.GetPrototypesRel().GetTargets()]
    with blaming_prim(prim):
        if depth == _DEEPEST_INSTANCERS:
            raise InputError(f"instances itself, or is nested over {_DEEPEST_INSTANCERS} deep")
        chosen, places = _instances(opened, instancer, len(prototypes))
    for index in np.unique(chosen).tolist():
        if not prototypes[index]:
            raise InputError(f"{prim.GetPath()}: its prototype {index} does not exist")
        own = places[chosen == index]
        for mesh, matrices in _below(opened, prototypes[index], cache, depth + 1):
            opened.spend(PART_BYTES * len(own) * len(matrices), str(prim.GetPath()))
            yield mesh, product(own[:, None], matrices).reshape(-1, 4, 4)


def _instances(opened: OpenStage, instancer: Any, prototype_count: int) -> tuple[Any, Doubles]:
    """The prototype and the matrix of each instance that is not masked."""
    chosen = numbers(instancer.GetProtoIndicesAttr(), START, np.intp)
    require_below("protoIndices", chosen, prototype_count, "prototypes")
    opened.spend(PART_BYTES * len(chosen), "its instances")
    time = next(iter(instancer.GetPositionsAttr().GetTimeSamples()), START)
    found = instancer.ComputeInstanceTransformsAtTime(
        time, time, instancer.ExcludeProtoXform, instancer.IgnoreMask
    )
    if len(found) != len(chosen):
        raise InputError("its positions, orientations or scales differ in count from protoIndices")
    shown = np.array(instancer.ComputeMaskAtTime(time) or [True] * len(chosen), bool)
    if len(shown) != len(chosen):
        raise InputError("its ids differ in count from protoIndices")
    return chosen[shown], np.array(found).reshape(-1, 4, 4).swapaxes(1, 2)[shown]
