"""Tries remedies on copies. One is offered only if it removes its finding and harms nothing.

Only the maps that a remedy touches are looked at again, with every mesh that reads them, in
every file of the group.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nexttan._base._errors import InputError
from nexttan._base._progress import Progress
from nexttan.assets._check import _commands
from nexttan.assets._check._draft import Draft
from nexttan.assets._check._examine import Examination, Measures, View, examine
from nexttan.assets._check._faults import Diagnosis, Fix, Remedy
from nexttan.assets._check._findings import CODES, SEVERITIES, CheckReport, Code, Finding, Severity
from nexttan.assets._check._repairs import turns
from nexttan.io._scene import image_key

#: A measure is worse if it grows by this factor and then by this much.
_FACTOR = 1.1
_SLACK = Measures(misfit=0.05, seams=0.5, depth=0.05, inverted=0.02, miscoded=0)
_UNSEEN = 0.5  # degrees, on average
#: The findings that those measures stand for. One of them may come to light as another goes.
_MEASURED = frozenset(CODES[CODES.index("green-inverted") :])

#: A fix, and the place in its group of the file that asked for it.
Step = tuple[int, Fix]


class Offer(NamedTuple):
    """A remedy that has passed. It may include those of other findings, which cancel this one."""

    steps: tuple[Step, ...]
    needs: frozenset[Code]
    """The codes of the findings whose remedies it is made of."""
    subjects: frozenset[Hashable]
    """The images, and the pairs of a file and an instance, that it touches."""
    removed: tuple[tuple[int, Finding], ...]
    degrees: tuple[float, float] | None
    """How far it turns the shading normal: on average, and at most."""


class _Result(NamedTuple):
    after: dict[int, Examination]
    subjects: frozenset[Hashable]
    is_harmless: bool


class Group:
    """Files that share images, as they now stand."""

    def __init__(self, drafts: Sequence[Draft], progress: Progress | None = None) -> None:
        self.drafts, self._results = drafts, dict[tuple[Step, ...], _Result | None]()
        self.before = [examine(draft, progress=progress) for draft in drafts]

    def diagnoses(self) -> Iterator[tuple[int, Diagnosis]]:
        return ((file, each) for file, found in enumerate(self.before) for each in found.diagnoses)

    def report(self, file: int) -> CheckReport:
        """Each finding has the command of a remedy that passed, or else its advice."""
        draft, found = self.drafts[file], self.before[file]
        findings = (self._finished(file, each) for each in found.diagnoses)
        return CheckReport(draft.request.path, tuple(findings), tuple(found.maps))

    def offer(self, file: int, diagnosis: Diagnosis) -> Offer | None:
        code = diagnosis.finding.code
        for remedy in diagnosis.remedies:
            if offer := self._passing(file, diagnosis, _steps([(file, remedy)]), {code}):
                return offer
        for remedy in diagnosis.remedies:
            partners = self._partners(file, diagnosis, remedy)
            steps = _steps([(file, remedy), *((at, each.remedies[0]) for at, each in partners)])
            codes = {code, *(each.finding.code for _, each in partners)}
            if offer := self._passing(file, diagnosis, steps, codes):
                return offer
        return None

    def _finished(self, file: int, diagnosis: Diagnosis) -> Finding:
        finding, draft = diagnosis.finding, self.drafts[file]
        if not (offer := self.offer(file, diagnosis)):
            return finding
        (_, first), *others = offer.steps
        needs = sorted(offer.needs, key=CODES.index)
        command = (not others and first.command(draft)) or _commands.fix(draft.request, needs)
        return replace(finding, fix=command, fixable=is_unasked(diagnosis))

    def _partners(self, file: int, own: Diagnosis, remedy: Remedy) -> list[tuple[int, Diagnosis]]:
        """The other faults of the same maps, if they leave one fix for each map."""
        subjects, partners = self._touched(_steps([(file, remedy)])), []
        taken = {_key(fix): fix for fix in remedy}
        for at, each in self.diagnoses():
            if (
                each is own
                or not (each.remedies and is_unasked(each))
                or each.finding.code == "seam"
            ):
                continue
            steps = _steps([(at, each.remedies[0])])
            if self._touched(steps) & subjects and all(
                taken.setdefault(_key(fix), fix) == fix for _, fix in steps if fix.image
            ):
                partners.append((at, each))
                subjects |= self._touched(steps)
        return partners

    def _touched(self, steps: Iterable[Step]) -> frozenset[Hashable]:
        images: set[Hashable] = {_key(fix) for _, fix in steps if fix.image}
        parts = {(file, number) for file, fix in steps for number in fix.numbers}
        for file, found in enumerate(self.before):
            numbers = {number for at, number in parts if at == file}
            images |= {image for image, users in found.users.items() if users & numbers}
        for file, found in enumerate(self.before):
            parts |= {(file, n) for image in images for n in found.users.get(image, ())}
        return frozenset(images | parts)

    def _passing(
        self, file: int, diagnosis: Diagnosis, steps: tuple[Step, ...], codes: set[Code]
    ) -> Offer | None:
        if steps not in self._results:
            self._results[steps] = self._tried(steps)
        result = self._results[steps]
        if not (result and result.is_harmless) or _remains(diagnosis, result.after[file]):
            return None
        removed = tuple(
            (at, each.finding)
            for at, each in self.diagnoses()
            if at in result.after and each.subjects and not _remains(each, result.after[at])
            if all(s in result.subjects or (at, s) in result.subjects for s in each.subjects)
        )
        return Offer(steps, frozenset(codes), result.subjects, removed, self._turn(result))

    def _tried(self, steps: tuple[Step, ...]) -> _Result | None:
        maps, subjects, after = dict(self.drafts[0].maps), self._touched(steps), {}
        copies = [draft.copy(maps) for draft in self.drafts]
        try:
            apply(steps, copies)
            if any(
                copies[file].obstacle() for file in {file for file, fix in steps if fix.numbers}
            ):
                return None
            for file, (draft, found) in enumerate(zip(copies, self.before, strict=True)):
                numbers = {s[1] for s in subjects if isinstance(s, tuple) and s[0] == file}
                if numbers or subjects & found.users.keys():
                    after[file] = examine(draft, numbers, earlier=found.joined)
        except InputError:
            return None
        is_harmless = not any(_is_worse(self.before[f], a, subjects) for f, a in after.items())
        return _Result(after, subjects, is_harmless)

    def _turn(self, result: _Result) -> tuple[float, float] | None:
        pairs = [
            (old, new)
            for file, after in result.after.items()
            for view, new in after.shading.items()
            if (old := self.before[file].shading.get(view)) is not None and old.shape == new.shape
            if view[0] in result.subjects and len(new)
        ]
        if not pairs:
            return None
        degrees = np.nan_to_num(np.concatenate([turns(*pair) for pair in pairs]))
        return round(float(degrees.mean()), 1), round(float(degrees.max()), 1)


def apply(steps: Iterable[Step], drafts: Sequence[Draft]) -> None:
    for file, fix in steps:
        fix.apply(drafts[file])
        drafts[file].is_edited |= bool(fix.numbers)


def is_unasked(diagnosis: Diagnosis) -> bool:
    """Whether it is mended without being asked for by its code."""
    return diagnosis.is_safe and diagnosis.finding.severity != "info"


def _key(fix: Fix) -> Hashable:
    return fix.image and image_key(fix.image)


def _steps(remedies: Iterable[tuple[int, Remedy]]) -> tuple[Step, ...]:
    """Each fix once. Maps go first, since their fixes are for the meshes as they were."""
    once: dict[Hashable, Step] = {}
    for file, remedy in remedies:
        for fix in remedy:
            once.setdefault(fix if fix.image else (file, fix), (file, fix))
    return tuple(sorted(once.values(), key=lambda step: not step[1].image))


def _remains(diagnosis: Diagnosis, after: Examination) -> bool:
    """A few open edges or folded triangles may be left, where nobody sees them."""
    finding = diagnosis.finding
    return any(
        each.finding.code == finding.code and each.subjects & diagnosis.subjects
        for each in after.diagnoses
        if each.finding.severity != "info" or finding.severity == "info"
    )


def _is_worse(before: Examination, after: Examination, subjects: frozenset[Hashable]) -> bool:
    views = (view for view in after.measures if view[0] in subjects and view in before.measures)
    has_grown = any(_has_grown(before.measures[view], after.measures[view]) for view in views)
    blind = (view for view, area in after.unproven.items() if area < before.unproven.get(view, 0))
    is_blind = any(not _is_borne_out(view, before, after) for view in blind)
    return has_grown or is_blind or _has_new_finding(before, after)


def _is_borne_out(view: View, before: Examination, after: Examination) -> bool:
    """New signs under a map whose green cannot be told, and may have cancelled the old ones.

    They must leave the shading as it is, or plainly better it.
    """
    if view not in before.measures or not before.measures[view].is_usable:
        return False
    old, new = before.shading[view], after.shading[view]
    is_same = old.shape == new.shape and not np.sum(turns(old, new)) > _UNSEEN * len(old)
    return is_same or _has_grown(
        after.measures[view]._replace(inverted=None), before.measures[view]
    )


def _has_grown(old: Measures, new: Measures) -> bool:
    return old.is_usable > new.is_usable or any(
        now > _FACTOR * was + (slack or 0)
        for was, now, slack in zip(old, new, _SLACK, strict=True)
        if was is not None and now is not None
    )


def _has_new_finding(before: Examination, after: Examination) -> bool:
    """An error or a warning, where there was none or a milder one."""

    def levels(found: Examination) -> set[tuple[Code, Hashable, Severity]]:
        return {
            (each.finding.code, subject, severity)
            for each in found.diagnoses
            for subject in each.subjects
            for severity in SEVERITIES[SEVERITIES.index(each.finding.severity) : -1]
        }

    # What was wrong with a map that could not be read shows only once it can be.
    unread = {view[0] for view, measures in before.measures.items() if not measures.is_usable}
    unread |= {number for image in unread for number in before.users[image]}
    new = levels(after) - levels(before)
    return any(code not in _MEASURED and subject not in unread for code, subject, _ in new)
