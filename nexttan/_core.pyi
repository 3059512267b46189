# The compiled core. Each function's arguments are the format string of its nt_unpack call in
# csrc/python/, which checks them at run time; array types would tell mypy nothing more.
from collections.abc import Callable
from typing import Any

def __getattr__(name: str) -> Callable[..., Any]: ...
