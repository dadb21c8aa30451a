"""Decoders written in Python."""

import math
import re
import reprlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._core import InputError
from ._interrupt import stoppable
from ._named import Declared, Named
from ._reading import Reader, Readings, Reference, reader_of
from ._results import Record

Design: TypeAlias = Mapping[str, bool | int | float | str]
Cells: TypeAlias = Iterable[Sequence[Any]]


class Noise(NamedTuple):
    """Variances, in squared units of the weights: from each driven cell, from each output, and fixed for each cell."""

    cell: float = 0.0
    output: float = 0.0
    fixed: float = 0.0

    def variance(self, probe_energy: Any, repeats: int = 1) -> Any:
        """Of one output of a probe with this squared length, averaged over `repeats` reads."""
        return (self.cell * probe_energy + self.output) / repeats + self.fixed * probe_energy


class Request(NamedTuple):
    """The least deviation that counts, in units of `reference.top`, and the hints that the decoder declared."""

    visible: float = 0.1
    max_faults: int | None = None
    noise: Noise | None = None


@dataclass
class FaultMap:
    """An answer. A cell is (row, col), then optionally its deviation and probability. Rows and cols are whole lines."""

    cells: Cells = ()
    rows: Iterable[int] = ()
    cols: Iterable[int] = ()
    sparse: bool = True


Answer: TypeAlias = Cells | FaultMap | Record


class Decoder(Named):
    """Define `design` and `decode` for fixed probes, or `locate` to choose each probe from the reads so far.

    Pass the class to a study. It makes an instance for each tile, with one design's entries as attributes.
    """

    designs: ClassVar[Sequence[Design] | Sequence[Sequence[Design]]] = ({},)
    """A ladder from the cheapest design up, or several ladders. Beyond 16 rungs, each must be better than the last."""
    needs_noise: ClassVar[bool] = False
    """Get `request.noise`, and be charged the reads that measure it."""
    needs_bound: ClassVar[bool] = False
    """Get `request.max_faults`."""
    calibration_f1: ClassVar[float] = 0.93
    """The cheapest design that reaches this on the calibration split is used."""
    repeats: int = 1
    """How often each probe of `design` is read."""
    forward_only: bool = False
    """Set before `design` runs: whether the tile refuses transposed reads."""

    def design(self, shape: tuple[int, int], rng: np.random.Generator) -> tuple[ArrayLike | None, ArrayLike | None]:
        """The forward and the transposed probes, one a row, with entries within +-1."""
        raise NotImplementedError

    def decode(self, readings: Readings, reference: Reference, request: Request) -> Answer:
        """The stuck cells."""
        raise NotImplementedError

    def locate(self, reader: Reader, reference: Reference, request: Request, rng: np.random.Generator) -> Answer:
        """The stuck cells. The reader and the reference work only until this returns."""
        self.forward_only = reader.forward_only
        probes = self.design(reader.shape, rng)
        if not isinstance(probes, tuple | list) or len(probes) != 2:
            raise InputError(f"{self.name}: design must return a pair: forward probes, and transposed probes or None.")
        return self.decode(reader.read_all(*probes, repeats=self.repeats), reference, request)


class Declaration(Declared):
    """A Decoder as python/own_methods.cpp reads it."""

    def __init__(self, decoder: type[Decoder]) -> None:
        if not isinstance(decoder, type) or not issubclass(decoder, Decoder) or decoder is Decoder:
            raise InputError(f"{decoder!r} is not a decoder. Give a class that derives from fewread.Decoder.")
        super().__init__(decoder)
        self.decoder = decoder
        self.adaptive = decoder.locate is not Decoder.locate
        if not self.adaptive and (decoder.design is Decoder.design or decoder.decode is Decoder.decode):
            raise InputError(f"{self.name} cannot run. Define design and decode, or define locate.")
        self.needs_noise, self.needs_bound = bool(decoder.needs_noise), bool(decoder.needs_bound)
        self.calibration_f1 = float(decoder.calibration_f1)
        if not 0 <= self.calibration_f1 <= 1:
            raise InputError(f"{self.name}: calibration_f1 is {self.calibration_f1}. Give a value from 0 to 1.")
        self._read_designs(decoder.designs)

    def _read_designs(self, given: Any) -> None:
        def is_ladder(ladder: Any) -> bool:
            return isinstance(ladder, Sequence) and len(ladder) > 0 and all(isinstance(d, Mapping) for d in ladder)

        ladders = [given] if is_ladder(given) else given
        if not isinstance(ladders, Sequence) or not ladders or not all(map(is_ladder, ladders)):
            raise InputError(f"{self.name}: write designs as a list, such as [{{'reads': 8}}, {{'reads': 16}}].")
        values: dict[str, list[Any]] = {}
        for key, value in (entry for ladder in ladders for design in ladder for entry in design.items()):
            if not str(key).isidentifier() or not re.fullmatch(r"[^\s,=]+", str(value)):
                raise InputError(f"{self.name}: {key}={value!r} cannot be in a design. Give a number or one word.")
            values.setdefault(key, [getattr(self.decoder, key, value)]).append(value)
        types = {"b": "bool", "i": "int", "u": "int", "f": "float", "U": "str"}
        self._types = {key: types.get(np.array(each).dtype.kind, "str") for key, each in values.items()}
        self.parameters = [(key.replace("_", "-"), self._types[key], str(each[0])) for key, each in values.items()]
        self.ladders = [[" ".join(f"{k}={v}" for k, v in design.items()) for design in ladder] for ladder in ladders]

    def call(
        self,
        design: dict[str, str],
        reader: _core.Reader,
        reference: _core.Reference,
        visible: float,
        max_faults: int | None,
        noise: tuple[float, float, float] | None,
        seed: int,
    ) -> tuple[list[tuple[int, int, float, float]], list[int], list[int], bool]:
        parsers: dict[str, Any] = {"bool": "true".__eq__, "int": int, "float": float, "str": str}
        entries = {key: parsers[kind](design[key.replace("_", "-")]) for key, kind in self._types.items()}
        request = Request(visible, max_faults, Noise(*noise) if noise else None)
        with stoppable():
            decoder = self.decoder(**entries)
            answer = decoder.locate(reader_of(reader), Reference(reference), request, np.random.default_rng(seed))
            return self._checked(answer, *reader.shape())

    def _checked(
        self, answer: Any, rows: int, cols: int
    ) -> tuple[list[tuple[int, int, float, float]], list[int], list[int], bool]:
        if isinstance(answer, Record):
            lines = [answer.lines["index"][answer.lines["kind"] == kind] for kind in ("row", "col")]
            cells = zip(*(answer.cells[name] for name in ("row", "col", "deviation", "probability")), strict=True)
            answer = FaultMap(cells, lines[0], lines[1], answer.status != "not-sparse")
        if isinstance(answer, tuple) and len(answer) == 2 and all(isinstance(each, np.ndarray) for each in answer):
            raise InputError(f"{self.name} returned two arrays, as np.nonzero does. Return zip(rows, cols).")
        found = answer if isinstance(answer, FaultMap) else FaultMap(answer)

        def refusal(what: object) -> InputError:
            return InputError(
                f"{self.name} returned {reprlib.repr(what)}. Return a list of (row, col) or (row, col, deviation), "
                f"with whole numbers from 0 on a {rows} x {cols} tile and a finite deviation."
            )

        def index(value: Any, count: int) -> int:
            if value != int(value) or not 0 <= value < count:
                raise ValueError
            return int(value)

        def suspect(
            row: Any, col: Any, deviation: Any = 0, probability: Any = math.nan
        ) -> tuple[int, int, float, float]:
            if not abs(deviation) < 1e30:
                raise ValueError
            return index(row, rows), index(col, cols), float(deviation), float(probability)

        def each(items: Any, check: Any) -> Any:
            if not isinstance(items, Iterable):
                raise refusal(items)
            for item in items:
                try:
                    yield check(item)
                except (TypeError, ValueError, OverflowError):
                    raise refusal(item) from None

        unique = {cell[:2]: cell for cell in each(found.cells, lambda cell: suspect(*cell))}
        whole_rows = sorted(set(each(found.rows, lambda row: index(row, rows))))
        whole_cols = sorted(set(each(found.cols, lambda col: index(col, cols))))
        if not found.sparse:
            return [], [], [], False
        return list(unique.values()), whole_rows, whole_cols, True
