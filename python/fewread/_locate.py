from __future__ import annotations

import json
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._command import output_of
from ._core import InputError
from ._decoder import declarations
from ._keywords import decoders_among, documented, words_of
from ._reading import DIRECTIONS, Direction, Matrix, Probes, Reader, Readings, Reference
from ._results import Record, from_json, table_of_rows
from ._tile import Tile

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._options import LocateOptions, ProbesOptions

_CELL = {"row": "int64", "col": "int64", "deviation": "float64"}
_SUSPECT = _CELL | {"probability": "float64"}
_TABLES = {"cells": _SUSPECT, "doubtful": _SUSPECT, "truth": _CELL, "lines": {"kind": "str", "index": "int64"}}


def _fault_map(printed: str) -> Record:
    parts = json.loads(printed)
    found = Record({k: table_of_rows(v, _TABLES[k]) if k in _TABLES else from_json(v) for k, v in parts.items()})
    found.exit_status = int(found.status not in ("clean", "located"))
    return found


def _against_reference(source: object, reference: Reference, options: Mapping[str, Any]) -> tuple[str, str]:
    own = declarations(decoders_among(options))
    if callable(source):
        source = Reader(source, reference.shape)
    with words_of("locate", (), options) as words:
        if isinstance(source, Reader):
            return _core.locate_with_reader(source._handle, reference._handle, words, own)
        if isinstance(source, Readings) and not own:
            return _core.locate_in_readings(source, reference._handle, words)
    raise InputError("a Reference goes with a Reader, or with Readings and a built-in method. Give one of those first.")


@documented("locate")
def locate(
    source: Tile | Reader | Readings | Callable[[Direction, Matrix], Any] | None = None,
    /,
    reference: Any = None,
    **options: Unpack[LocateOptions],
) -> Record:
    """Finds the stuck cells of one tile: status, reads, cells, lines and more, as in the command's JSON.

    `source` is a Tile, a Reader, Readings, or a function of a direction and a probe. With `reference` as a matrix or a
    file, every option of the command applies. With a Reference, only method, noise, reads, design, max_reads,
    max_faults, visible, stuck_high_share and seed do, and `method` may be a Decoder class.
    """
    given: dict[str, Any] = dict(options)
    if isinstance(source, Tile):
        reference = source.reference if reference is None else reference
        source = source.reader
    if decoders_among(given) and not isinstance(reference, Reference):
        if source is None or reference is None:
            raise InputError(
                "a Python decoder needs a tile to read, as in locate(Tile(faults=16), method=YourDecoder)."
            )
        reference = Tile(weights=reference).reference
    if isinstance(reference, Reference):
        printed, text = _against_reference(source, reference, given)
        found = _fault_map(printed)
        found.text = text
        return found
    if given.get("format"):
        raise InputError("format has no effect here: the result is a Record. Give out for files.")
    if isinstance(source, Readings):
        for each in (each for each in DIRECTIONS if len(source.probes[each])):
            given |= {f"{each}_in": source.probes[each], f"{each}_out": source.outputs[each]}
    elif isinstance(source, Reader) or callable(source):
        given["hardware"] = source
    elif source is not None:
        raise InputError(f"a {type(source).__name__} cannot be read. Give a Tile, a Reader, Readings or a function.")
    return _fault_map(output_of("locate", (), given | {"reference": reference, "format": "json"})[1])


@documented("probes")
def probes(**options: Unpack[ProbesOptions]) -> Probes:
    """The vectors to apply to your own tile, one a row. A direction that has none has no rows."""
    with tempfile.TemporaryDirectory(prefix="fewread-") as scratch:
        _, printed = output_of("probes", (), {**options, "out": options.get("out") or scratch, "format": "json"})
        files = {Path(row["file"]).name: row["file"] for row in json.loads(printed)}
        forward, transposed = (
            np.loadtxt(files[name], np.float32, delimiter=",", ndmin=2)
            if name in files
            else np.empty((0, 0), np.float32)
            for name in ("forward-in.csv", "transposed-in.csv")
        )
    return Probes(forward, transposed)
