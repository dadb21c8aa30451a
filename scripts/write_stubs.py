"""Writes the types of the Python functions' keywords from the verbs' options.

After scripts/test.sh has built the module: PYTHONPATH=build/python build/venv/bin/python scripts/write_stubs.py
"""

from pathlib import Path

from fewread._keywords import OPTIONS, Option

STUB = Path(__file__).resolve().parents[1] / "python" / "fewread" / "_options.pyi"
HEAD = """\
# Written by scripts/write_stubs.py.
# fmt: off
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from os import PathLike
from typing import Any, Literal, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from ._decoder import Decoder
from ._parts import Correction, DeviceLaw, FaultPattern
from ._reading import Reader

_Path: TypeAlias = str | PathLike[str]
_Data: TypeAlias = _Path | ArrayLike | Mapping[str, Any]
"""
BY_KIND = {
    "flag": "bool",
    "integer": "int",
    "number": "float",
    "fraction": "float | str",
    "duration": "float | str | timedelta",
    "shape": "int | str | tuple[int, int]",
    "text": "_Path",
    "input": "_Data",
    "energy": "float | str",
    "conductance": "float | str",
}
BY_NAME = {"design": "str | Mapping[str, Any]", "hardware": "str | Reader | Callable[..., Any]"}
OWN_CLASSES = {
    "cell": "DeviceLaw",
    "fault-pattern": "FaultPattern",
    "corrections": "Correction",
    "text methods": "Correction",
}
# Parameters of the functions themselves, or of no use to them.
LEFT_OUT = {"locate": {"reference"}, "mma": {"a", "b", "c", "out", "timing"}}


def type_of(option: Option) -> str:
    one = BY_NAME.get(option.name) or BY_KIND.get(option.kind) or f"Literal{option.choices}".replace("'", '"')
    if "omp" in option.choices:
        one = "str | type[Decoder]"
    if own := OWN_CLASSES.get(option.name if option.kind != "text" else f"text {option.name}"):
        one = f"str | type[{own}]"
    if option.takes_list:
        one = "str | Iterable[str]" if one.startswith("Literal") else f"{one} | Iterable[{one}]"
    return f"{one} | None"


def stub() -> str:
    """Keywords that several verbs share are written once, in a base class for each set of verbs."""
    sharers: dict[str, list[str]] = {}
    for verb, options in sorted(OPTIONS.items()):
        for key in (key for key in options if key not in LEFT_OUT.get(verb, ())):
            sharers.setdefault(f"    {key}: {type_of(options[key])}\n", []).append(verb)
    groups: dict[tuple[str, ...], str] = {}
    for line, verbs in sharers.items():
        groups[tuple(verbs)] = groups.get(tuple(verbs), "") + line
    bases = {verbs: f"_Shared{number}" for number, verbs in enumerate(key for key in groups if len(key) > 1)}
    text = HEAD + "".join(f"\nclass {name}(TypedDict, total=False):\n{groups[verbs]}" for verbs, name in bases.items())
    for verb in sorted(OPTIONS):
        inherited = ", ".join(name for verbs, name in bases.items() if verb in verbs)
        own = "\n" + groups[verb,] if (verb,) in groups else " ...\n"
        text += f"\nclass {verb.title().replace('-', '')}Options({inherited}, total=False):{own}"
    return text


if __name__ == "__main__":
    STUB.write_text(stub())
