"""The command line. A command parses its arguments, calls one function and prints."""

from nexttan.cli._main import main

__all__ = ["main"]
