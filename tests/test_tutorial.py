"""The tutorial's commands run in order, and print what the page shows."""

import doctest
import re
import runpy
import shlex
from pathlib import Path

from nexttan.cli import main

ROOT = Path(__file__).parents[1]


def steps():
    """Each command of the page, and the output that is shown under it."""
    page = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    session = "".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL))
    return [step.split("\n", 1) for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]]


def test_a_reader_can_follow_it(in_tmp_path, capsys):
    statuses = []
    for command, shown in steps():
        match shlex.split(command):
            case ["python", script]:
                runpy.run_path(str(ROOT / "examples" / script), run_name="__main__")
            case ["nexttan", *arguments]:
                statuses.append(main(arguments))
            case words:
                assert words == ["echo", "$?"]
                print(statuses[-1])
        printed, complaints = capsys.readouterr()
        assert complaints == "", command
        if shown:
            assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed

    assert statuses == [1, 1, 0, 0, 0, 0]
    written = {path.name for path in Path().iterdir() if path.is_file()}
    assert written == {"check.html", "fix.html", "before.png", "after.png"}
