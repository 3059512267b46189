"""One module a command, found by scanning this folder.

Each has ``register(subparsers)``, which adds its parser and sets the default ``run`` to a function
from the parsed arguments to the exit status. All are imported on every run, so an optional
dependency is imported only by the function that needs it.
"""
