"""Finds what makes a normal map shade wrongly, in a mesh, an asset or a lone image."""

import dataclasses
import itertools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import get_args

from nexttan._base._checks import choice
from nexttan._base._errors import FileError
from nexttan._base._limits import MAX_BYTES
from nexttan._base._progress import Progress
from nexttan._frames._engines import find_target
from nexttan._frames._surface import TangentSource
from nexttan._geometry._mesh_arrays import QuadRule
from nexttan._maps._conventions import Green, is_green_down
from nexttan._maps._raster import checked_tile
from nexttan.assets._check._findings import CODES, SEVERITIES, CheckedMap, CheckReport, Finding
from nexttan.assets._check._fixes import Subject
from nexttan.assets._check._images import CheckedImage, check_image
from nexttan.assets._check._mesh_faults import mesh_faults, transform_faults
from nexttan.assets._check._pieces import CheckedPart, Fault, summed
from nexttan.assets._check._seam_faults import seam_faults
from nexttan.assets._check._shading_faults import Shaded, shading_faults
from nexttan.assets._framing import Framing, in_tile, scales_unevenly
from nexttan.io._files import PathLike, blaming
from nexttan.io._formats import SCENE_FORMATS, for_input
from nexttan.io._limits import ReadLimits
from nexttan.io._meshes import read_scene
from nexttan.io._scene import Material, Part, Texture, image_key, stored_green
from nexttan.io.images._normal_maps import MAP_SUFFIXES

#: Every suffix that is checked.
IS_IMAGE = dict.fromkeys(SCENE_FORMATS, False) | dict.fromkeys(
    (*MAP_SUFFIXES, ".bmp", ".webp", ".ktx2"), True
)

_CANCELLING = (
    "; a wrong tangent sign and an inverted green cancel on screen wherever the shipped tangents "
    "are used, so fix both or neither"
)


def check_asset(
    source: PathLike,
    *,
    normal_map: PathLike | None = None,
    target: str = "blender",
    tangents: TangentSource = "shipped",
    quads: QuadRule = "mikktspace",
    tile: int | None = None,
    green: Green | None = None,
    ignore: Iterable[str] = (),
    allow_outside: bool = False,
    max_bytes: int = MAX_BYTES,
    progress: Progress | None = None,
) -> CheckReport:
    """Look for faults of tangent space in a mesh file and its normal maps, or in one image.

    Parameters
    ----------
    normal_map : path, optional
        An image to check on every part, in place of those that the materials name.
    target : str
        The engine or shading basis in which seams are looked for.
    tangents : {"shipped", "mikktspace", "average"}
        "mikktspace" is for an engine that drops the file's tangents and computes them again.
    quads : {"mikktspace", "fixed", "shortest"}
        How the engine cuts quads; see `triangulate`.
    tile : int, optional
        Only the faces in this UDIM tile. Without it, UVs wrap.
    green : {"up", "down"}, optional
        The direction that maps should have. The default is what each material says, as in glTF
        and USD, or else the target's.
    ignore : iterable of str
        The codes to leave out.
    allow_outside, max_bytes
        As in `read_scene`.

    Returns
    -------
    CheckReport
        `.findings` each have a `.code`, `.severity`, `.message` and `.fix`. `.passed` is True if
        none is an error or a warning.

    Examples
    --------
    >>> heights = np.random.default_rng(0).random((64, 64))
    >>> nt.write_normal_map("grit.png", nt.from_height(heights), green="down")
    >>> [(finding.code, finding.fix) for finding in nt.assets.check_asset("grit.png").findings]
    [('green-inverted', 'nexttan map convert grit.png --in-place --from-green down --to-green up')]
    >>> nt.assets.check_asset("grit.png", target="unreal").passed
    True
    """
    ignored = [ignore] if isinstance(ignore, str) else list(ignore)
    for code in ignored:
        choice("ignore", code, CODES)
    choice("tangents", tangents, get_args(TangentSource))
    choice("quads", quads, get_args(QuadRule))
    tile = None if tile is None else checked_tile(tile)
    is_image = for_input(source, IS_IMAGE)
    if is_image and normal_map is not None:
        raise FileError(f"{source}: is an image, but normal_map (--map) needs a mesh to lie on")
    given = None if normal_map is None else Path(normal_map)
    usual_green = find_target(target).green
    expected = usual_green if green is None else green
    is_green_down(expected)
    max_bytes = ReadLimits(max_bytes).max_bytes
    subject = Subject(
        Path(source), given, target, tangents, quads, tile, expected, allow_outside, max_bytes
    )

    if is_image:
        image = check_image(subject, Texture(subject.path.name, subject.path), [], max_bytes)
        findings, maps = image.findings, [image.summary] if image.summary else []
    else:
        parts = read_scene(source, max_bytes=max_bytes, allow_outside=allow_outside)
        if given:
            material = Material("", normal_texture=Texture(given.name, given))
            parts = [dataclasses.replace(part, material=material) for part in parts]
        with blaming(source):
            findings, maps = _check_parts(subject, in_tile(parts, tile), green, progress)
    kept = [finding for finding in findings if finding.code not in ignored]
    kept.sort(key=lambda f: (SEVERITIES.index(f.severity), CODES.index(f.code)))
    return CheckReport(subject.path, tuple(kept), tuple(maps))


def _check_parts(
    subject: Subject, parts: list[Part], green: Green | None, progress: Progress | None
) -> tuple[list[Finding], list[CheckedMap]]:
    if not any(part.mesh.face_count for part in parts):
        message, fix = "has no faces to check", "export the meshes, and make them visible"
        return [Finding("not-checked", "info", message, fix, (str(subject.path),), 1)], []
    distinct: dict[object, Part] = {}
    for part in parts:
        distinct.setdefault((part.mesh, part.material), part)
    framing = Framing(parts, subject.target, subject.quads)
    drawn = [part for part in distinct.values() if part.mesh.face_count]
    subjects = [subject] * len(drawn) if green else _as_stated(subject, drawn)
    pieces = [CheckedPart(own, part, framing) for own, part in zip(subjects, drawn, strict=True)]
    users = _grouped((p for p in pieces if p.texture and p.has_uvs), _image_of)
    done, total = itertools.count(1), len(users) + len(pieces)

    def advance() -> None:
        if progress is not None:
            progress(next(done), total)

    images, room = {}, subject.max_bytes  # seams between maps need them all at once
    for key, sharing in users.items():
        textures = [(p.texture, p.surface) for p in sharing if p.texture]
        image = images[key] = check_image(sharing[0].subject, textures[0][0], textures, room)
        room -= image.loaded.stored.texels.nbytes if image.loaded else 0
        advance()

    faults = [fault for part in parts for fault in transform_faults(part)]
    for group in _grouped(pieces, lambda piece: piece.part.matrix.tobytes()).values():
        shaded = [_shaded(piece, images.get(_image_of(piece))) for piece in group]
        whole_area = sum(piece.areas.sum() for piece in group)
        for each in shaded:
            faults += mesh_faults(each.piece, whole_area)
            advance()
        faults += _faults_of_shading(shaded)

    findings = summed(faults)
    for key, image in images.items():
        findings = _joined(findings, image.findings, {piece.part.name for piece in users[key]})
    summaries = (image.summary for image in images.values() if image.summary)
    return list(dict.fromkeys(findings)), list(summaries)


def _faults_of_shading(group: list[Shaded]) -> list[Fault]:
    """Engines differ on whether a map is applied before an uneven scale or after it, so a fault
    must show both ways."""

    def found(shaded: list[Shaded]) -> list[Fault]:
        faults = [fault for each in shaded for fault in shading_faults(each)]
        mapped = [each for each in shaded if each.loaded]
        return [*faults, *seam_faults(mapped)] if mapped else faults

    faults = found(group)
    if faults and scales_unevenly(group[0].piece.part.matrix):
        placed = found([each._replace(piece=each.piece.placed()) for each in group])
        codes = {fault.code for fault in placed}
        return [fault for fault in faults if fault.code in codes]
    return faults


def _as_stated(subject: Subject, parts: list[Part]) -> list[Subject]:
    """With each part's own green. If they differ, a fix must be for one material at a time."""
    mapped = {part.material for part in parts if part.material and part.material.normal_texture}
    are_mixed = len({stored_green(material, subject.green) for material in mapped}) > 1
    return [
        dataclasses.replace(
            subject,
            green=stored_green(part.material, subject.green),
            material=part.material.name if are_mixed and part.material else None,
        )
        for part in parts
    ]


def _shaded(piece: CheckedPart, image: CheckedImage | None) -> Shaded:
    if image and image.summary and piece.has_uvs:
        return Shaded(piece, image.loaded, image.summary.green)
    return Shaded(piece)


def _grouped(
    pieces: Iterable[CheckedPart], key: Callable[[CheckedPart], object]
) -> dict[object, list[CheckedPart]]:
    groups: dict[object, list[CheckedPart]] = {}
    for piece in pieces:
        groups.setdefault(key(piece), []).append(piece)
    return groups


def _image_of(piece: CheckedPart) -> object:
    texture = piece.texture
    return texture and (image_key(texture), piece.subject.green)


def _joined(findings: list[Finding], of_image: list[Finding], users: set[str]) -> list[Finding]:
    """Both lists, with a word on the two faults that hide each other if they are on one part."""
    signs = [f for f in findings if f.code == "tangent-sign" and f.severity != "info"]
    signs = [f for f in signs if users.intersection(f.where)]
    greens = [f for f in of_image if f.code == "green-inverted"]
    paired = signs + greens if signs and greens else []
    return [
        dataclasses.replace(f, message=f.message.removesuffix(_CANCELLING) + _CANCELLING)
        if f in paired
        else f
        for f in findings + of_image
    ]
