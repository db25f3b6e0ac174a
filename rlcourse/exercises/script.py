"""Gather a function from a notebook, and all that it uses, into a file that stands alone."""

import ast
import builtins
import html
import inspect
import itertools
import linecache
import pprint
import symtable
import sys
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from IPython.display import display

from rlcourse.inspection.bytecode import home_of, is_own

ENDING = """if __name__ == "__main__":
    {}(int(sys.argv[1]) if len(sys.argv) > 1 else 0)
"""


def save_script(main: FunctionType, name: str) -> Path:
    """Write a script that calls `main(seed)`. If another file has that name, it gets a number."""
    text, first = script_of(main), Path(name)
    paths = (first.with_stem(f"{first.stem}_{n}") if n > 1 else first for n in itertools.count(1))
    path = next(x for x in paths if not x.exists() or x.read_bytes() == text.encode())
    path.write_bytes(text.encode())
    said = f"Saved {path}, with {sum(map(bool, text.splitlines()))} lines."
    page = f"<details><summary>{html.escape(said)} Click to read it.</summary>"
    page += f"<pre>{html.escape(text)}</pre></details>"
    display({"text/html": page, "text/plain": said}, raw=True)
    return path


def script_of(main: FunctionType) -> str:
    notebook, imports = main.__globals__, {"import sys": "sys"}
    parts: dict[str, str] = {}  # each after those that it uses
    seen = set()

    def gather(name: str) -> None:
        if name in seen or name not in notebook or notebook[name] is vars(builtins).get(name, ...):
            return
        seen.add(name)
        thing = notebook[name]
        thing = inspect.unwrap(thing) if is_own(getattr(thing, "__wrapped__", None)) else thing
        home = home_of(thing)
        if home.partition(".")[0] == "rlcourse":
            raise ValueError(f"Your code uses `{name}`, from the course. Write that part yourself.")
        if is_own(thing) and not isinstance(thing, ModuleType):
            source = _source(thing)
            for used in _globals_in(source):
                gather(used)
            parts[name] = source
        elif isinstance(thing, ModuleType | type) or inspect.isroutine(thing):
            imports[_import_line(name, thing)] = home.partition(".")[0]
        else:
            parts[name] = _assignment(name, thing)

    gather(main.__name__)
    groups = [
        "\n".join(
            sorted(
                (x for x, top in imports.items() if (top in sys.stdlib_module_names) is standard),
                key=lambda line: (line.startswith("from"), line),
            )
        )
        for standard in (True, False)
    ]
    return "\n\n\n".join(["\n\n".join(groups), *parts.values(), ENDING.format(main.__name__)])


def _source(thing: Any) -> str:
    """`inspect` cannot find a class in a notebook, but each of its methods knows the cell."""
    functions = [x for x in (thing, *vars(thing).values()) if isinstance(x, FunctionType)]
    for function in map(inspect.unwrap, functions):
        lines = linecache.getlines(function.__code__.co_filename)
        for node in ast.parse("".join(lines)).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == thing.__name__:
                first = min(x.lineno for x in (node, *node.decorator_list))
                return "".join(lines[first - 1 : node.end_lineno]).rstrip()
    raise ValueError(f"Write `{thing.__name__}` with `def` or `class`, at the top of a cell.")


def _globals_in(source: str) -> list[str]:
    found, tables = [], [symtable.symtable(source, "<cell>", "exec")]
    for table in tables:
        found += [x.get_name() for x in table.get_symbols() if x.is_global() and x.is_referenced()]
        tables += table.get_children()
    return found


def _import_line(name: str, thing: Any) -> str:
    is_module = isinstance(thing, ModuleType)
    home, _, own = (
        thing.__name__.rpartition(".") if is_module else (home_of(thing), "", thing.__name__)
    )
    line = f"from {home} import {own}" if home else f"import {own}"
    return line if own == name else f"{line} as {name}"


def _assignment(name: str, value: Any) -> str:
    try:
        ast.literal_eval(repr(value))
    except (ValueError, SyntaxError):
        raise ValueError(f"A file cannot hold `{name}`. Make it inside a function.") from None
    return f"{name} = {pprint.pformat(value, width=120, sort_dicts=False)}"
