"""An asset with other uses than its file has, such as ones that are cut by UDIM tile."""

from pathlib import Path

from nexttan.io._scene import Space, Use
from nexttan.io.asset import Asset
from nexttan.io.scenes._scene_file import SceneFile, TangentHolder, TangentNames


def rearranged(source: Asset, uses: list[Use], space: Space) -> Asset:
    """It is saved as a new file. Its uses keep the tangents that they come with."""
    return Asset(source.format._replace(written_as=()), _Rearranged(source, uses, space))


class _Rearranged(SceneFile):
    def __init__(self, source: Asset, uses: list[Use], space: Space) -> None:
        super().__init__(source.path, source.limits, TangentNames())
        self._source, self._uses = source, uses
        self.space, self.notes = space, source.notes + source.left_out()

    def load(self) -> None:
        pass

    def shown(self) -> list[Use]:
        return self._uses

    def holders(self) -> list[TangentHolder]:
        return []

    def files(self) -> set[Path]:
        return self._source.files

    def left_out(self) -> list[str]:
        return []  # the notes have it
