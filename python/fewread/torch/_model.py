"""A PyTorch model with its score."""

import copy
import hashlib
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .. import _reading
from .._call import call
from .._core import InputError
from .._interrupt import stoppable
from .._network import Acting, Block, DeclaredNetwork, Layer, Moments
from .._results import Table, table_of_rows
from ._calibration import input_moments, output_harms
from ._layers import Matrix, evaluating, find_matrices, replaced, run_batch, watching


def _digest(value: Any, each: Callable[..., Iterable[str]] = map) -> str:
    """Of tensors in any nesting of lists and mappings. `each` maps over the outermost parts."""
    if isinstance(value, Tensor):
        flat = value.detach().to_dense().cpu().contiguous().flatten()
        return f"{value.dtype} {tuple(value.shape)} {hashlib.sha256(flat.view(torch.uint8).numpy().data).hexdigest()}"
    if isinstance(value, Mapping | list | tuple):
        parts = value.items() if isinstance(value, Mapping) else value
        return hashlib.sha256("\n".join(each(_digest, parts)).encode()).hexdigest()
    return repr(value) if isinstance(value, str | int | float) else type(value).__name__


class Network:
    """A model whose linear and convolutional layers go on tiles. The model is left as it was.

    `score(model)` returns one value for each sample, whose mean is the score, or a single number. With `logarithmic`
    the score is exp of that mean, as a perplexity is of the losses. `model(batch)` is called on each `calibration`
    batch, to learn the layers' inputs. `analog` is a regular expression for the names of the layers that go on tiles;
    without it, embeddings and the last layer stay digital. A score whose `name` is "accuracy" is in percent.
    """

    def __init__(
        self,
        model: nn.Module,
        score: Callable[[Any], Any] | None = None,
        calibration: Iterable[Any] = (),
        higher_is_better: bool = True,
        analog: str | None = None,
        *,
        logarithmic: bool = False,
        name: str = "score",
    ) -> None:
        if not isinstance(model, nn.Module) or isinstance(model, torch.jit.ScriptModule):
            raise InputError(f"the model is a {type(model).__name__}. Give a torch.nn.Module that is not scripted.")
        if score is not None and not callable(score):
            raise InputError("score must be a function of the model.")
        if isinstance(calibration, Tensor | Mapping):
            raise InputError("calibration is a list of batches. Write calibration=[batch].")
        self.model, self.score, self.calibration = model, score, list(calibration)
        self._scoring = (name, bool(higher_is_better), bool(logarithmic))
        self._files: list[str] = []
        self._learned: dict[object, Any] = {}
        vectors: dict[str, int] = {}

        def see(layer: str, _: Tensor, count: int) -> None:
            vectors[layer] = vectors.pop(layer, 0) + count

        with evaluating(model), watching(model, see):
            for batch in self.calibration[:1]:
                run_batch(model, batch)
        self._matrices = find_matrices(model, analog, vectors)
        if all(matrix.digital for matrix in self._matrices):
            names = ", ".join(matrix.uses[0].name for matrix in self._matrices[:8]) or "none"
            raise InputError(
                f"no layer of the model goes on tiles. Give a pattern such as analog='.*'. Its layers: {names}."
            )

    def layers(self, tile: int | tuple[int, int] = 256) -> Table:
        """Which layers go on how many tiles of this shape, and why the others stay digital."""
        rows, cols = (tile, tile) if isinstance(tile, int) else tile
        return table_of_rows(
            [
                {"layer": layer.name, "outputs": layer.outputs, "inputs": layer.inputs}
                | {"tiles": 0 if layer.digital else -(-layer.outputs // rows) * -(-layer.inputs // cols)}
                | {"digital": layer.digital}
                for layer in map(_layer, self._matrices)
            ]
        )

    def on_chip(self, **options: Any) -> nn.Module:
        """A copy of the model as one chip holds it after the last check of `fewread.loop` with these keywords.

        Without `methods`, nothing is repaired; without `waves` or `fault_rate`, no cell sticks after day one.
        """
        if unusable := {"out", "margin", "chips"} & set(options):
            raise InputError(f"{min(unusable)} has no effect on the model that one chip holds. Leave it out.")
        collector = _Collector(self)
        usual = {"methods": "none", "chips": 1, "accuracy_every": 10000} | (
            {} if "fault_rate" in options else {"waves": 0}
        )
        call("loop", (), usual | options | {"network": collector})
        with replaced(collector.tensors):
            # The chip's own weights are new, and need no copy.
            new = [getattr(module, name) for module, name in collector.tensors]
            held = copy.deepcopy(self.model, {id(parameter): parameter for parameter in new})
        for original, twin in zip(self.model.modules(), held.modules(), strict=True):
            for name, parameter in twin.named_parameters(recurse=False):
                own = getattr(original, name)
                parameter.requires_grad_(own is None or own.requires_grad)
        return held

    def declared(self) -> DeclaredNetwork:
        return _Declared(self)

    def __repr__(self) -> str:
        return repr(self.layers())


def _layer(matrix: Matrix) -> Layer:
    outputs, inputs = matrix.of(matrix.parameter).shape
    return Layer(" = ".join(use.name for use in matrix.uses), outputs, inputs, matrix.digital, matrix.vectors or 1)


class _Declared(DeclaredNetwork):
    def __init__(self, network: Network) -> None:
        self._network = network
        self.name = "the " + type(network.model).__name__
        self.layers = [_layer(matrix) for matrix in network._matrices]
        self.scoring = network._scoring if network.score else None
        self.calibrated = bool(network.calibration)
        self.files = network._files
        with ThreadPoolExecutor(torch.get_num_threads()) as threads:
            weights = _digest(network.model.state_dict(), threads.map)
        self.frozen = {
            "the model's weights": weights,
            "the list of analog layers": _digest([layer.name for layer in self.layers if not layer.digital]),
            "the kind of score": repr(self.scoring),
        }
        if not self.files:  # a ready task has its files' hashes
            self.frozen["the calibration data"] = _digest(network.calibration)
            with suppress(OSError, TypeError):
                self.frozen["the score's source"] = _digest(inspect.getsource(network.score))  # type: ignore[arg-type]
        # What was learned of the model holds as long as it is the same.
        if network._learned.get("of") != self.frozen:
            network._learned = {"of": self.frozen}

    def _learn(self, what: object, work: Callable[..., Any]) -> Any:
        network = self._network
        if what not in network._learned:
            with stoppable():
                network._learned[what] = work(network.model, network._matrices, network.calibration)
        return network._learned[what]

    def weights(self, layer: int) -> _reading.Matrix:
        matrix = self._network._matrices[layer]
        return np.ascontiguousarray(matrix.of(matrix.parameter.detach()).float().cpu().numpy())

    def moments(self, blocks: list[Block]) -> list[Moments]:
        return list(self._learn(tuple(blocks), partial(input_moments, blocks=blocks)))

    def harms(self) -> list[list[float]]:
        return list(self._learn("harms", output_harms))

    def _tensors(self, acting: Acting) -> dict[tuple[Any, str], Tensor | None]:
        tensors: dict[tuple[Any, str], Tensor | None] = {}
        for layer, (weights, bias) in acting.items():
            matrix = self._network._matrices[layer]
            stored = matrix.stored(torch.from_numpy(weights)).contiguous()
            for use in matrix.uses:
                tensors[use.module, use.attribute] = stored
                # A correction's bias rests on the mean input, which only calibration tells.
                if bias and use.bias_attribute and matrix.vectors:
                    own = getattr(use.module, use.bias_attribute)
                    tensors[use.module, use.bias_attribute] = torch.tensor(bias).to(stored) + (
                        0 if own is None else own.detach()
                    )
        return tensors

    def score(self, acting: Acting) -> list[float]:
        network = self._network
        assert network.score is not None
        with evaluating(network.model), replaced(self._tensors(acting)), stoppable():
            given = network.score(network.model)
        return _samples(given)


def _samples(given: Any) -> list[float]:
    try:
        parts: Sequence[Any] = given if isinstance(given, list | tuple) else [given]
        arrays = [part.detach().cpu().double().numpy() if isinstance(part, Tensor) else part for part in parts]
        values = np.concatenate([np.asarray(array).ravel() for array in arrays])
        if values.dtype.kind in "biuf" and len(values):
            return list(values.astype(float).tolist())
    except ValueError:
        pass
    raise InputError(f"the score returned a {type(given).__name__} without numbers. Return one for each sample.")


class _Collector(_Declared):
    def __init__(self, network: Network) -> None:
        super().__init__(network)
        self.scoring, self.only_collects = ("score", True, False), True
        self.tensors: dict[tuple[Any, str], Tensor | None] = {}

    def score(self, acting: Acting) -> list[float]:
        self.tensors = self._tensors(acting)
        return []
