"""The command lines that findings name."""

import os
from collections.abc import Iterable
from pathlib import Path

from nexttan._base._limits import MAX_BYTES
from nexttan._frames._map_frame import MapFrame
from nexttan.assets._check._draft import Draft
from nexttan.assets._check._request import Request
from nexttan.io._files import command_line
from nexttan.io._scene import Texture


def fix(request: Request, codes: Iterable[str]) -> str:
    """`nexttan fix` for those findings, with the options of the check."""
    frame, usual = request.frame, MapFrame()
    options = {
        "--map": request.normal_map and _argument(request.normal_map),
        "--target": frame.target != usual.target and frame.target,
        "--tangents": frame.tangents != usual.tangents and frame.tangents,
        "--quads": frame.quads != usual.quads and frame.quads,
        "--tile": request.tile,
        "--green": request.stated_green,
    }
    words = [word for code in codes for word in ("--only", code)]
    words += [word for code in sorted(request.ignored) for word in ("--ignore", code)]
    words += [word for name, value in options.items() if value for word in (name, str(value))]
    words += [f"--input-channels={request.channels}"] * bool(request.channels)
    return on_file(request, ["fix"], words)


def convert(draft: Draft, texture: Texture, *options: str) -> str | None:
    """`nexttan map convert`, if the image is a file that it writes back as it was stored."""
    path, stored = draft.request.as_typed(texture).path, draft.stored(texture)
    if path is None or stored.signed or stored.compression or stored.channels != 3:
        return None
    return _command("map", "convert", _argument(path), "--in-place", *options)


def to_png(path: Path) -> str:
    output = _argument(path.with_suffix(".png"))
    return _command("map", "convert", _argument(path), "-o", output, "--channels", "3")


def rebase_lone_map(request: Request) -> str:
    words = ["--map", _argument(request.path), "--from-space", "object"]
    words += ["--to", request.frame.target, "--green", request.green()]
    command = _command("rebase", "MESH", *words, "-o", "OUT.png")
    return f"with the mesh that it was baked for: {command}"


def from_height(request: Request, texture: Texture) -> str:
    source = texture.path or Path("IMAGE.png")
    output = _argument(source.with_name(f"{source.stem}_normal.png"))
    command = _command("map", "from-height", _argument(source), "-o", output, "--depth", "4")
    return command if request.is_named(texture) else f"give the material the result of: {command}"


def on_file(
    request: Request, command: list[str], options: list[str], output: Path | None = None
) -> str:
    where, limits = ["--in-place"] if output is None else ["-o", _argument(output)], request.limits
    reach = ["--allow-outside"] * limits.allow_outside
    reach += ["--max-bytes", str(limits.max_bytes)] * (limits.max_bytes > MAX_BYTES)
    return _command(*command, _argument(request.path), *where, *options, *reach)


def _command(*words: str) -> str:
    return command_line(["nexttan", *words])


def _argument(path: Path) -> str:
    """A file's name that cannot be taken for an option."""
    return f".{os.sep}{path}" if str(path).startswith("-") else str(path)
