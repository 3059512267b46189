"""What tells apart the files that one command writes for several materials."""

import re
from collections.abc import Iterator

from nexttan.io._scene import Material

_LONGEST_LABEL = 60


def file_labels(materials: list[Material | None]) -> Iterator[str]:
    """Names that any file system takes and tells apart, whatever the materials are called."""
    taken: set[str] = set()
    for material in materials:
        name = re.sub(r"[^\w-]+", "_", material.name if material else "")[:_LONGEST_LABEL]
        label = name = f"_{name.strip('_') or 'default'}"
        while label.casefold() in taken:
            label = f"{name}_{len(taken) + 1}" if label == name else f"{label}_"
        taken.add(label.casefold())
        yield label
