"""Tries remedies on copies. One is offered only if it removes its finding and harms nothing.

Only the maps that a remedy touches are looked at again, with every mesh that reads them, in
every file of the group.
"""

from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nexttan._base._errors import InputError
from nexttan._base._progress import Progress
from nexttan.assets._check import _commands
from nexttan.assets._check._draft import Draft, UnsavableError
from nexttan.assets._check._examine import Examination, Measures, View, examine
from nexttan.assets._check._faults import Diagnosis, Fix, Remedy
from nexttan.assets._check._findings import CODES, SEVERITIES, CheckReport, Code, Finding, Severity
from nexttan.assets._check._repairs import turns
from nexttan.io._scene import image_key

#: A measure is worse if it grows by this factor and then by this much.
_FACTOR, _FAR_BETTER = 1.1, 1.5
_SLACK = Measures(misfit=0.05, seams=0.5, depth=0.05, inverted=0.02, miscoded=0)
_UNSEEN = 0.5  # degrees, on average
_HARMS = (
    "made the normals less like a surface's",
    "opened the seams",
    "pushed normals behind the surface",
    "inverted more of the surface",
    "left the map under an sRGB curve",
)
#: The findings that those measures stand for. One of them may come to light as another goes.
_MEASURED = frozenset(CODES[CODES.index("green-inverted") :])

_CANCELLING: tuple[Code, ...] = ("tangent-sign", "green-inverted")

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
    is_safe: bool
    """If not, it must be asked for."""


class _Result(NamedTuple):
    after: dict[int, Examination]
    subjects: frozenset[Hashable]
    objection: str
    """Why it must not be made. If it could not even be tried, `after` is empty."""


class Group:
    """Files that share images, as they now stand."""

    def __init__(self, drafts: Sequence[Draft], progress: Progress | None = None) -> None:
        self.drafts, self._results = drafts, dict[tuple[Step, ...], _Result]()
        self.before = [examine(draft, progress=progress) for draft in drafts]

    def diagnoses(self) -> Iterator[tuple[int, Diagnosis]]:
        return ((file, each) for file, found in enumerate(self.before) for each in found.diagnoses)

    def report(self, file: int) -> CheckReport:
        """Each finding has the command of a remedy that passed, or else its advice."""
        draft, found = self.drafts[file], self.before[file]
        # A seam that a rebase closes names the wrong frame itself.
        seams = (d for d in found.diagnoses if d.finding.code == "seam" and is_unasked(d))
        named = {each.remedies for each in seams if self.offer(file, each)}
        kept = (
            each
            for each in found.diagnoses
            if each.finding.code != "frame-mismatch" or each.remedies not in named
        )
        findings = (self._finished(file, each) for each in kept)
        return CheckReport(draft.request.path, tuple(findings), tuple(found.maps))

    def offer(self, file: int, diagnosis: Diagnosis) -> Offer | None:
        offers = (self._passing(file, diagnosis, *each) for each in self._attempts(file, diagnosis))
        return next(filter(None, offers), None)

    def _attempts(
        self, file: int, diagnosis: Diagnosis
    ) -> Iterator[tuple[tuple[Step, ...], set[Code]]]:
        """Each remedy alone, then with the opposite fault's, and then with all of its maps'."""
        code = diagnosis.finding.code
        for remedy in diagnosis.remedies:
            yield _steps([(file, remedy)]), {code}
        for among, choices in ((_CANCELLING, 3), (CODES, 1)):
            for remedy in diagnosis.remedies if code in among else ():
                partners = self._partners(file, diagnosis, remedy, among)
                codes = {code, *(each.finding.code for _, each in partners)}
                for k in range(choices):
                    theirs = ((at, each.remedies[: k + 1][-1]) for at, each in partners)
                    yield _steps([(file, remedy), *theirs]), codes

    def _advice(self, file: int, diagnosis: Diagnosis) -> str:
        """With the reason why no remedy passed. One that the owner can lift comes first, and
        then that of the fullest attempt."""
        tried = [steps for steps, _ in self._attempts(file, diagnosis)]
        tried.sort(key=lambda steps: (bool(self._results[steps].after), -len(steps)))
        reasons = (self._results[steps].objection for steps in tried)
        advice, reason = diagnosis.finding.fix, next(filter(None, reasons), "")
        is_command = advice.startswith("nexttan ")
        return f"{advice} (not mended here: {reason})" if reason and not is_command else advice

    def _finished(self, file: int, diagnosis: Diagnosis) -> Finding:
        finding, draft = diagnosis.finding, self.drafts[file]
        if not (offer := self.offer(file, diagnosis)):
            return replace(finding, fix=self._advice(file, diagnosis))
        (_, first), *others = offer.steps
        needs = sorted(offer.needs, key=CODES.index)
        command = (not others and first.command(draft)) or _commands.fix(draft.request, needs)
        return replace(finding, fix=command, fixable=is_unasked(diagnosis) and offer.is_safe)

    def _partners(
        self, file: int, own: Diagnosis, remedy: Remedy, among: Collection[Code]
    ) -> list[tuple[int, Diagnosis]]:
        """The other faults of the same maps, `among` those, if they leave one fix for each map."""
        subjects, partners = self._touched(_steps([(file, remedy)])), []
        taken = {_key(fix): fix for fix in remedy}
        for at, each in self.diagnoses():
            code, is_offered = each.finding.code, each.remedies and is_unasked(each)
            if each is own or not is_offered or code == "seam" or code not in among:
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
        if result.objection or not result.after or _remains(diagnosis, result.after[file]):
            return None
        removed = tuple(
            (at, each.finding)
            for at, each in self.diagnoses()
            if at in result.after and each.subjects and not _remains(each, result.after[at])
            if all(s in result.subjects or (at, s) in result.subjects for s in each.subjects)
        )
        degrees = self._turn(result)
        # Faults that cancel shade well as they are, so compressing their map again only does harm.
        cancel = codes.issuperset(_CANCELLING) and degrees and degrees[0] <= _UNSEEN
        is_safe = not (cancel and self._adds_loss(steps))
        return Offer(steps, frozenset(codes), result.subjects, removed, degrees, is_safe)

    def _adds_loss(self, steps: Iterable[Step]) -> bool:
        maps = ((self.drafts[file], fix.image) for file, fix in steps if fix.image)
        return any(image_key(each) not in draft.maps and draft.loses(each) for draft, each in maps)

    def _tried(self, steps: tuple[Step, ...]) -> _Result:
        maps, subjects, after = dict(self.drafts[0].maps), self._touched(steps), {}
        copies = [draft.copy(maps) for draft in self.drafts]
        try:
            apply(steps, copies)
            for file in {file for file, fix in steps if fix.numbers}:
                if obstacle := copies[file].obstacle():
                    raise UnsavableError(obstacle)
            for file, (draft, found) in enumerate(zip(copies, self.before, strict=True)):
                numbers = {s[1] for s in subjects if isinstance(s, tuple) and s[0] == file}
                if numbers or subjects & found.users.keys():
                    after[file] = examine(draft, numbers, earlier=found.joined)
        except InputError as error:
            return _Result({}, subjects, str(error) * isinstance(error, UnsavableError))
        harms = (h for f, a in after.items() for h in _harms(self.before[f], a, subjects))
        return _Result(after, subjects, next(harms, ""))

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


def _harms(before: Examination, after: Examination, subjects: frozenset[Hashable]) -> Iterator[str]:
    for view, measures in after.measures.items():
        if view[0] in subjects and view in before.measures:
            yield from (f"in a trial, that {h}" for h in _grown(before.measures[view], measures))
    for view, area in after.unproven.items():
        if area < before.unproven.get(view, 0) and not _is_borne_out(view, before, after):
            yield "the map's green cannot be told, and may cancel the wrong signs"
    yield from (f"in a trial, that caused {code}" for code in _new_codes(before, after))


def _is_borne_out(view: View, before: Examination, after: Examination) -> bool:
    """New signs under a map whose green cannot be told, and may have cancelled the old ones.

    They must leave the shading as it is, or plainly better it.
    """
    if view not in before.measures or not before.measures[view].is_usable:
        return False
    old, new = before.shading[view], after.shading[view]
    is_same = old.shape == new.shape and not np.sum(turns(old, new)) > _UNSEEN * len(old)
    gains = _grown(after.measures[view]._replace(inverted=None), before.measures[view])
    return is_same or any(gains)


def _grown(old: Measures, new: Measures) -> Iterator[str]:
    """What has got worse, in words."""
    if old.is_usable > new.is_usable:
        yield "left no normal map"
    if old.misfit and new.misfit and _FAR_BETTER * new.misfit < old.misfit:
        new = new._replace(seams=None)  # the right reading of a thin bevel jumps the more
    for was, now, slack, harm in zip(old, new, _SLACK, _HARMS, strict=True):
        if was is not None and now is not None and now > _FACTOR * was + (slack or 0):
            yield harm


def _new_codes(before: Examination, after: Examination) -> list[Code]:
    """Of errors and warnings, where there was none or a milder one."""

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
    return sorted({code for code, subject, _ in new if subject not in unread} - _MEASURED)
