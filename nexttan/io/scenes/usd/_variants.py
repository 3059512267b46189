"""A stage for each combination of variants. All share the root layer, and so see its edits."""

from collections import defaultdict, deque
from collections.abc import Iterator
from typing import Any

from pxr import Sdf, Usd

from nexttan._base._notes import Note
from nexttan.io._limits import PART_BYTES
from nexttan.io.scenes.usd._stage import MAX_COMBINATIONS, OpenStage, composition_errors

# Undefined prims count, since the prototypes of a point instancer may lie under an `over`.
_EDITED = Usd.TraverseInstanceProxies(Usd.PrimIsActive & ~Usd.PrimIsAbstract)

#: The name of a variant set, and how many ancestors have one of that name.
Axis = tuple[str, int]
#: The path of a prim, one of its variant sets and a variant.
Selection = tuple[Any, str, str]


def all_prims(opened: OpenStage, stage: Any) -> Iterator[Any]:
    """Those that are not drawn too."""
    budget = opened.viewing(stage)
    for prim in stage.Traverse(_EDITED):
        budget.spend(PART_BYTES, str(prim.GetPath()))
        yield prim


def combinations(opened: OpenStage, notes: list[Note]) -> list[Any]:
    """The stage as it is selected, then with one set switched, then with two, and so on.

    Sets of one name on separate prims are switched together, so that a thousand props with three
    levels of detail make three combinations.
    """
    stages: list[Any] = []
    start: tuple[frozenset[Axis], frozenset[Selection]] = frozenset(), frozenset()
    waiting, seen, found = deque([start]), set(), {}
    while waiting and len(stages) < MAX_COMBINATIONS:
        fixed, selections = waiting.popleft()
        stages.append(stage := _selecting(opened, selections))
        for error in composition_errors(stage):
            found[error] = f"a variant is not looked at whole: {error}"
        for axis, switches in _switches(opened, stage, found).items():
            for switch in () if axis in fixed else switches.values():
                if (chosen := selections.union(switch)) not in seen:
                    seen.add(chosen)
                    waiting.append((fixed | {axis}, chosen))
    if waiting:
        found[""] = f"only {MAX_COMBINATIONS} combinations of its variants are looked at"
    notes += [Note("variants", text) for text in found.values()]
    return stages


def _selecting(opened: OpenStage, selections: frozenset[Selection]) -> Any:
    if not selections:
        return opened.stage
    session = Sdf.Layer.CreateAnonymous()
    for path, name, variant in selections:
        Sdf.CreatePrimInLayer(session, path).variantSelections[name] = variant
    return Usd.Stage.Open(
        opened.stage.GetRootLayer(), session, opened.stage.GetPathResolverContext()
    )


def _switches(
    opened: OpenStage, stage: Any, found: dict[str, str]
) -> dict[Axis, dict[int, list[Selection]]]:
    """For each axis, the first variant that is not selected on each prim, the second, and so on."""
    switches: dict[Axis, dict[int, list[Selection]]] = defaultdict(lambda: defaultdict(list))
    owners = set()
    for prim in all_prims(opened, stage):
        sets, path = prim.GetVariantSets(), prim.GetPath()
        for name in sets.GetNames():
            selected = sets.GetVariantSelection(name)
            others = [v for v in sets.GetVariantSet(name).GetVariantNames() if v != selected]
            if others and prim.IsInstanceProxy():
                text = f"variants inside an instance, as of {path}, are not looked at"
                found.setdefault("instanced", text)
                continue
            axis = name, sum((above, name) in owners for above in path.GetPrefixes())
            owners.add((path, name))
            for number, variant in enumerate(others):
                switches[axis][number].append((path, name, variant))
    return switches
