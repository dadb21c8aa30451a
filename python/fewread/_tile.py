from __future__ import annotations

import copy
import operator
from collections.abc import Iterable
from datetime import timedelta
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._keywords import classes_among, documented, flags_of
from ._parts import declarations
from ._reading import Matrix, Reference, reader_of
from ._results import Table, table_of_columns

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._options import TileOptions


class Tile:
    """A simulated tile with its faults: the truth. It never changes; `aged`, `stuck` and `remapped` make new ones."""

    @documented("tile")
    def __init__(self, **options: Unpack[TileOptions]) -> None:
        """The tile that `table` and `locate` simulate with the same options, seed and instance."""
        self._build(copy.deepcopy(dict(options)), [], 0)

    def _build(self, options: dict[str, Any], edits: list[tuple[int, int, str]], generation: int) -> Tile:
        with flags_of("tile", (), options) as (_, flags):
            self._handle = _core.make_tile(flags, edits, generation, declarations(classes_among(options)))
        self._options, self._edits, self._generation = options, edits, generation
        self.reader = reader_of(self._handle.reader())
        self.reference = Reference(self._handle.reference())
        return self

    def _derived(self, cells: Iterable[Iterable[int]] = (), action: str = "", **options: object) -> Tile:
        edits = [(operator.index(row), operator.index(col), action) for row, col in cells]
        return copy.copy(self)._build(self._options | options, self._edits + edits, self._generation + 1)

    @property
    def shape(self) -> tuple[int, int]:
        return self.reader.shape

    @property
    def faults(self) -> Table:
        """row, col, deviation and visible of every stuck cell."""
        return table_of_columns(self._handle.faults())

    @property
    def targets(self) -> Matrix:
        """The weights that it was programmed to, as its array holds them."""
        return self._handle.targets()

    @property
    def scales(self) -> Matrix:
        """What each row of the array is multiplied by to give the weights. With `scaling="tile"`, all are 1."""
        return np.array(self._handle.scales() or [1] * self.shape[0], np.float32)

    @property
    def weights(self) -> Matrix:
        """The weights that it holds now, faults included."""
        return self._handle.weights()

    def aged(self, age: float | str | timedelta) -> Tile:
        """The same devices and faults at another time since programming. Needs cell="pcm"."""
        return self._derived(age=age)

    def stuck(self, cells: Iterable[Iterable[int]], *, high: bool = True) -> Tile:
        """The same tile with the first device of each (row, col) stuck too, at its high or its low rail."""
        return self._derived(cells, "high" if high else "low")

    def remapped(self, cells: Iterable[Iterable[int]]) -> Tile:
        """The same tile with a healthy spare in place of each (row, col)."""
        return self._derived(cells, "remap")

    def __repr__(self) -> str:
        return f"<Tile {self.shape[0]} x {self.shape[1]}, {self._handle.describe()}, {len(self.faults['row'])} faults>"
