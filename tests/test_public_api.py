"""Pins the public names, signatures and flags, since each one stays once it is released.

After adding to them, run ``python -m tests.test_public_api`` and read the lines that it appends.
No line is ever changed: one that a later line extends must still hold.
"""

import argparse
import dataclasses
import inspect
import itertools
import re
import typing
from pathlib import Path

import nexttan as nt
from nexttan.cli._main import _parser

PINNED = Path(__file__).with_name("public_api.txt")


def public_objects(module=nt, prefix="nt"):
    for name in sorted([*module.__all__, *["dir"] * (module is nt)]):
        value = getattr(module, name)
        if inspect.ismodule(value):
            yield from public_objects(value, f"{prefix}.{name}")
        else:
            yield f"{prefix}.{name}", value


def signature(function):
    """Without annotations, whose spelling changes with Python and NumPy."""
    given = inspect.signature(function).parameters.values()
    bare = inspect.Signature([each.replace(annotation=each.empty) for each in given])
    return str(bare) + ("" if inspect.isclass(function) else fields_returned(function))


def fields_returned(function):
    """Named tuples that are not exported are public all the same."""
    result = typing.get_type_hints(function).get("return") if returns_own(function) else None
    kinds = typing.get_args(result) or [result]
    return "".join(f" -> ({', '.join(k._fields)})" for k in kinds if hasattr(k, "_fields"))


def returns_own(function):
    """Matplotlib's and Hypothesis's types are imported only for type checkers."""
    returned = str(getattr(function, "__annotations__", {}).get("return"))
    return not any(name in returned for name in ("Figure", "SearchStrategy"))


def members(cls):
    """What nexttan's own classes give an instance, by name."""
    found = {}
    for base in reversed(cls.__mro__):
        if base.__module__.startswith("nexttan"):
            found |= dict.fromkeys(inspect.get_annotations(base)) | vars(base)
    operators = {"__call__", "__getitem__", "__len__", "__matmul__"}
    return {name: found[name] for name in found if name in operators or not name.startswith("_")}


def describe(name, value):
    if not inspect.isclass(value):
        yield name + signature(value) if callable(value) else name
    elif issubclass(value, Exception):
        yield f"{name} < {value.__base__.__name__}"
    else:
        yield name + signature(value)
        fields = dataclasses.is_dataclass(value) and [f.name for f in dataclasses.fields(value)]
        for member, held in sorted(members(value).items()):
            if inspect.isfunction(held) or isinstance(held, classmethod | staticmethod):
                yield f"{name}.{member}{signature(getattr(value, member))}"
            elif member not in (fields or getattr(value, "_fields", ())):
                yield f"{name}.{member}"


def flags(parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for _, command in sorted(action.choices.items()):
                yield from flags(command)
        elif action.dest != "help":
            spelling = " ".join(action.option_strings) or action.metavar or action.dest
            choices = f" {{{','.join(map(str, action.choices))}}}" if action.choices else ""
            yield f"{parser.prog} {spelling}{choices}"


def current():
    lines = [line for name, value in public_objects() for line in describe(name, value)]
    return [*lines, *flags(_parser())]


def subject(line):
    """What a line is about: a name, or a command and the first spelling of its flag."""
    if line.startswith("nt."):
        return re.match(r"[\w.]+", line)[0]
    return re.match(r"nexttan(?: [a-z][a-z-]*)* \S+", line)[0]


def promises(line):
    """Each parameter with its default, the place of each positional one, each flag and choice."""
    call, _, result = line.removeprefix(subject(line)).partition(" -> ")
    if not call.startswith("("):
        return set(re.findall(r"[^\s,{}]+", call))
    parameters = re.findall(r"[^,\s](?:[^,(']|\([^)]*\)|'[^']*')*", call[1:-1])
    by_place = enumerate(itertools.takewhile(lambda word: word != "*", parameters))
    names = {word.partition("=")[0] for word in parameters} - {"*"}
    defaults = {word for word in parameters if "=" in word}
    return names | defaults | {(k, word.partition("=")[0]) for k, word in by_place} | {result}


def test_every_pinned_line_still_holds():
    today = {subject(line): promises(line) for line in current()}
    pinned = PINNED.read_text().splitlines()
    assert [n for n in pinned if subject(n) not in today or promises(n) - today[subject(n)]] == []


def test_all_that_is_public_is_pinned():
    assert unpinned() == []


def unpinned():
    pinned = set(PINNED.read_text().splitlines())
    return [line for line in current() if line not in pinned]


def test_every_public_function_and_class_has_a_docstring():
    bare = [
        name
        for name, value in public_objects()
        if callable(value)
        and (value.__doc__ or f"{value.__name__}(").startswith(f"{value.__name__}(")
    ]
    assert bare == []


def test_signatures_read_as_they_are_written_and_still_resolve():
    for name, value in public_objects():
        if callable(value) and not (inspect.isclass(value) and issubclass(value, Exception)):
            assert "numpy._typing" not in str(inspect.signature(value)), name
            assert "MeshArrays" not in str(inspect.signature(value)), name
        if inspect.isclass(value):
            typing.get_type_hints(value)
    assert len(str(inspect.signature(nt.tangents))) < 600


def test_the_help_of_each_flag_says_more_than_its_default():
    def actions(parser):
        for action in parser._actions:
            yield action
            if isinstance(action, argparse._SubParsersAction):
                for command in action.choices.values():
                    yield from actions(command)

    assert [a.option_strings for a in actions(_parser()) if (a.help or "").startswith("(")] == []


def test_a_star_import_leaves_the_built_in_dir():
    names = {}
    exec("from nexttan import *", names)
    assert "tangents" in names
    assert "dir" not in names


if __name__ == "__main__":
    PINNED.write_text(PINNED.read_text() + "".join(f"{line}\n" for line in unpinned()))
