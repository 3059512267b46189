"""The command lines that findings name."""

import os
from pathlib import Path

from nexttan.assets._check._request import Request
from nexttan.assets._labels import file_labels
from nexttan.io._files import command_line
from nexttan.io._formats import keeps_tangents
from nexttan.io._scene import Material, Texture
from nexttan.io.images._formats import format_named


def redo_tangents(request: Request, *, overwrite: bool = True) -> str:
    output = None if keeps_tangents(request.path) else request.path.with_suffix(".glb")
    return _on_asset(request, ["tangents"], ["--overwrite"] * overwrite, output)


def rebase(request: Request, *options: str, recompute: bool = False) -> str:
    """Into the request's frame, from the one that `options` describe."""
    words = [*options, "--to", request.frame.target]
    if recompute or request.recomputes_tangents:
        words += ["--tangents", request.recomputed]
    if request.frame.quads != "mikktspace":
        words += ["--from-quads", request.frame.quads]
    if request.tile is not None:
        words += ["--tile", str(request.tile)]
    frame, format = request.frame, request.format
    is_storable = not (frame.basis == "derivative" or frame.tangents == "average" or request.tile)
    if request.normal_map:
        words = ["--map", _argument(request.normal_map), *words]
    elif format and format.stores_images and format.green == request.green and is_storable:
        return _on_asset(request, ["rebase"], words)
    beside = request.normal_map or request.path
    label = ""
    if request.material is not None:
        words.append(f"--material={request.material}")
        (label,) = file_labels([Material(request.material)])
    image = beside.with_name(f"{beside.stem}_rebased{label}.png")
    return _on_asset(request, ["rebase"], [*words, "--green", request.green], image)


def rebase_lone_map(request: Request, *options: str) -> str:
    words = ["--map", _argument(request.path), *options, "--to", request.frame.target]
    command = _command("rebase", "MESH", *words, "--green", request.green, "-o", "OUT.png")
    return f"with the mesh that it was baked for: {command}"


def convert(request: Request, texture: Texture, *options: str, signed: bool = False) -> str:
    """`nexttan map convert` on the texture, wherever it is kept. `signed` ones stay so."""
    path = request.as_typed(texture).path
    words = [*options, *["--input-range", "signed", "--signed"] * signed]
    if path is None and request.format and request.format.stores_images:
        return _on_asset(request, ["map", "convert"], [f"--image={texture.name}", *words])
    if path is None:
        command = _command("map", "convert", "IMAGE", "--in-place", *words)
        return f"unpack the image, then: {command}"
    format = format_named(path)
    if not (format and format.types) or ("--channels" in options and 3 not in format.channels):
        output = _argument(path.with_suffix(".png"))
        return _command("map", "convert", _argument(path), "-o", output, *options)
    return _command("map", "convert", _argument(path), "--in-place", *words)


def from_height(request: Request, texture: Texture) -> str:
    source = texture.path or Path("IMAGE.png")
    output = _argument(source.with_name(f"{source.stem}_normal.png"))
    command = _command("map", "from-height", _argument(source), "-o", output, "--depth", "4")
    return command if request.is_named(texture) else f"give the material the result of: {command}"


def _on_asset(
    request: Request, command: list[str], options: list[str], output: Path | None = None
) -> str:
    where = ["--in-place"] if output is None else ["-o", _argument(output)]
    reach = ["--allow-outside"] * request.limits.allow_outside
    return _command(*command, _argument(request.path), *where, *options, *reach)


def _command(*words: str) -> str:
    return command_line(["nexttan", *words])


def _argument(path: Path) -> str:
    """A file's name that cannot be taken for an option."""
    return f".{os.sep}{path}" if str(path).startswith("-") else str(path)
