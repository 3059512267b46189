"""``from_target="auto"``: the frame that an asset's maps were made in, told from the maps."""

from dataclasses import replace

from nexttan._base._checks import Floats
from nexttan._base._errors import InputError
from nexttan._base._notes import Note
from nexttan._frames._evidence import Evidence
from nexttan._frames._inference import FrameInference, infer, overview_size
from nexttan._frames._map_points import MapUse
from nexttan._frames._readings import Reading
from nexttan._maps._resizing import resize
from nexttan.assets._drawing import by_image
from nexttan.assets._rebase._coding import Rebaser
from nexttan.assets._rebase._plan import Job
from nexttan.io._scene import image_key
from nexttan.io.images.oiio import full_scale


def with_inferred_frame(rebaser: Rebaser, jobs: list[Job]) -> tuple[Rebaser, list[Note]]:
    """The rebaser with the one frame that all maps bear out. Its own is the one to beat."""
    if rebaser.change.before.space == "object":
        raise InputError("an object-space map has no basis to infer; leave out --from auto")
    jobs = [job for job in jobs if not (job.skipped or job.is_anisotropy)]
    found = {job: _inferred(rebaser, job) for job in jobs}
    others = [each for each in found.values() if each.verdict == "other"]
    if not others:
        return rebaser, [_note(job, each) for job, each in found.items()]
    best = max(others, key=lambda each: each.degrees).best
    before = best.frame
    if before.basis == rebaser.change.before.basis:  # so that its engine's rules stay
        before = replace(before, target=rebaser.change.before.target)
    is_flipped = any(each.best.axes != each.stated.axes for each in others)
    rebaser = rebaser._replace(
        change=replace(rebaser.change, before=before),
        from_green=best.green if is_flipped else rebaser.from_green,
    )
    for job in jobs:
        if found[job].best != best and _inferred(rebaser, job).verdict == "other":
            raise InputError(
                f"its maps were made in different frames, and {job.slot.texture.name} not for "
                f"{_described(best)}; rebase one material at a time (--material)"
            )
    return rebaser, [_note(job, each) for job, each in found.items()]


def _inferred(rebaser: Rebaser, job: Job) -> FrameInference:
    stated = Reading.of(rebaser.change.before, rebaser.green_of(job.slot.green))
    name = job.slot.texture.name
    found = infer(Evidence(_overview(rebaser, job), _uses(job), stated))
    if found.verdict == "none-fits":
        raise InputError(
            f"{name}: fits no frame that nexttan knows; name one with from_target "
            "(--from), or look at it with `nexttan check`"
        )
    if found.best.green is None:
        raise InputError(
            f"{name}: its red and green hold {found.best.axes}, and not x,y; "
            "mend that first with `nexttan fix`"
        )
    return found


def _overview(rebaser: Rebaser, job: Job) -> Floats:
    stored = rebaser.stored(job)
    reduced = resize(stored.texels, overview_size(stored.texels.shape))
    return stored._replace(texels=reduced / full_scale(stored.texels.dtype)).normals("up")


def _uses(job: Job) -> list[MapUse]:
    return [
        MapUse(faces, texture.uv_transform, slot.strength, use.matrix, texture.wrap)
        for _, use, slot in job.users
        for faces, texture in by_image(use.geometry, slot.texture, job.tile)
        if job.is_given or image_key(texture) == image_key(job.slot.texture)
    ]


def _described(reading: Reading) -> str:
    quads = "" if reading.quads == "mikktspace" else f", {reading.quads} quads"
    basis, tangents = f"the {reading.basis} basis", f"{reading.tangents} tangents"
    return f"{basis}, {tangents}{quads} and green {reading.green}"


def _note(job: Job, found: FrameInference) -> Note:
    name, frame = job.slot.texture.name, _described(found.best)
    if found.verdict == "undecided":
        return Note("frame-undecided", f"the frame of {name} cannot be told: {found.reason}")
    guess = "; inverted red would look the same" * found.is_guess
    return Note("frame-inferred", f"{name} fits {frame}{guess}")
