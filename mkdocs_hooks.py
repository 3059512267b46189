"""Adds to the site what docs/ does not hold: the reference, and linked examples and notebooks."""

import argparse
import inspect
import re
from collections.abc import Iterator
from html import escape
from pathlib import Path
from types import ModuleType
from typing import Any

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

import nexttan
from nexttan.cli._main import _parser

ROOT = Path(__file__).parent
#: A link from a page to a file of the checkout that lies outside docs/.
OUTWARD_LINK = re.compile(r"\]\(\.\./([^)#]+)")


def on_files(files: Files, config: MkDocsConfig) -> None:
    pages = files.documentation_pages()
    for name in {name for page in pages for name in OUTWARD_LINK.findall(page.content_string)}:
        files.append(File.generated(config, name, abs_src_path=str(ROOT / name)))

    references = {module.__name__: module_page(module) for module in public_modules()}
    references["commands"] = command_sections(_parser())
    for name, blocks in references.items():
        files.append(File.generated(config, f"reference/{name}.md", content="\n\n".join(blocks)))


def on_page_markdown(markdown: str, **_: Any) -> str:
    return OUTWARD_LINK.sub(r"](\1", markdown)


def on_page_content(html: str, **_: Any) -> str:
    """mkdocstrings takes the first of ``{"a", "b"}`` for the default. Signatures are right."""
    return re.sub(r", default:\s+<code>.*?</code>\s*", "", html)


def public_modules() -> list[ModuleType]:
    values = (getattr(nexttan, name) for name in nexttan.__all__)
    return [nexttan, *filter(inspect.ismodule, values)]


def module_page(module: ModuleType) -> Iterator[str]:
    """Its functions, classes and constants. ``__all__`` leaves out some classes of results."""
    yield f"# {module.__name__}"
    yield inspect.getdoc(module) or ""
    for is_kind in (inspect.isfunction, inspect.isclass):
        for name, value in inspect.getmembers(module, is_kind):
            if value.__module__ == module.__name__ and name == value.__name__:
                yield f"::: {module.__name__}.{name}"
    yield from (f"::: {module.__name__}.{name}" for name in module.__all__ if name.isupper())


def command_sections(parser: argparse.ArgumentParser) -> Iterator[str]:
    """What ``--help`` says of a command, and of each one below it."""
    yield f"{'#' * len(parser.prog.split())} {parser.prog}"
    description = (parser.description or "").removesuffix(".")
    yield escape(f"{description[:1].upper()}{description[1:]}.")
    yield f"```text\n{parser.format_usage()}```"
    for group in parser._action_groups:
        if rows := [option_row(parser, each) for each in group._group_actions if is_listed(each)]:
            yield "\n".join([f"| {group.title} | meaning |", "|---|---|", *rows])
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                yield from command_sections(command)


def is_listed(action: argparse.Action) -> bool:
    is_option = not isinstance(action, argparse._HelpAction | argparse._SubParsersAction)
    return is_option and action.help != argparse.SUPPRESS


def option_row(parser: argparse.ArgumentParser, action: argparse.Action) -> str:
    formatter = parser._get_formatter()
    meaning = formatter._expand_help(action) if action.help else ""
    as_text = re.sub(r"[|*]", r"\\\g<0>", escape(meaning, quote=False))
    return f"| `{formatter._format_action_invocation(action)}` | {as_text} |"
