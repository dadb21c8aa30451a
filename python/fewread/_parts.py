"""Device laws, fault patterns and drift corrections written in Python."""

import operator
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._core import InputError
from ._decoder import Declaration, Design
from ._interrupt import stoppable
from ._named import Declared, Named
from ._reading import Matrix, Reader, reader_of


class DeviceLaw(Named):
    """The physics of a device, as functions of standard normal draws z. Pass the class as `cell`.

    Conductances are arrays in uS, and ages are in seconds. Use no other random numbers: the same functions give the
    drift model, on a grid of z. A conductance below 0 becomes 0.
    """

    g_min: ClassVar[float] = 0.0
    g_max: ClassVar[float] = 100.0
    first_read: ClassVar[float] = 1.0
    """The age at which drift sets in. A budget tries an age between this and the oldest."""

    def program(self, targets: Matrix, z: Matrix) -> ArrayLike:
        """The conductances right after programming."""
        return targets

    def drift(self, targets: Matrix, programmed: Matrix, z: Matrix, age: float) -> ArrayLike:
        """The conductances at an age above 0. A device has the same z at every age, and another than in `program`."""
        return programmed

    def flicker(self, programmed: Matrix, age: float) -> ArrayLike:
        """With `flicker_noise`, the standard deviation of the noise at a check, as a share of the conductance."""
        return 0


class FaultPattern(Named):
    """Where faults fall. Pass the class as `fault_pattern`."""

    def place(self, shape: tuple[int, int], count: int, rng: np.random.Generator) -> Iterable[Sequence[Any]]:
        """`count` different cells. Each is (row, col), then optionally whether it sticks high, and its device."""
        raise NotImplementedError


class Gains(NamedTuple):
    """The corrected output is rows * (W (cols * x)) + patch @ directions @ x + bias. A number stands for every line."""

    rows: ArrayLike | None = None
    cols: ArrayLike | None = None
    bias: ArrayLike | None = None
    patch: ArrayLike | None = None
    directions: ArrayLike | None = None


class Correction(Named):
    """A correction for drift. Pass the class among the `methods` of `drift`, or the `corrections` of `loop`.

    A study makes an instance for each tile, with one design's entries as attributes.
    """

    designs: ClassVar[Sequence[Design]] = ({},)
    """The one that leaves the least error in the weights of other devices is used."""
    transposed: ClassVar[bool] = False
    """Whether it reads in both directions."""

    def prepare(self, reader: Reader, targets: Matrix, reads: int, rng: np.random.Generator) -> None:
        """Stores what it needs, right after programming. `reads` is what the study allows for each correction."""

    def correct(self, reader: Reader) -> Gains:
        """Reads the aged tile. A reader works only until the call returns."""
        raise NotImplementedError


def _finite(owner: str, what: str, values: Any, shape: tuple[int, ...]) -> Matrix:
    try:
        array = np.array(np.broadcast_to(np.asarray(values, np.float32), shape), order="C")
    except (TypeError, ValueError):
        array = np.array(np.nan, np.float32)
    if not np.isfinite(array).all():
        raise InputError(f"{owner} gave {reprlib.repr(values)} as {what}. Give finite numbers, in the shape {shape}.")
    return array


class _LawDeclaration(Declared):
    kind = "law"

    def __init__(self, law: type[DeviceLaw]) -> None:
        super().__init__(law)
        if not 0 <= law.g_min < law.g_max <= 1e6 or not law.first_read > 0:
            raise InputError(f"{self.name}: give 0 <= g_min < g_max, in uS, and a first_read above 0.")
        self.constants = float(law.g_min), float(law.g_max), float(law.first_read), law.flicker is not DeviceLaw.flicker
        self._law = law()

    def call(self, stage: str, *arguments: Any) -> Matrix:
        with stoppable():
            values = getattr(self._law, stage)(*(each[0] if np.ndim(each) else each for each in arguments))
        return _finite(self.name, f"the result of {stage}", values, arguments[0].shape)


class _PatternDeclaration(Declared):
    kind = "pattern"

    def __init__(self, pattern: type[FaultPattern]) -> None:
        super().__init__(pattern)
        if pattern.place is FaultPattern.place:
            raise InputError(f"{self.name} cannot run. Define place.")
        self._pattern = pattern

    def call(self, rows: int, cols: int, count: int, seed: int) -> list[tuple[int, int, bool | None, int | None]]:
        def fault(row: Any, col: Any, high: Any = None, device: Any = None) -> tuple[int, int, bool | None, int | None]:
            if not (0 <= row < rows and 0 <= col < cols and high in (None, 0, 1) and 0 <= (device or 0) < 64):
                raise ValueError
            rail, number = None if high is None else bool(high), None if device is None else operator.index(device)
            return operator.index(row), operator.index(col), rail, number

        with stoppable():
            placed = self._pattern().place((rows, cols), count, np.random.default_rng(seed))
            placed = list(placed) if isinstance(placed, Iterable) else placed
        try:
            faults = [fault(*each) for each in placed]
            if len(faults) != count or len({each[:2] for each in faults}) != count:
                raise ValueError
        except (TypeError, ValueError):
            raise InputError(
                f"{self.name} returned {reprlib.repr(placed)}. Return {count} different cells of a {rows} x {cols} "
                "tile, each as (row, col) or (row, col, high)."
            ) from None
        return faults


class _CorrectionDeclaration(Declared):
    kind = "correction"

    def __init__(self, correction: type[Correction]) -> None:
        super().__init__(correction)
        given = correction.designs
        if correction.correct is Correction.correct:
            raise InputError(f"{self.name} cannot run. Define correct.")
        if not isinstance(given, Sequence) or not given or not all(isinstance(design, Mapping) for design in given):
            raise InputError(f"{self.name}: write designs as a list, such as [{{'rank': 1}}, {{'rank': 4}}].")
        self._designs = {" ".join(f"{key}={value}" for key, value in design.items()): design for design in given}
        self._correction, self.designs, self.transposed = correction, list(self._designs), bool(correction.transposed)

    def prepare(self, design: str, reader: _core.Reader, targets: Matrix, reads: int, seed: int) -> Correction:
        with stoppable():
            instance = self._correction(**self._designs[design])
            instance.prepare(reader_of(reader), targets, reads, np.random.default_rng(seed))
        return instance

    def correct(self, instance: Correction, reader: _core.Reader) -> tuple[Any, ...]:
        rows, cols = reader.shape()
        with stoppable():
            found = instance.correct(reader_of(reader))
        if not isinstance(found, Gains) or (found.patch is None) != (found.directions is None):
            raise InputError(f"{self.name} must return fewread.Gains, with both patch and directions or neither.")
        rank = 0 if found.directions is None else len(np.atleast_2d(found.directions))
        lines: list[list[float]] = [
            [] if values is None else _finite(self.name, name, values, (count,)).tolist()
            for name, values, count in (
                ("rows", found.rows, rows),
                ("cols", found.cols, cols),
                ("bias", found.bias, rows),
            )
        ]
        patch = _finite(self.name, "patch", found.patch if rank else 0, (rows if rank else 0, rank))
        return *lines, patch, _finite(self.name, "directions", found.directions if rank else 0, (rank, cols))


def declarations(classes: Iterable[type[Named]] | type[Named]) -> list[Declared]:
    def declared(own: Any) -> Declared:
        kinds: dict[type, Callable[[Any], Declared]] = {
            DeviceLaw: _LawDeclaration,
            FaultPattern: _PatternDeclaration,
            Correction: _CorrectionDeclaration,
        }
        for base, declaration in kinds.items():
            if isinstance(own, type) and issubclass(own, base):
                return declaration(own)
        return Declaration(own)

    return [declared(each) for each in dict.fromkeys(classes if isinstance(classes, Iterable) else [classes])]
