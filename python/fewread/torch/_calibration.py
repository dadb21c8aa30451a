"""What calibration batches say of a model: each matrix's inputs, and how much each of its outputs matters."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from .._core import InputError
from .._network import Block, Moments
from ._layers import Matrix, evaluating, replaced, run_batch, watching

DRAWS = 8
"""Backward passes for the harms."""


def _layer_of(matrices: Sequence[Matrix]) -> dict[str, int]:
    return {use.name: layer for layer, matrix in enumerate(matrices) if not matrix.digital for use in matrix.uses}


def input_moments(
    model: nn.Module, matrices: Sequence[Matrix], batches: Sequence[Any], blocks: Sequence[Block]
) -> list[Moments]:
    """The mean and the second moment of each block of inputs. None for a layer that no batch ran."""
    layer_of = _layer_of(matrices)
    sums: dict[Block, Any] = defaultdict(float)
    squares: dict[Block, Any] = defaultdict(float)
    counts: dict[Block, int] = defaultdict(int)

    def see(name: str, rows: Tensor, _: int) -> None:
        for block in (block for block in blocks if block[0] == layer_of.get(name)):
            x = rows[:, block[1] : block[1] + block[2]]
            sums[block] += x.sum(0).cpu().double()
            squares[block] += (x.T @ x).cpu().double()
            counts[block] += len(x)

    with evaluating(model), watching(model, see):
        for batch in batches:
            run_batch(model, batch)
    for block, square in squares.items():
        if not square.isfinite().all():
            name = matrices[block[0]].uses[0].name
            raise InputError(f"calibration: the inputs of layer {name!r} are not all finite. Check the batches.")
    return [
        ((sums[block] / counts[block]).tolist(), (squares[block] / counts[block]).float().numpy())
        if counts[block]
        else None
        for block in blocks
    ]


def _tensors_in(output: Any) -> Iterator[Tensor]:
    if isinstance(output, Tensor) and output.requires_grad:
        yield output
    elif isinstance(output, Mapping | list | tuple):
        for part in output.values() if isinstance(output, Mapping) else output:
            yield from _tensors_in(part)


def _random_projection(output: Any, random: torch.Generator) -> Tensor | None:
    """Its gradient squared is, in the mean, the Fisher information of logits, or the outputs' own gradient squared."""
    logits = getattr(output, "logits", None)
    first = next(_tensors_in(output if logits is None else logits), None)
    if first is None:
        return None
    noise = torch.randn(first.shape, generator=random).to(first.device)
    if logits is None or first.shape[-1] == 1:
        return (first * noise).sum()
    return (first.float().log_softmax(-1) * (first.detach().float().softmax(-1).sqrt() * noise)).sum()


def output_harms(model: nn.Module, matrices: Sequence[Matrix], batches: Sequence[Any]) -> list[list[float]]:
    """For each output, its weights' squared gradients over the inputs' mean square. Empty without gradients."""
    layer_of = _layer_of(matrices)
    analog = {layer: matrix for layer, matrix in enumerate(matrices) if not matrix.digital}
    energies: dict[int, list[float]] = defaultdict(list)
    harms = {
        layer: torch.zeros(len(matrix.of(matrix.parameter)), dtype=torch.float64) for layer, matrix in analog.items()
    }
    learning = {
        (use.module, use.attribute): matrix.parameter.detach() for matrix in analog.values() for use in matrix.uses
    }
    random = torch.Generator().manual_seed(0)

    def see(name: str, rows: Tensor, _: int) -> None:
        energies[layer_of.get(name, -1)].append(rows.square().sum(1).mean().item())

    with evaluating(model), replaced(learning, learning=True), watching(model, see), torch.enable_grad():
        for draw in range(DRAWS if batches else 0):
            projection = _random_projection(run_batch(model, batches[draw * len(batches) // DRAWS]), random)
            if projection is None:
                return []
            uses = [(layer, use) for layer, matrix in analog.items() for use in matrix.uses]
            weights = [getattr(use.module, use.attribute) for _, use in uses]
            for (layer, _), gradient in zip(
                uses, torch.autograd.grad(projection, weights, allow_unused=True), strict=True
            ):
                if gradient is not None:
                    harms[layer] += analog[layer].of(gradient.to_dense()).float().square().sum(1).cpu()
    for layer, matrix in analog.items():
        seen = energies[layer] or [matrix.of(matrix.parameter).shape[1]]
        harms[layer] /= sum(seen) / len(seen) + 1e-30
    largest = max(own.max().item() for own in harms.values())
    if not 0 < largest < float("inf") or any(own.isnan().any() for own in harms.values()):
        return []
    # An output that these batches left idle may still matter on others.
    return [((harms[n] + 0.1 * harms[n].mean()) / largest).tolist() if n in harms else [] for n in range(len(matrices))]
