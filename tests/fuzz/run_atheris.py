"""``python -m tests.fuzz.run_atheris TARGET [libFuzzer's options]`` fuzzes one of readers.py."""

import sys
import warnings
from pathlib import Path


def main(name):
    import atheris

    with atheris.instrument_imports(include=["nexttan"]):
        import nexttan.assets  # noqa: F401, since the package loads its parts on first use
        from tests.fuzz.gltf_mutator import mutate_gltf
        from tests.fuzz.readers import TARGETS

    def mutate(data, size, seed):
        return mutate_gltf(data, seed, lambda part: atheris.Mutate(part, size))[:size]

    folder = Path(f"{name}-files").resolve()
    folder.mkdir(exist_ok=True)
    warnings.simplefilter("error")
    mutator = {"custom_mutator": mutate} if name == "gltf" else {}
    atheris.Setup(sys.argv, lambda data: TARGETS[name](data, folder), **mutator)
    atheris.Fuzz()


if __name__ == "__main__":
    main(sys.argv.pop(1))
