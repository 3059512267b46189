"""Khronos's glTF validator: the npm package gltf-validator, found through NODE_PATH."""

import json
import subprocess
from pathlib import Path

ERROR, WARNING = 0, 1


def validate(path):
    """The file's issues, each a dict with `code`, `message`, `severity` and mostly `pointer`."""
    script = Path(__file__).with_suffix(".js")
    done = subprocess.run(
        ["node", script, path], capture_output=True, encoding="utf-8", check=False
    )
    assert done.returncode == 0, f"is gltf-validator on NODE_PATH?\n{done.stderr}"
    return json.loads(done.stdout)


def codes(issues, worst=WARNING):
    """The codes of the issues at least as severe as `worst`."""
    return {issue["code"] for issue in issues if issue["severity"] <= worst}
