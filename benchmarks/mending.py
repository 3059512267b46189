"""Plants faults in sound assets, runs `nexttan fix`, and counts what became of them.

    python benchmarks/mending.py [--sizes 256 1024] [--every N] [FOLDER_OR_GLTF ...]

Each normal map of the assets is taken with the meshes that read it, and some bakes are added.
Shading is rebuilt here, in plain NumPy, and compared with that of the sound file. "Guessed" is
an inverted red that was mended as an inverted green, with a finding that says it is a guess.
"""

import argparse
import itertools
import json
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import OpenImageIO as oiio

import nexttan as nt
from nexttan.analysis import angular_error

Array = np.ndarray
Subject = tuple[str, nt.Mesh, Array]

SHARED = Path(__file__).parents[2] / "shared/assets/gltf"
VISIBLE, NOISE = 2, 0.5  # degrees
BASES = ("vertex", "normalized", "orthonormal", "derivative")
FAULTS = [
    *("none", "green", "red", "swap", "srgb", "sign", *BASES, "average", "object"),
    *("green+srgb", "green+sign", "swap+srgb", "red+sign", "normalized+green", "derivative+sign"),
]
OUTCOMES = ("mended", "reported", "missed", "guessed", "harmed")


def unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def by_corner(meshes: Sequence[nt.Mesh]) -> nt.Mesh:
    """One mesh of triangles, with v up and its tangents."""
    names = "positions", "uvs", "normals"
    positions, uvs, normals = (np.vstack([m.per_corner(name) for m in meshes]) for name in names)
    tangents = np.vstack([nt.tangents(m) if m.tangents is None else m.tangents for m in meshes])
    if meshes[0].uv_origin == "top-left":
        uvs = uvs * (1, -1) + (0, 1)
    return nt.Mesh(positions, uvs=uvs, normals=normals, tangents=tangents)


def public_subjects(paths: Sequence[Path], size: int) -> Iterator[Subject]:
    """The largest map of each asset that lies on its meshes as it is."""
    for path in paths:
        users = {}
        for part in nt.read_scene(path):
            texture = part.material and part.material.normal_texture
            is_plain = texture and texture.uv_transform is None and (texture.path or texture.data)
            if is_plain and part.mesh.uvs is not None and part.mesh.normals is not None:
                users.setdefault(texture.path or texture.data, []).append(part)
        if users:
            parts = max(users.values(), key=lambda parts: sum(p.mesh.face_count for p in parts))
            normals = nt.read_normal_map(parts[0].material.normal_texture)
            if max(normals.shape) > size:
                normals = nt.texture.resize_normals(normals, size)
            meshes = [nt.Transform(part.matrix).mesh(part.mesh) for part in parts]
            yield path.stem, by_corner(meshes), normals


def cube(steps: int, bevel: float | None) -> nt.Mesh:
    """Six islands. The normals are those of a cube with rounded edges, or with None, smooth."""
    meshes = []
    for face, (k, s) in enumerate(itertools.product(range(3), (1, -1))):
        square = nt.mapping.parametric_mesh(lambda u, v: (2 * u - 1, 2 * v - 1, 1), steps, steps)
        points = square.positions @ (np.roll(np.eye(3), k, 1) * [[s], [1], [s]])
        core = points.clip(bevel - 1, 1 - bevel) if bevel else 0 * points
        normals, uvs = unit(points - core), square.uvs * 0.3 + 0.02 + np.divide(divmod(face, 3), 3)
        points = core + bevel * normals if bevel else points
        meshes.append(nt.Mesh(points, square.indices, uvs=uvs, normals=normals))
    return by_corner(meshes)


def ring(across: int, along: int, relief: float) -> nt.Mesh:
    def surface(u: Array, v: Array) -> tuple[Array, Array, Array]:
        a, b = 2 * np.pi * u, 2 * np.pi * v
        radius = 0.4 + relief * (
            np.sin(9 * a + 2 * np.sin(b)) * np.sin(5 * b) + np.cos(4 * a + 7 * b)
        )
        reach = 1 + radius * np.cos(b)
        return reach * np.cos(a), reach * np.sin(a), radius * np.sin(b)

    mesh = nt.mapping.parametric_mesh(surface, across, along)
    return by_corner([replace(mesh, uvs=0.03 + 0.94 * mesh.uvs)])


def own_subjects(size: int) -> Iterator[Subject]:
    for name, low, high in (
        ("thin bevel", cube(1, None), cube(64, 1 / 32)),
        ("wide bevel", cube(2, None), cube(32, 1 / 4)),
        ("coarse ring", ring(7, 4, 0), ring(160, 80, 0.012)),
        ("fine ring", ring(32, 16, 0), ring(160, 80, 0.012)),
    ):
        yield name, low, nt.bake(low, high, size).normals


def planted(fault: str, mesh: nt.Mesh, normals: Array) -> tuple[nt.Mesh, Array] | None:
    """The mesh and the texels, from 0 to 1, or None if faces share them too much for it."""
    kinds = fault.split("+")
    frames = {name: {"target": name} for name in BASES}
    frames |= {"average": {"tangents": "average"}, "object": {"space": "object"}}
    for kind in frames.keys() & kinds:
        try:
            rebased = nt.rebase(
                normals, mesh, from_target="mikktspace", **frames[kind], tolerance=VISIBLE
            )
        except nt.InputError:
            return None
        if rebased.conflicts.sum() > rebased.covered.sum() / 100:
            return None
        normals = rebased.normals
    normals = normals * (-1 if "red" in kinds else 1, -1 if "green" in kinds else 1, 1)
    texels = (normals[..., [1, 0, 2]] if "swap" in kinds else normals).clip(-1, 1) / 2 + 0.5
    if "srgb" in kinds:
        texels = np.where(texels < 0.0031308, 12.92 * texels, 1.055 * texels ** (1 / 2.4) - 0.055)
    if "sign" in kinds:
        mesh = replace(mesh, tangents=mesh.tangents * (1, 1, 1, -1))
    return mesh, texels


def write_asset(folder: Path, mesh: nt.Mesh, texels: Array, suffix: str) -> Path:
    path, image = folder / "asset.gltf", oiio.ImageBuf(np.uint8(np.round(255 * texels)).copy())
    image.specmod().attribute("compression", "jpeg:90" if suffix == ".jpg" else "zip:1")
    image.write(str(folder / f"map{suffix}"))
    nt.write_mesh(path, mesh)
    document = json.loads(path.read_text())
    document |= {"images": [{"uri": f"map{suffix}"}], "textures": [{"source": 0}]}
    document["materials"] = [{"normalTexture": {"index": 0}}]
    document["meshes"][0]["primitives"][0]["material"] = 0
    path.write_text(json.dumps(document))
    return path


def shading(path: Path) -> Array:
    """MikkTSpace's shading normal, at the same points of any file with these triangles."""
    (part,) = nt.read_scene(path)
    mesh, rng = part.mesh, np.random.default_rng(1)
    a, b, c = mesh.per_corner("positions").reshape(-1, 3, 3).swapaxes(0, 1)
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1).astype(float)
    triangles = rng.choice(len(areas), 20_000, p=areas / areas.sum())
    weights = rng.dirichlet((1, 1, 1), len(triangles))[..., None]
    uvs, n, t = (
        (values.reshape(len(areas), 3, -1)[triangles] * weights).sum(axis=1)
        for values in (mesh.per_corner("uvs"), mesh.per_corner("normals"), mesh.tangents)
    )
    texels = oiio.ImageBuf(str(part.material.normal_texture.path)).get_pixels("float")[..., :3]
    m = 2 * nt.texture.sample(texels, uvs, uv_origin="top-left") - 1
    bitangents = np.sign(t[:, 3:]) * np.cross(n, t[:, :3])
    return m[:, :1] * t[:, :3] + m[:, 1:2] * bitangents + m[:, 2:] * n + 1e-9


def outcome(before: float, after: float, report: nt.assets.FixReport, is_ambiguous: bool) -> str:
    """`before` and `after` are mean degrees from the true shading, less what JPEG alone costs."""
    if after <= max(2 * NOISE, before / 4) and after <= before + NOISE:
        return "mended"
    fixed = (finding for fix in report.fixes for finding in fix.findings)
    if is_ambiguous and any("a guess" in finding.message for finding in fixed):
        return "guessed"
    if after > before + NOISE:
        return "harmed"
    return "missed" if report.passed else "reported"


def trials(
    name: str, mesh: nt.Mesh, normals: Array, suffix: str, faults: Sequence[str]
) -> Iterator[tuple[str, bool, str]]:
    """For each fault: its name, whether it is visible, and its outcome."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        sound = planted("none", mesh, normals)
        truth = shading(write_asset(folder, *sound, ".png"))
        floor = angular_error(shading(write_asset(folder, *sound, suffix)), truth).mean()
        for fault in faults:
            if not (spoiled := planted(fault, mesh, normals)):
                continue
            path = write_asset(folder, *spoiled, suffix)
            old, report, new = shading(path), nt.assets.fix_asset(path, path), shading(path)
            before, after = (angular_error(each, truth).mean() - floor for each in (old, new))
            result = outcome(before, after, report, fault.startswith("red"))
            if fault == "none":
                result = "harmed" if angular_error(old, new).mean() > 0.01 else "mended"
            if result == "harmed" or (result != "mended" and before > VISIBLE):
                done, left = [f.action for f in report.fixes], [f.code for f in report.failures]
                print(
                    f"{result}: {name}, {fault}: {before:.1f} -> {after:.1f} {done} {left}",
                    flush=True,
                )
            yield fault, before > VISIBLE, result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("assets", nargs="*", type=Path, default=[SHARED])
    parser.add_argument("--sizes", nargs="+", type=int, default=[256, 512, 1024])
    parser.add_argument("--every", type=int, default=1, help="plant only every Nth fault")
    arguments = parser.parse_args()
    paths = [
        p for a in arguments.assets for p in (sorted(a.rglob("*.gl[tb]*")) if a.is_dir() else [a])
    ]
    counts, turns = Counter(), itertools.count()
    for size in arguments.sizes:
        for name, mesh, normals in itertools.chain(
            own_subjects(size), public_subjects(paths, size)
        ):
            for suffix in (".png", ".jpg"):
                faults = ["none", *(f for f in FAULTS[1:] if next(turns) % arguments.every == 0)]
                counts.update(trials(f"{name} {size}{suffix}", mesh, normals, suffix, faults))

    print(f"\nFaults that move the shading by over {VISIBLE} degrees:")
    print(f"{'':18}", *(f"{name:>9}" for name in OUTCOMES))
    for fault in FAULTS[1:]:
        print(f"{fault:18}", *(f"{counts[fault, True, result]:9}" for result in OUTCOMES))
    totals = {result: sum(counts[f, True, result] for f in FAULTS) for result in OUTCOMES}
    print(f"{'all':18}", *(f"{count:9}" for count in totals.values()))
    told = sum(totals.values()) - totals["guessed"]
    print(f"mended: {totals['mended'] / sum(totals.values()):.1%}, and without the wrong guesses")
    print(f"between bumps and dents, which the finding warns of: {totals['mended'] / told:.1%}")
    slight = {r: sum(counts[f, False, r] for f in FAULTS[1:]) for r in OUTCOMES}
    print(f"slighter faults: {sum(slight.values())}, harmed: {slight['harmed']}")
    changed = counts["none", False, "harmed"]
    print(f"sound files: {counts['none', False, 'mended'] + changed}, changed: {changed}")


if __name__ == "__main__":
    main()
