from __future__ import annotations

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ._call import call
from ._core import InputError
from ._keywords import classes_among, documented
from ._reading import DIRECTIONS, Direction, Matrix, Probes, Reader, Readings, Reference
from ._results import Record, from_json, table_of_rows
from ._tile import Tile

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._options import CommissionOptions, LocateOptions, ProbesOptions

_CELL = {"row": "int64", "col": "int64", "deviation": "float64"}
_SUSPECT = _CELL | {"probability": "float64"}
_TABLES = {"cells": _SUSPECT, "doubtful": _SUSPECT, "truth": _CELL, "lines": {"kind": "str", "index": "int64"}}


def _fault_map(reply: dict[str, Any]) -> Record:
    parts = json.loads(reply["json"])
    found = Record({k: table_of_rows(v, _TABLES[k]) if k in _TABLES else from_json(v) for k, v in parts.items()})
    found.text, found.exit_status = reply["text"], reply["status"]
    return found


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
    if classes_among(given.get("method")) and not isinstance(reference, Reference):
        if source is None or reference is None:
            raise InputError(
                "a Python decoder needs a tile to read, as in locate(Tile(faults=16), method=YourDecoder)."
            )
        reference = Tile(weights=reference).reference
    if isinstance(reference, Reference):
        source = Reader(source, reference.shape) if callable(source) else source
        if not isinstance(source, Reader) and (not isinstance(source, Readings) or classes_among(given.get("method"))):
            raise InputError(
                "a Reference goes with a Reader, or with Readings and a built-in method. Give one of those first."
            )
        return _fault_map(
            call("locate", (), given, tile=(source._handle if isinstance(source, Reader) else source, reference))
        )
    if isinstance(source, Readings):
        for each in (each for each in DIRECTIONS if len(source.probes[each])):
            given |= {f"{each}_in": source.probes[each], f"{each}_out": source.outputs[each]}
    elif isinstance(source, Reader) or callable(source):
        given["hardware"] = source
    elif source is not None:
        raise InputError(f"a {type(source).__name__} cannot be read. Give a Tile, a Reader, Readings or a function.")
    return _fault_map(call("locate", (), given | {"reference": reference}))


@documented("commission")
def commission(
    source: Reader | Callable[[Direction, Matrix], Any] | None = None, /, **options: Unpack[CommissionOptions]
) -> Record:
    """Reads a new tile in full and stores it in `out`. Gives its day-one faults, as `locate` would."""
    return _fault_map(call("commission", (), dict(options) | ({"hardware": source} if source else {})))


@documented("probes")
def probes(**options: Unpack[ProbesOptions]) -> Probes:
    """The vectors to apply to your own tile, one a row. A direction that has none has no rows."""
    return Probes(*call("probes", (), options)["probes"])
