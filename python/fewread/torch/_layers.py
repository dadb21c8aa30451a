"""Which of a model's parameters are matrices, and the input vectors that each of them meets."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn

from .._core import InputError

CONVOLUTIONS = (nn.Conv1d, nn.Conv2d, nn.Conv3d)
TRANSPOSED = (nn.ConvTranspose1d, nn.ConvTranspose2d, nn.ConvTranspose3d)
EMBEDDINGS = (nn.Embedding, nn.EmbeddingBag)
MOST_VECTORS = 8192
"""Of one layer in one call. A convolution has far more, which are much alike."""


@dataclass(frozen=True, eq=False)
class Use:
    """A module that multiplies by one of its parameters."""

    name: str
    module: Any
    attribute: str = "weight"

    @property
    def inputs_first(self) -> bool:
        """Hugging Face's Conv1D, for one, stores inputs x outputs."""
        return isinstance(self.module, (*TRANSPOSED, *EMBEDDINGS)) or type(self.module).__name__ == "Conv1D"

    @property
    def bias_attribute(self) -> str | None:
        """None where the matrix's outputs are not those that the module's bias is added to."""
        if isinstance(self.module, nn.MultiheadAttention):
            return "in_proj_bias" if self.attribute == "in_proj_weight" else None
        return None if isinstance(self.module, (*TRANSPOSED, *EMBEDDINGS)) else "bias"


@dataclass(eq=False)
class Matrix:
    """One parameter, with every use that shares it. Tied layers that are analog share their tiles."""

    uses: list[Use]
    digital: str = ""
    vectors: int = field(default=0)

    @property
    def parameter(self) -> Tensor:
        weight: Tensor = getattr(self.uses[0].module, self.uses[0].attribute)
        return weight

    def of(self, stored: Tensor) -> Tensor:
        """As outputs x inputs."""
        return stored.flatten(1).T if self.uses[0].inputs_first else stored.flatten(1)

    def stored(self, matrix: Tensor) -> Tensor:
        return (matrix.T if self.uses[0].inputs_first else matrix).reshape(self.parameter.shape).to(self.parameter)


def uses_in(model: nn.Module) -> Iterator[Use]:
    for name, module in model.named_modules():
        prefix = name + "." if name else ""
        if (
            isinstance(module, (nn.Linear, *CONVOLUTIONS, *TRANSPOSED, *EMBEDDINGS))
            or type(module).__name__ == "Conv1D"
        ):
            yield Use(name or type(module).__name__, module)
        elif isinstance(module, nn.MultiheadAttention):
            for attribute in ("in_proj_weight", "q_proj_weight", "k_proj_weight", "v_proj_weight"):
                if getattr(module, attribute) is not None:
                    yield Use(prefix + attribute.removesuffix("_weight"), module, attribute)


def find_matrices(model: nn.Module, analog: str | None, vectors: Mapping[str, int]) -> list[Matrix]:
    """`vectors` has the uses that one batch ran, by name, in the order in which they last did."""
    try:
        pattern = None if analog is None else re.compile(analog)
    except re.error as error:
        raise InputError(
            f"analog: {analog!r} is not a regular expression ({error}). Write it like 'mlp|attn'."
        ) from None
    uses = list(uses_in(model))
    products = [use.name for use in uses if not isinstance(use.module, EMBEDDINGS)]
    last = list(vectors or products)[-1:]

    def why_digital(use: Use) -> str:
        if not isinstance(getattr(use.module, use.attribute), nn.Parameter):
            return "its weight is computed, as by pruning or a parametrization"
        if pattern:
            return "" if pattern.search(use.name) else "not chosen by the pattern"
        return "an embedding" if isinstance(use.module, EMBEDDINGS) else "the last layer" if use.name in last else ""

    matrices: dict[object, Matrix] = {}
    for use in uses:
        digital = why_digital(use)
        matrix = matrices.setdefault(use if digital else id(getattr(use.module, use.attribute)), Matrix([], digital))
        matrix.uses = sorted([*matrix.uses, use], key=lambda each: isinstance(each.module, EMBEDDINGS))
        matrix.vectors += vectors.get(use.name, 0)
    known = {id(getattr(use.module, use.attribute)) for use in uses}
    for name, module in model.named_modules():
        for attribute, parameter in module.named_parameters(recurse=False):
            if parameter.ndim > 1 and min(parameter.shape[:2]) > 1 and id(parameter) not in known:
                other = Use(f"{name}.{attribute}".lstrip("."), module, attribute)
                matrices[other] = Matrix([other], f"a {type(module).__name__} is not a kind that goes on tiles")
    return list(matrices.values())


def _patches(module: Any, x: Tensor, pick: Callable[[int], Tensor]) -> Tensor:
    """A convolution's input vectors. Those of its groups take turns on the same tiles."""
    axes = len(module.kernel_size)
    x = x if x.ndim == axes + 2 else x[None]
    mode = "constant" if module.padding_mode == "zeros" else module.padding_mode
    x = nn.functional.pad(x, module._reversed_padding_repeated_twice, mode)
    x = x.reshape(-1, module.in_channels // module.groups, *x.shape[2:])
    for axis, (size, stride, gap) in enumerate(zip(module.kernel_size, module.stride, module.dilation, strict=True)):
        x = x.unfold(2 + axis, gap * (size - 1) + 1, stride)[..., ::gap]
    x = x.movedim(1, 1 + axes)  # sample, positions, channel, taps
    places = x.shape[: 1 + axes]
    return x[torch.unravel_index(pick(places.numel()).to(x.device), places)].flatten(1)


def _attention_inputs(module: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> dict[str, list[Tensor]]:
    """By attribute. The module multiplies inside one call, so the last product's inputs are had by running it again."""
    query, key, value = (*arguments, *(keywords[name] for name in ("query", "key", "value")[len(arguments) :]))[:3]
    projection = module.out_proj
    identity = {"weight": torch.eye(module.embed_dim).to(projection.weight), "bias": None}
    with replaced({(projection, name): tensor for name, tensor in identity.items()}), torch.enable_grad():
        mixed = module.forward(*arguments, **keywords)[0].detach()
    inputs = {"in_proj_weight": [query, key, value], "weight": [mixed]}
    return inputs | {"q_proj_weight": [query], "k_proj_weight": [key], "v_proj_weight": [value]}


@contextmanager
def watching(model: nn.Module, see: Callable[[str, Tensor, int], None]) -> Iterator[None]:
    """Calls `see` with each use's name, some of its input vectors as rows, and how many there were."""
    random = torch.Generator().manual_seed(0)
    uses = [use for use in uses_in(model) if not isinstance(use.module, EMBEDDINGS)]

    def report(use: Use, x: Tensor) -> None:
        counts = []

        def pick(count: int) -> Tensor:
            counts.append(count)
            return torch.randperm(count, generator=random)[:MOST_VECTORS]

        if isinstance(use.module, CONVOLUTIONS):
            rows = _patches(use.module, x.detach(), pick)
        else:
            x = x.movedim(-1 - len(use.module.kernel_size), -1) if isinstance(use.module, TRANSPOSED) else x
            rows = x.detach().reshape(-1, x.shape[-1])
            rows = rows[pick(len(rows)).to(rows.device)]
        see(use.name, rows.float(), counts[0])

    def hook(module: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
        if not isinstance(module, nn.MultiheadAttention):
            return report(next(use for use in uses if use.module is module), [*arguments, *keywords.values()][0])
        inputs = _attention_inputs(module, arguments, keywords)
        for use in (use for use in uses if use.module in (module, module.out_proj)):
            for x in inputs[use.attribute]:
                report(use, x)
        return None

    modules = dict.fromkeys(use.module for use in uses)
    handles = [module.register_forward_pre_hook(hook, with_kwargs=True) for module in modules]
    try:
        yield
    finally:
        for handle in handles:
            handle.remove()


@contextmanager
def replaced(tensors: Mapping[tuple[Any, str], Tensor | None], learning: bool = False) -> Iterator[None]:
    """Gives modules other parameters for a while. The model's own are never written to, so its ties stay."""
    before = {(module, name): getattr(module, name) for module, name in tensors}
    parameters = {id(tensor): nn.Parameter(tensor, learning) for tensor in tensors.values() if tensor is not None}
    try:
        for (module, name), tensor in tensors.items():
            setattr(module, name, parameters.get(id(tensor)))
        yield
    finally:
        for (module, name), parameter in before.items():
            setattr(module, name, parameter)


@contextmanager
def evaluating(model: nn.Module) -> Iterator[None]:
    """Without dropout, gradients or updates to batch norm."""
    modes = {module: module.training for module in model.modules()}
    try:
        model.eval()
        with torch.no_grad():
            yield
    finally:
        for module, training in modes.items():
            module.training = training


def run_batch(model: nn.Module, batch: Any) -> Any:
    """On the model's own device. A mapping, as a tokenizer gives, stands for keywords."""
    device = next(model.parameters()).device

    def moved(value: Any) -> Any:
        return value.to(device) if isinstance(value, Tensor) else value

    return (
        model(**{key: moved(value) for key, value in batch.items()})
        if isinstance(batch, Mapping)
        else model(moved(batch))
    )
