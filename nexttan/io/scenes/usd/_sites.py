"""Where a value comes from, and where in the root layer a new one holds just as widely."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pxr import Sdf

from nexttan.io.scenes.usd._stage import START

#: A layer's identifier, and the path of a spec in it.
Origin = tuple[str, Any]


class Choice(NamedTuple):
    """A variant set, on the prim that is `level` steps above the one in question."""

    level: int
    name: str


class Site(NamedTuple):
    """A prim's path in the root layer. `offset` takes its times to the stage's."""

    path: Any
    offset: Any


class PrimAddress(NamedTuple):
    """It outlasts the prim itself, which an edit makes invalid."""

    stage: Any
    path: Any

    @property
    def prim(self) -> Any:
        return self.stage.GetPrimAtPath(self.path)


def origin_of(attribute: Any) -> Origin | None:
    """The spec that gives an attribute its value. It is the same in all stages and instances."""
    for spec in attribute.GetPropertyStack(START) if attribute else ():
        if spec.HasDefaultValue() or spec.HasInfo("timeSamples"):
            return spec.layer.identifier, spec.path
    return None


def choices_behind(prim: Any, attributes: Iterable[Any]) -> list[Choice]:
    """The variant sets that decide the values of a prim's attributes, or of those it inherits."""
    found = []
    for attribute in attributes:
        above = prim.GetPath().pathElementCount - attribute.GetPrimPath().pathElementCount
        node, own = attribute.GetResolveInfo(START).GetNode(), list[Choice]()
        while node:
            own = _choices_in(node.path, above) + own
            node = node.parent
        found += own
    return list(dict.fromkeys(found))


def find_site(prim: Any, attributes: Sequence[Any], choices: Iterable[Choice]) -> Site | str:
    """Where a value belongs that suits `attributes` under these choices, or why nowhere.

    That is beside the strongest of the attributes, which may be in a variant or in the prim that
    instances refer to. If another layer holds that, or it holds for other variants too, it is an
    `over` inside the variants that are selected.
    """
    spec, offset, beside = _strongest(prim, attributes)
    selected = {choice: name for choice in choices if (name := _selection(prim, choice))}
    is_enough = prim.IsInstanceProxy() or selected.keys() <= set(choices_behind(prim, beside))
    if spec.layer == prim.GetStage().GetRootLayer() and is_enough:
        return Site(spec.path, offset)
    if prim.IsInstanceProxy():
        return f"it is instanced from {Path(spec.layer.identifier).name}"
    return Site(_inside_variants(prim.GetPath(), selected), Sdf.LayerOffset())


def _strongest(prim: Any, attributes: Sequence[Any]) -> tuple[Any, Any, list[Any]]:
    """The first of a prim's specs that holds some of their values, its time offset, and those."""
    origins = [(origin_of(each), each) for each in attributes]
    stack = prim.GetPrimStackWithLayerOffsets()
    for spec, offset in stack:
        place = spec.layer.identifier, spec.path
        if held := [each for at, each in origins if at and (at[0], at[1].GetParentPath()) == place]:
            return spec, offset, held
    return stack[0][0], stack[0][1], []


def _choices_in(path: Any, level: int) -> list[Choice]:
    """Outermost first."""
    found: list[Choice] = []
    for step in path.GetAncestorsRange():
        if step.IsPrimVariantSelectionPath():
            found.insert(0, Choice(level, step.GetVariantSelection()[0]))
        else:
            level += 1
    return found


def _selection(prim: Any, choice: Choice) -> str:
    paths = prim.GetPath().GetPrefixes()[::-1]
    if not 0 <= choice.level < len(paths):  # it is above what a reference brings in
        return ""
    sets = prim.GetStage().GetPrimAtPath(paths[choice.level]).GetVariantSets()
    return str(sets.GetVariantSelection(choice.name))


def _inside_variants(path: Any, selected: dict[Choice, str]) -> Any:
    inside, steps = Sdf.Path.absoluteRootPath, path.GetPrefixes()
    for depth, step in enumerate(steps, 1):
        inside = inside.AppendChild(step.name)
        for choice, variant in selected.items():
            if choice.level == len(steps) - depth:
                inside = inside.AppendVariantSelection(choice.name, variant)
    return inside
