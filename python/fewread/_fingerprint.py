"""The hash of a decoder's source: its methods and values, and all of its author's code and values that they name.

It goes by members and not by files, since a notebook's class has no file, and a file holds more than the decoder.
"""

import dis
import functools
import hashlib
import inspect
import linecache
import os
import site
import sys
import sysconfig
import textwrap
from collections.abc import Iterator, Mapping
from enum import Enum
from pathlib import PurePath
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

_FOLDERS = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())
_INSTALLED = tuple(folder + os.sep for folder in _FOLDERS)
_PLAIN = (type(None), bool, int, float, complex, str, bytes, range, slice, PurePath)


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes_in(constant)


class Fingerprint:
    """Each file is read once, when it is first met, so an edit that Python has not loaded changes nothing."""

    def __init__(self, root: type) -> None:
        self._root = root
        self._lines: dict[str, list[str]] = {}
        self._seen: dict[int, object] = {}
        self.hash()

    def hash(self) -> str:
        return hashlib.sha256(self.text().encode()).hexdigest()

    def text(self) -> str:
        walker = object.__new__(Fingerprint)
        walker._root, walker._lines, walker._seen = self._root, self._lines, {}
        return walker._text(self._root).encode(errors="backslashreplace").decode()

    def _is_authors(self, module: str | None) -> bool:
        package = (module or "").partition(".")[0]
        if package == self._root.__module__.partition(".")[0] or package == "__main__":
            return True
        file = getattr(sys.modules.get(module or ""), "__file__", None)
        return package != __package__ and file is not None and not file.startswith(_INSTALLED)

    def _source(self, code: CodeType) -> str:
        """Where Python keeps no source, as at its plain prompt, the bytecode stands in."""
        if code.co_filename not in self._lines:
            linecache.checkcache(code.co_filename)
            self._lines[code.co_filename] = linecache.getlines(code.co_filename)
        if lines := self._lines[code.co_filename][code.co_firstlineno - 1 :]:
            return textwrap.dedent("".join(inspect.getblock(lines))).strip()
        parts = [(each.co_code, each.co_names, each.co_consts) for each in _codes_in(code)]
        return self._text(parts)

    def _function(self, function: FunctionType) -> str:
        codes = list(_codes_in(function.__code__))
        steps = [step for code in codes for step in dis.get_instructions(code)]
        names = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        used = {name: function.__globals__[name] for name in sorted(names) if name in function.__globals__}
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            if name != "__class__" and cell != type(cell)():
                used[name] = cell.cell_contents
        attributes = sorted({name for code in codes for name in code.co_names})
        modules = [value for value in used.values() if isinstance(value, ModuleType)]
        for module in modules:
            for name in attributes if self._is_authors(module.__name__) else ():
                if name in vars(module):
                    value = used[f"{module.__name__}.{name}"] = vars(module)[name]
                    modules += [value] if isinstance(value, ModuleType) and value not in modules else []
        return self._source(function.__code__) + self._text([used, function.__defaults__, function.__kwdefaults__])

    def _class(self, kind: type) -> str:
        # Python and dataclasses add members of their own, which differ between releases.
        members = {
            name: member
            for name, member in sorted(vars(kind).items())
            if name not in ("_abc_impl", "_fingerprint")
            and not (name.startswith("__") and not self._is_written(inspect.unwrap(member)))
        }
        return self._text([kind.__bases__, members])

    def _is_written(self, member: object) -> bool:
        return isinstance(member, FunctionType) and not member.__code__.co_filename.startswith(
            ("<string>", *_INSTALLED)
        )

    def _text(self, value: Any) -> str:
        if isinstance(value, np.ndarray | np.generic):
            contents = self._text(value.tolist()).encode() if value.dtype == object else value.tobytes()
            return f"array {value.dtype.str} {value.shape} {hashlib.sha256(contents).hexdigest()}"
        if isinstance(value, Enum):
            return value.name + self._text(value.value)
        if isinstance(value, _PLAIN):
            return repr(value)
        if isinstance(value, ModuleType):
            return f"module {value.__name__}"
        if id(value) in self._seen:
            return "itself"
        self._seen[id(value)] = value
        try:
            return self._compound(value)
        finally:
            if not isinstance(value, FunctionType | type):  # equal values read the same, whether shared or not
                del self._seen[id(value)]

    def _compound(self, value: Any) -> str:
        if isinstance(value, list | tuple):
            return "[" + ", ".join(map(self._text, value)) + "]"
        if isinstance(value, set | frozenset):
            return "{" + ", ".join(sorted(map(self._text, value))) + "}"
        if isinstance(value, Mapping):
            return self._text(list(value.items()))
        if isinstance(value, property):
            return self._text(value.fget)
        if isinstance(value, MethodType):
            return self._text([value.__func__, value.__self__])
        if isinstance(value, functools.partial):
            return self._text([value.func, value.args, value.keywords])
        if isinstance(value, functools.cached_property):
            return self._text(value.func)
        if isinstance(value, FunctionType) and self._is_authors(value.__globals__.get("__name__")):
            return self._function(value)
        if isinstance(value, type):
            return self._class(value) if self._is_authors(value.__module__) else value.__name__
        if isinstance(value, staticmethod | classmethod) or "__wrapped__" in getattr(value, "__dict__", ()):
            return self._text(value.__wrapped__)
        if self._is_authors(type(value).__module__):
            return self._text([type(value), getattr(value, "__dict__", None)])
        return str(getattr(value, "__name__", "an installed library's object"))
