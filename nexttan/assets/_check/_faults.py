"""A fault in one part, and the finding that the like faults of all parts make together."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from nexttan._base._wording import counted
from nexttan.assets._check._checked_use import CheckedUse
from nexttan.assets._check._draft import Draft
from nexttan.assets._check._findings import SEVERITIES, Code, Finding, Severity
from nexttan.io._scene import Texture


class Fix(Protocol):
    """An edit. Equal ones are made once, however many findings ask for them."""

    def __hash__(self) -> int: ...

    @property
    def image(self) -> Texture | None:
        """The map that it changes, if it is about one."""

    @property
    def numbers(self) -> frozenset[int]:
        """The instances that it changes, if it is about their meshes or materials."""

    def apply(self, draft: Draft) -> None:
        """Raises `InputError` if it cannot be made."""

    def command(self, draft: Draft) -> str | None:
        """The command line that does just this, if there is one other than `nexttan fix`."""

    def action(self) -> str:
        """What it did, such as "inverted green"."""


#: Fixes that are made together, in this order.
Remedy = tuple[Fix, ...]


class Diagnosis(NamedTuple):
    """A finding, whose `fix` is as yet only advice, and the remedies to try, the mildest first."""

    finding: Finding
    remedies: tuple[Remedy, ...] = ()
    subjects: frozenset[Hashable] = frozenset()
    """The numbers of its instances, or the key of its image."""
    is_safe: bool = True
    """False if its remedies change a look that may be meant, so that they must be asked for."""


class Fault(NamedTuple):
    """A finding in one part. `text` follows the count, and {degrees} in it is the worst part's."""

    code: Code
    severity: Severity
    text: str
    advice: str
    part: CheckedUse
    amount: int
    degrees: float | None = None
    point: NDArray[np.floating] | None = None
    """In the part's own space."""
    noun: str = "triangle"
    remedies: tuple[Remedy, ...] = ()
    is_safe: bool = True


def like_faults(faults: Iterable[Fault]) -> list[list[Fault]]:
    """Those that differ only in their parts, the worst first. A mesh counts once in each."""
    kinds: dict[Hashable, dict[Hashable, Fault]] = {}
    for fault in faults:
        kind = kinds.setdefault((fault.code, fault.text, fault.advice, fault.remedies), {})
        kind.setdefault(
            fault.part.number if fault.noun == "part" else fault.part.use.geometry, fault
        )
    return [
        sorted(
            kind.values(),
            key=lambda f: (SEVERITIES.index(f.severity), -(f.degrees or 0), -f.amount),
        )
        for kind in kinds.values()
    ]


def summed(faults: list[Fault]) -> Diagnosis:
    """One of `like_faults`, as severe as its worst."""
    worst, count = faults[0], sum(fault.amount for fault in faults)
    degrees = None if worst.degrees is None else round(worst.degrees, 1)
    text = worst.text.replace("{degrees}", f"{degrees} degrees")
    finding = Finding(
        worst.code,
        worst.severity,
        f"{counted(count, worst.noun)} {text}",
        worst.advice,
        tuple(dict.fromkeys(fault.part.use.name for fault in faults)),
        count,
        degrees,
        None if worst.point is None else worst.part.in_world(worst.point),
    )
    numbers = frozenset(fault.part.number for fault in faults)
    return Diagnosis(finding, worst.remedies, numbers, all(fault.is_safe for fault in faults))
