"""The verbs. Wherever one reads a file, an array, a table or a mapping serves too.

A study returns its tables, and its keywords may hold your own classes; `decoders` is for those that a file names.
`network` is a fewread.torch.Network in place of the built-in one.
Each other verb returns its JSON as a Table or a Record, whose `exit_status` is 1 where a check failed. With `format`,
the result is a Record whose `text` is what the command printed.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

from . import _core
from ._call import call, result_of
from ._core import InputError
from ._keywords import documented
from ._named import Named
from ._results import Record, StudyResult, Table, from_json

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from . import _options
    from .torch import Network


class Run(Record):
    """id, claim, verdict, counted, entry, seed, folder and clauses, with the study's tables in `result`."""

    result: StudyResult


@documented("table")
def table(*, decoders: Iterable[type[Named]] = (), **options: Unpack[_options.TableOptions]) -> StudyResult:
    """Counts the reads that each method needs to locate stuck cells."""
    return StudyResult(call("table", (), options, decoders)["tables"])


@documented("budget")
def budget(
    *, network: Network | None = None, decoders: Iterable[type[Named]] = (), **options: Unpack[_options.BudgetOptions]
) -> StudyResult:
    """Finds the fewest reads that meet a target."""
    return StudyResult(call("budget", (), {**options, "network": network}, decoders)["tables"])


@documented("drift")
def drift(
    *, network: Network | None = None, decoders: Iterable[type[Named]] = (), **options: Unpack[_options.DriftOptions]
) -> StudyResult:
    """Compares corrections for drift."""
    return StudyResult(call("drift", (), {**options, "network": network}, decoders)["tables"])


@documented("loop")
def loop(
    *, network: Network | None = None, decoders: Iterable[type[Named]] = (), **options: Unpack[_options.LoopOptions]
) -> StudyResult:
    """Simulates a chip's life: locate, confirm and repair. A decoder of your own needs `reads` in its designs."""
    return StudyResult(call("loop", (), {**options, "network": network}, decoders)["tables"])


@documented("chip")
def chip(name: Any = None, /, **options: Unpack[_options.ChipOptions]) -> Any:
    """A Table of a preset's or a file's figures, each with its source. Without a name, the presets."""
    return result_of("chip", [name], options)


@documented("fit-device")
def fit_device(*measurements: Any, **options: Unpack[_options.FitDeviceOptions]) -> Any:
    """Writes a device file from files or tables of target, time and value, and compares the fit with them."""
    return result_of("fit-device", measurements, options)


@documented("register")
def register(
    file: str | os.PathLike[str],
    /,
    *,
    network: Network | None = None,
    decoders: Iterable[type[Named]] = (),
    **options: Unpack[_options.RegisterOptions],
) -> Record:
    """Puts a claim on the ledger, with the hash of each decoder's source. Gives its id, status, entry and hash."""
    return Record(json.loads(call("register", [file], {**options, "network": network}, decoders)["json"])[0])


@documented("run")
def run(
    file: str | os.PathLike[str],
    /,
    *,
    network: Network | None = None,
    decoders: Iterable[type[Named]] = (),
    **options: Unpack[_options.RunOptions],
) -> Run:
    """Runs a registered claim and records its verdict."""
    return _run_of(call("run", [file], {**options, "network": network}, decoders))


@documented("submit")
def submit(file: str | os.PathLike[str], /, **options: Unpack[_options.SubmitOptions]) -> Run:
    """Records an outside experiment's table of `metrics` for a registered claim that has no study."""
    return _run_of(call("submit", [file], options))


@documented("show")
def show(run: str | os.PathLike[str], /, **options: Unpack[_options.ShowOptions]) -> Any:
    """A stored run's table, or with `format` its text. `run` is a claim's id or a folder."""
    return result_of("show", [run], options)


def _run_of(reply: dict[str, Any]) -> Run:
    done = Run(from_json(json.loads(reply["json"])))
    done.text, done.result, done.exit_status = reply["text"], StudyResult(reply["tables"]), reply["status"]
    return done


@documented("ledger")
def ledger(
    action: Literal["show", "verify", "reproduce", "merge"] = "show",
    which: str | int | os.PathLike[str] | None = None,
    /,
    **options: Unpack[_options.LedgerOptions],
) -> Any:
    """A Table of the claims or of their reproductions, or a Record of the check."""
    return result_of("ledger", [action, which], options)


def reproduce(
    claim: str,
    /,
    *,
    network: Network | None = None,
    decoders: Iterable[type[Named]] = (),
    **options: Unpack[_options.LedgerOptions],
) -> Record:
    """Runs a claim's counted run again, with its decoders. The outcome is identical, same-verdict or different."""
    row = json.loads(call("ledger", ["reproduce", claim], {**options, "network": network}, decoders)["json"])[0]
    return Record({name: row[name] for name in ("entry", "outcome", "recorded", "now")})


def read_run(folder: str | os.PathLike[str], /) -> StudyResult:
    """The tables in a run's folder, or in the `out` of a study."""
    return StudyResult(_core.stored(os.fspath(folder)))


@documented("new")
def new(file: str | os.PathLike[str], /, **options: Unpack[_options.NewOptions]) -> Any:
    """Writes a criteria file to start from."""
    return result_of("new", [file], options)


@documented("grade")
def grade(criteria: Any, /, **options: Unpack[_options.GradeOptions]) -> Any:
    """Grades a criteria file, or a mapping with its keys, on any table of `metrics`. A study brings its instances."""
    metrics = options.get("metrics")
    if isinstance(metrics, StudyResult) and options.get("instances") is None:
        options["instances"] = metrics.instances
    return result_of("grade", [criteria], options)


@documented("infer")
def infer(**options: Unpack[_options.InferOptions]) -> Any:
    """Measures a network's accuracy."""
    return result_of("infer", (), options)


@documented("report")
def report(*folders: str | os.PathLike[str], **options: Unpack[_options.ReportOptions]) -> Any:
    """Writes one HTML page for these runs, or for the whole ledger."""
    return result_of("report", folders, options)


@documented("screen")
def screen(probe: str, /, *files: str | os.PathLike[str], **options: Unpack[_options.ScreenOptions]) -> Any:
    """Screens a device or a tile for silent errors. `hardware` may be a Reader or a function."""
    return result_of("screen", [probe, *files], options)


@documented("watch")
def watch(**options: Unpack[_options.WatchOptions]) -> Any:
    """Sets a tile up for watching, or checks it. `hardware` may be a Reader or a function."""
    reply = result_of("watch", (), options)
    if "cells" in reply:
        reply["cells"], reply["lines"] = (part or Table() for part in (reply.cells, reply.lines))
    return reply


@documented("wear")
def wear(fleet: Any, /, **options: Unpack[_options.WearOptions]) -> Any:
    """Fits a wear model to a file or a table of unit, time and wear, or to a `loop` of one policy."""
    if isinstance(fleet, StudyResult):
        names = [name for name in fleet.extras if name.startswith("wear-")]
        if len(names) != 1:
            raise InputError(f"the result has {len(names)} tables of wear. Give one of a loop's extras: {names}.")
        fleet = fleet.extras[names[0]]
    return result_of("wear", [fleet], options)


@documented("certify")
def certify(record: Any = None, /, **options: Unpack[_options.CertifyOptions]) -> Any:
    """Gives a part's certificate. A record that is a mapping stands for keywords, so its paths count from here."""
    if isinstance(record, Mapping):
        keywords = {key.replace("-", "_"): value for key, value in record.items() if key != "format"}
        return result_of("certify", (), keywords | {key: value for key, value in options.items() if value is not None})
    return result_of("certify", [record], options)
