"""A network as the library reads it. Nothing here needs PyTorch."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ._core import InputError
from ._reading import Matrix


class Layer(NamedTuple):
    name: str
    outputs: int
    inputs: int
    digital: str
    """Why it is not on tiles; empty for a layer that is."""
    positions: float
    """How many input vectors the first calibration batch gave it."""


Block = tuple[int, int, int]
"""A layer's number, the first of some of its inputs, and how many they are."""
Moments = tuple[list[float], Matrix] | None
Acting = Mapping[int, tuple[Matrix, list[float]]]
"""By layer, the weights that it acts as and a bias that is added."""


class DeclaredNetwork:
    """Named matrices and a score, for one call of a verb. studies/network/network.hpp describes each member."""

    name: str
    layers: list[Layer]
    scoring: tuple[str, bool, bool] | None
    calibrated: bool
    only_collects = False
    files: Sequence[str] = ()
    frozen: dict[str, str]

    def declared(self) -> "DeclaredNetwork":
        return self

    def weights(self, layer: int) -> Matrix:
        raise NotImplementedError

    def moments(self, blocks: list[Block]) -> list[Moments]:
        raise NotImplementedError

    def harms(self) -> list[list[float]]:
        raise NotImplementedError

    def score(self, acting: Acting) -> list[float]:
        raise NotImplementedError


def declared_network(network: Any) -> list[DeclaredNetwork]:
    if network is None:
        return []
    if not hasattr(network, "declared"):
        raise InputError(f"network is a {type(network).__name__}. Give fewread.torch.Network(model, score=...).")
    return [network.declared()]


def missing_extra(extra: str, error: ImportError) -> str:
    return f"this needs {error.name or 'a package that is missing'}. Run pip install 'fewread[{extra}]'."


def ready_task(model: str, task: str, data: str, analog: str, samples: int) -> DeclaredNetwork:
    try:
        from .torch import ready

        return ready(model, task, data, analog=analog or None, samples=samples or None).declared()
    except ImportError as error:
        raise InputError("--model: " + missing_extra("tasks", error)) from None
