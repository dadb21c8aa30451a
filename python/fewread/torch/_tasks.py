"""Ready tasks: a model from the Hugging Face hub or a folder, scored on a user's data."""

import os
from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, Literal, NamedTuple

import torch
from torch import Tensor

from .._core import InputError
from .._network import missing_extra
from ._data import Images, held_out, labelled_texts, read_text, spread
from ._layers import run_batch
from ._model import Network

USUAL_SAMPLES = 1000
BATCH = 16
WINDOW = 512
"""Tokens in one sample of a language model."""
USUAL_WINDOWS = 16
CALIBRATION_WINDOWS = 8
MOST_CHARACTERS = 32
"""Of a token, in the mean. No more of a long text is tokenized than that would need."""


class Task(NamedTuple):
    score: Callable[[Any], Any]
    calibration: list[Any]
    files: list[str]


def _load(kind: str, name: str, **options: Any) -> Any:
    """No code of the model's own is run."""
    import transformers

    try:
        return getattr(transformers, kind).from_pretrained(name, trust_remote_code=False, **options)
    except (OSError, ValueError, KeyError) as error:
        cause = " ".join(str(error).split())[:300]
        raise InputError(
            f"--model: {name} cannot be loaded for this --task. Check its name. The hub's client says: {cause}"
        ) from None


def _chosen(items: Sequence[Any], samples: int | None, data: Path) -> list[Any]:
    if samples and samples > len(items):
        raise InputError(
            f"--samples: {data} has only {len(items)} to score, beside those for calibration. Ask for fewer."
        )
    return spread(items, samples or USUAL_SAMPLES)


def _accuracy(batches: Sequence[Any], labels: Sequence[int]) -> Callable[[Any], Tensor]:
    def score(model: Any) -> Tensor:
        logits = torch.cat([run_batch(model, batch).logits.cpu() for batch in batches])
        return 100 * ((logits.argmax(1) == torch.tensor(labels)) & logits.isfinite().all(1))

    return score


def _images(model: Any, name: str, data: Path, samples: int | None) -> Task:
    images = Images(data, model.config.id2label)
    prepare = _load("AutoImageProcessor", name)
    test = _chosen(images.test, samples, data)

    def batches(files: Sequence[Any]) -> list[Any]:
        groups = (files[first : first + BATCH] for first in range(0, len(files), BATCH))
        return [prepare(list(map(images.open, group)), return_tensors="pt")["pixel_values"] for group in groups]

    labels = [images.classes[file.parent.name] for file in test]
    return Task(_accuracy(batches(test), labels), batches(images.calibration), images.files(test + images.calibration))


def _text(model: Any, name: str, data: Path, samples: int | None) -> Task:
    tokenize = _load("AutoTokenizer", name)
    test, calibration = held_out(labelled_texts(data, model.config.id2label), data)

    def batches(texts: Sequence[tuple[str, int]]) -> tuple[list[Tensor], list[int]]:
        """Texts of one length go together, so that no padding is taken for an input."""
        tokens = tokenize([text for text, _ in texts], truncation=True, max_length=_window(model))["input_ids"]
        ordered = sorted(zip(tokens, texts, strict=True), key=lambda pair: len(pair[0]))
        groups = [torch.tensor(list(group)) for _, group in groupby((ids for ids, _ in ordered), key=len)]
        return [batch for group in groups for batch in group.split(BATCH)], [label for _, (_, label) in ordered]

    return Task(_accuracy(*batches(_chosen(test, samples, data))), batches(calibration)[0], [str(data)])


def _window(model: Any) -> int:
    return min(WINDOW, int(getattr(model.config, "max_position_embeddings", WINDOW)))


def _language(model: Any, name: str, data: Path, samples: int | None) -> Task:
    """Windows from the text's start are scored, and those at its end are for calibration."""
    text, length = read_text(data), _window(model)
    head, tail = (MOST_CHARACTERS * length * count for count in (samples or USUAL_WINDOWS, CALIBRATION_WINDOWS))
    text = text[:head] + text[head:][-tail:]
    tokens = torch.tensor(_load("AutoTokenizer", name)(text, add_special_tokens=False, verbose=False)["input_ids"])
    if len(tokens) < 2 * length:
        raise InputError(
            f"{data}: has {len(tokens)} tokens. Give at least {2 * length}, a window each to score and calibrate."
        )
    windows = list(tokens[: len(tokens) // length * length].view(-1, 1, length))
    kept = min(max(len(windows) // 3, 1), CALIBRATION_WINDOWS)
    test = _chosen(windows[:-kept][: samples or USUAL_WINDOWS], samples, data)

    def score(model: Any) -> list[Tensor]:
        logits = (run_batch(model, {"input_ids": window}).logits[0, :-1].float() for window in test)
        return [
            torch.nn.functional.cross_entropy(own, window[0, 1:].to(own.device))
            for own, window in zip(logits, test, strict=True)
        ]

    return Task(score, windows[-kept:], [str(data)])


TASKS = {
    "images": ("AutoModelForImageClassification", _images),
    "text": ("AutoModelForSequenceClassification", _text),
    "language": ("AutoModelForCausalLM", _language),
}


def ready(
    model: str | os.PathLike[str],
    task: Literal["images", "text", "language"] | str,
    data: str | os.PathLike[str],
    *,
    analog: str | None = None,
    samples: int | None = None,
) -> Network:
    """The Network of `--model`, `--task` and `--data`. It runs on the GPU if PyTorch sees one."""
    if task not in TASKS:
        raise InputError(f"{task!r} is not a task. Valid: {', '.join(TASKS)}.")
    if not Path(data).exists():
        raise InputError(f"--data: {os.fspath(data)} does not exist. Check the path.")
    try:
        import transformers
    except ImportError as error:
        raise ImportError(missing_extra("tasks", error), name=error.name) from error
    transformers.utils.logging.disable_progress_bar()
    kind, make = TASKS[task]
    loaded, report = _load(kind, os.fspath(model), output_loading_info=True)
    if missing := sorted(report["missing_keys"]):
        raise InputError(
            f"--model: {model} has no trained {missing[0]}, so it was not made for --task {task}. Give one that was."
        )
    loaded = loaded.float().to("cuda" if torch.cuda.is_available() else "cpu")
    own = make(loaded, os.fspath(model), Path(data), samples)
    predicts = task == "language"
    name = "perplexity" if predicts else "accuracy"
    network = Network(loaded, own.score, own.calibration, not predicts, analog, logarithmic=predicts, name=name)
    network._files = own.files
    return network
