"""Times rivals in turn, so that a busy machine slows them alike, and prints the table."""

import math
import time
from collections.abc import Callable, Mapping, Sequence


def race(rivals: Mapping[str, Callable[[], object]], seconds: float = 2.0) -> dict[str, float]:
    """Each rival's best time in seconds, over at least three interleaved rounds."""
    best = dict.fromkeys(rivals, math.inf)
    deadline = time.perf_counter() + seconds
    rounds = 0
    while rounds < 3 or time.perf_counter() < deadline:
        rounds += 1
        for name, run in rivals.items():
            start = time.perf_counter()
            result = run()
            best[name] = min(best[name], time.perf_counter() - start)
            del result  # freeing it is not part of the time
    return best


def milliseconds(seconds: float) -> str:
    value = 1000 * seconds
    return f"{value:,.0f} ms" if value >= 100 else f"{value:.3g} ms"


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print Markdown, ready for docs/performance.md."""
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)
