"""Python values as a verb's flags, which the library then checks as it does the command's."""

import csv
import hashlib
import inspect
import io
import json
import os
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from . import _core
from ._core import InputError
from ._named import Named
from ._results import Record

Function = TypeVar("Function", bound=Callable[..., Any])


class Option(NamedTuple):
    name: str
    kind: str
    takes_list: bool
    help: str
    fallback: str
    choices: list[str]


_YAML = ("chip", "believed", "config", "device")
VERBS = _core.verbs()
OPTIONS = {
    verb: {option[0].replace("-", "_"): Option(*option) for option in entry["options"]} for verb, entry in VERBS.items()
}


def documented(verb: str, without: Sequence[str] = ()) -> Callable[[Function], Function]:
    """Spells out a function's **options for `help` and for completion, from the verb's description."""

    def document(function: Function) -> Function:
        signature = inspect.signature(function)
        own = [each.replace(annotation=each.empty) for each in signature.parameters.values()][:-1]
        options = {key: each for key, each in OPTIONS[verb].items() if key not in (*signature.parameters, *without)}
        own += [inspect.Parameter(key, inspect.Parameter.KEYWORD_ONLY, default=None) for key in options]
        lines = [inspect.cleandoc(function.__doc__ or ""), "", textwrap.fill(VERBS[verb]["description"], 100), ""]
        for key, option in options.items():
            meaning = option.help.rstrip(".") + "." + (f" From: {', '.join(option.choices)}." if option.choices else "")
            meaning += f" Default: {option.fallback}." if option.fallback else ""
            lines.append(textwrap.fill(f"{key}: {meaning}", 100, subsequent_indent="    "))
        function.__dict__["__signature__"] = inspect.Signature(own)
        function.__doc__ = "\n".join(lines)
        return function

    return document


def _word(value: Any) -> str:
    if isinstance(value, type) and issubclass(value, Named):
        return value.name
    if isinstance(value, Named):
        raise InputError(f"give the class {type(value).__name__} itself: fewread makes an instance for each tile.")
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, timedelta):
        return str(value.total_seconds())
    if isinstance(value, Mapping):
        return " ".join(f"{key}={_word(entry)}" for key, entry in value.items())
    if _is_list(value):
        return "x".join(map(_word, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | Mapping) and getattr(value, "ndim", 1) > 0


def _is_shape(option: Option, value: Any) -> bool:
    """A tuple of two numbers is (rows, cols), where any other sequence of shapes sweeps."""
    return option.kind == "shape" and isinstance(value, tuple) and len(value) == 2 and not any(map(_is_list, value))


def _file_of(key: str, value: Any) -> tuple[str, bytes]:
    """The suffix and the contents of a file that holds a table, a mapping or an array."""
    if isinstance(value, Record) and "cells" in value:  # a fault map, whose whole lines have one index
        if key == "fault_map":  # only JSON can say that the tile was not sparse
            counts = {name: value[name] for name in ("status", "known_cells", "known_lines")}
            cells = [{name: row[name] for name in ("row", "col")} for row in value.cells.rows]
            return ".json", json.dumps(counts | {"cells": cells, "lines": value.lines.rows}).encode()
        rows = [*value.cells.rows, *({line["kind"]: line["index"]} for line in value.lines.rows)]
        value = {name: [row.get(name) for row in rows] for name in ("row", "col", "deviation")}
    if isinstance(value, Mapping) and (key in _YAML or not all(map(_is_list, value.values()))):
        shapes = {name: _word(entry) for name, entry in value.items() if name == "tile" and isinstance(entry, tuple)}
        plain = lambda item: np.asarray(item).tolist() if _is_list(item) else _word(item)  # noqa: E731
        return ".yaml", json.dumps({**value, **shapes}, default=plain, ensure_ascii=False).encode()
    if hasattr(value, "keys") and all(isinstance(name, str) for name in value):
        columns = [np.asarray(value[name], dtype=object).tolist() for name in value]
        if len(set(map(len, columns))) > 1:
            raise ValueError("its columns differ in length")
        text = io.StringIO()
        entries = [["" if entry is None or entry != entry else _word(entry) for entry in each] for each in columns]
        csv.writer(text).writerows([list(value), *zip(*entries, strict=True)])
        return ".csv", text.getvalue().encode()
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"it holds {array.dtype}, not real numbers")
    contents = io.BytesIO()
    np.save(contents, np.ascontiguousarray(array, dtype=float if array.dtype != np.float32 else None))
    return ".npy", contents.getvalue()


@contextmanager
def flags_of(
    verb: str, arguments: Iterable[object], options: Mapping[str, Any], keep: Any = None
) -> Iterator[tuple[list[str], dict[str, str]]]:
    """Arrays and tables are held in memory for the context. With `keep`, they are saved in that folder instead."""
    names: dict[str, str] = {}
    held: list[_core.HeldInput] = []
    kept: list[Path] = []

    def input_for(key: str, value: object) -> str:
        if isinstance(value, str | int | os.PathLike):
            return _word(value)
        try:
            suffix, contents = _file_of(key, value)
            # Named by its contents, so that an interrupted run finds its journal again.
            stem = f"{key}-{hashlib.sha256(contents).hexdigest()[:12]}"
            path = Path(keep, stem + suffix) if keep else Path(f"<{stem}>{suffix}")
            if not keep:
                held.append(_core.hold_input(str(path), contents))
            elif not path.exists():
                kept.extend(each for each in (path, *path.parents) if not each.exists())
                path.parent.mkdir(parents=True, exist_ok=True)
                part = path.with_suffix(f".{os.getpid()}.part")
                part.write_bytes(contents)
                part.replace(path)
        except (TypeError, ValueError, OSError) as error:
            raise InputError(f"{key} cannot be passed on: {error}. Give a path, an array or a table.") from None
        names[str(path)] = key
        return str(path)

    def text_for(key: str, value: Any) -> str:
        option = OPTIONS[verb].get(key)
        word = partial(input_for, key) if option and option.kind == "input" else _word
        if option and option.takes_list and option.kind != "input" and isinstance(value, Mapping):
            value = [_word({name: entry}) for name, entry in value.items()]
        several = option and option.takes_list and _is_list(value) and not _is_shape(option, value)
        text = ",".join(map(word, value)) if several else word(value)
        if option and _is_list(value) and not several and option.kind not in ("shape", "input", "text"):
            raise InputError(f"{key} takes one value here, not a list.")
        if not text:
            raise InputError(f"{key} is empty. Give a value, or leave it out.")
        return text

    try:
        flags = {key.replace("_", "-"): text_for(key, value) for key, value in options.items() if value is not None}
        yield [input_for("argument", each) for each in arguments if each is not None], flags
    except InputError as error:
        for path in kept:
            with suppress(OSError):
                path.rmdir() if path.is_dir() else path.unlink()
        if names:
            error.args = (re.sub("|".join(map(re.escape, names)), lambda path: names[path[0]], str(error)),)
        raise
    finally:
        held.clear()


def classes_among(value: Any) -> list[type[Named]]:
    """The user's own classes in a keyword's value, or in all the keywords."""
    if isinstance(value, dict | list | tuple | set):
        items = value.values() if isinstance(value, dict) else value
        return [
            own for item in items if isinstance(item, type | dict | list | tuple | set) for own in classes_among(item)
        ]
    return [value] if isinstance(value, type) and issubclass(value, Named) else []
