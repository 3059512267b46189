"""A bound on what any command spends on a stage, so that advice on max_bytes holds to the end."""

from functools import cache
from typing import Any

from pxr import Usd, UsdGeom

from nexttan.io._limits import DECODED_BYTES, PART_BYTES

#: A mesh is read for its tangents, for each UV set, and for what hangs on its variants.
_READS = 4


def most_bytes(stage: Any, most_variants: int) -> int:
    """Instances are counted and not visited, since a small file can nest billions."""
    data, variants = 0, 1

    @cache
    def parts(top: Any) -> int:
        nonlocal data, variants
        count, scattered = 0, 1
        for prim in Usd.PrimRange(top, Usd.PrimIsActive):
            count += 1 + (parts(prim.GetPrototype()) if prim.IsInstance() else 0)
            for name in (sets := prim.GetVariantSets()).GetNames():
                names = sets.GetVariantSet(name).GetVariantNames()
                variants = min(variants * max(len(names), 1), most_variants)
            if prim.IsA(UsdGeom.PointInstancer):
                scattered += _length(prim.GetAttribute("protoIndices"))
            elif prim.IsA(UsdGeom.Mesh):
                arrays = [prim.GetAttribute(name) for name in ("points", "faceVertexIndices")]
                samples = sum(each.GetNumTimeSamples() for each in prim.GetAuthoredAttributes())
                data += (_READS + samples) * sum(map(_length, arrays))
        return count * scattered

    count = parts(stage.GetPseudoRoot())
    return variants * (_READS * PART_BYTES * count + DECODED_BYTES * data)


def _length(attribute: Any) -> int:
    value = attribute.Get(Usd.TimeCode.EarliestTime())
    return len(value) if hasattr(value, "__len__") else 0
