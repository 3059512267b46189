"""Applies what has passed its trial, and checks again, until nothing more is offered."""

from collections.abc import Collection, Hashable, Sequence

from nexttan._base._progress import Progress, part_of
from nexttan.assets._check._draft import Draft
from nexttan.assets._check._faults import Diagnosis
from nexttan.assets._check._trial import Group, Offer, apply, is_unasked
from nexttan.assets._fix._report import AppliedFix

#: One fault can hide another, but no chain is this long.
_MOST_ROUNDS = 12


def mend(
    drafts: Sequence[Draft], only: Collection[str], progress: Progress | None
) -> tuple[list[list[AppliedFix]], Group]:
    """What was done to each, and all of them as they then are. `only` is the codes, if not all."""
    done: list[list[AppliedFix]] = [[] for _ in drafts]
    made: set[Hashable] = set()
    for round in range(_MOST_ROUNDS + 1):
        group = Group(drafts, part_of(progress, round, round + 2))
        offers = [offer for offer in _offers(group, only) if offer.steps not in made]
        if not offers or round == _MOST_ROUNDS:
            break
        for offer in offers:
            apply(offer.steps, drafts)
            made.add(offer.steps)
            action = ", and ".join(dict.fromkeys(fix.action() for _, fix in offer.steps))
            for file in dict.fromkeys(file for file, _ in offer.removed):
                findings = tuple(finding for at, finding in offer.removed if at == file)
                done[file].append(AppliedFix(action, findings, *(offer.degrees or ())))
    return done, group


def _offers(group: Group, only: Collection[str]) -> list[Offer]:
    """Those that do not touch each other, since each was tried without the rest."""

    def is_wanted(diagnosis: Diagnosis) -> bool:
        return diagnosis.finding.code in only if only else is_unasked(diagnosis)

    def is_allowed(offer: Offer) -> bool:
        return offer.needs <= set(only) if only else offer.is_safe

    offers, taken = [], set[Hashable]()
    for file, diagnosis in group.diagnoses():
        if not is_wanted(diagnosis) or any(
            s in taken or (file, s) in taken for s in diagnosis.subjects
        ):
            continue
        offer = group.offer(file, diagnosis)
        if offer and is_allowed(offer) and taken.isdisjoint(offer.subjects):
            offers.append(offer)
            taken |= offer.subjects
    return offers
