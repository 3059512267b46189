"""Whatever is public explains each of its own parameters, and says what it raises."""

import dataclasses
import inspect
import re

import pytest

from tests.test_public_api import members, public_objects


def is_record(cls):
    """Results and reports only hold what they are given, and document it as attributes."""
    if dataclasses.is_dataclass(cls):
        return cls.__dataclass_params__.init and not hasattr(cls, "__post_init__")
    return issubclass(cls, tuple | Exception)


def public_callables():
    for name, value in public_objects():
        if inspect.isfunction(value):
            yield name, value
        elif inspect.isclass(value):
            if not is_record(value):
                yield name, value
            for member, held in members(value).items():
                if inspect.isfunction(method := getattr(held, "__func__", held)):
                    yield f"{name}.{member}", method


def parameters(function):
    return {*inspect.signature(function).parameters} - {"self", "cls"}


def entries(function, heading):
    """The first line and the explanation of each entry in a section of a NumPy-style docstring."""
    docstring = inspect.cleandoc(function.__doc__ or "")
    section = re.search(rf"^{heading}\n-+\n(.*?)(\n\n[\w ]+\n---|\Z)", docstring, re.S | re.M)
    return re.findall(r"^(\S.*)((?:\n +\S.*)*)", section[1] if section else "", re.M)


def explained_parameters(function):
    return {
        name
        for line, explanation in entries(function, "Parameters")
        for name in re.findall(r"\w+", line.partition(" :")[0])
        if explanation
    }


WITH_PARAMETERS = [
    pytest.param(function, id=name) for name, function in public_callables() if parameters(function)
]


@pytest.mark.parametrize("function", WITH_PARAMETERS)
def test_it_explains_its_parameters_and_no_others(function):
    assert explained_parameters(function) == parameters(function)


@pytest.mark.parametrize("function", WITH_PARAMETERS)
def test_it_says_what_it_raises_and_when(function):
    raised = entries(function, "Raises")
    assert raised
    assert [error for error, when in raised if not when] == []


def fields(cls):
    if dataclasses.is_dataclass(cls):
        return [field.name for field in dataclasses.fields(cls)]
    return getattr(cls, "_fields", ())


def test_the_help_of_each_result_names_its_fields():
    missing = [
        f"{name}.{field}"
        for name, value in public_objects()
        if inspect.isclass(value) and is_record(value)
        for field in fields(value)
        if not re.search(rf"\b{field}\b", value.__doc__, re.I)
    ]
    assert missing == []
