"""How much a file may decode to, and how far it may reach."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from nexttan._base._checks import whole_number
from nexttan._base._errors import InputError
from nexttan._base._limits import MAX_BYTES, SCENE_EXPANSION

#: What is counted for each corner and each vertex: a position, normal, UV and tangent.
DECODED_BYTES = 48
#: What is counted for the Python objects of one part.
PART_BYTES = 1024


@dataclass(frozen=True)
class ReadLimits:
    """The ``max_bytes`` and ``allow_outside`` of a public function."""

    max_bytes: int = MAX_BYTES
    allow_outside: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "max_bytes", whole_number("max_bytes", self.max_bytes, minimum=0))

    def check_size(self, size: int) -> None:
        """Refuse a file that decodes to `size` bytes, if that is too much."""
        if size > self.max_bytes:
            raise InputError(f"decodes to {size:,} bytes, but max_bytes is {self.max_bytes:,}")

    def check_expansion(
        self,
        size: int,
        file_size: int,
        limit: tuple[int, int],
        at_most: Callable[[], int] = int,
    ) -> None:
        """`check_size`, and also refuse what is too much for a file of `file_size` bytes.

        If `size` is only the count so far, `at_most` gives the whole, so that the advice holds.
        """
        times, share = limit
        allowed = max(self.max_bytes, MAX_BYTES) // share
        if size <= min(self.max_bytes, max(allowed, file_size * times)):
            return
        reason = f"over {times:,} times its size; the limit for such a file is {allowed:,}"
        if size > self.max_bytes:
            reason = f"but max_bytes is {self.max_bytes:,}"
        most = max(size, at_most())
        enough = most if most <= max(MAX_BYTES // share, file_size * times) else share * most
        raise InputError(
            f"decodes to {size:,} bytes, {reason}, and a max_bytes of {enough:,} would let it pass"
        )


DEFAULT_LIMITS = ReadLimits()


@dataclass(eq=False, kw_only=True)
class Budget:
    """Counts what the files of one asset decode to against its limits."""

    limits: ReadLimits = DEFAULT_LIMITS
    spent_bytes: int = 0
    stored_bytes: int = 0
    files: set[Path] = field(default_factory=set)

    def spend(self, size: int, what: str) -> None:
        """Count `size` bytes against the budget, before they are allocated."""
        self.spent_bytes += size
        try:
            self.limits.check_expansion(
                self.spent_bytes, self.stored_bytes, SCENE_EXPANSION, self.most_bytes
            )
        except InputError as error:
            raise InputError(f"with {what} it {error}") from None

    def most_bytes(self) -> int:
        """No command spends more on this asset, if that can be told."""
        return 0

    def spend_file(self, path: Path, what: str) -> None:
        """Count a file that is about to be read. Naming it twice makes the asset no larger."""
        size, real = path.stat().st_size, path.resolve()
        self.stored_bytes += 0 if real in self.files else size
        self.files.add(real)
        self.spend(size, what)
