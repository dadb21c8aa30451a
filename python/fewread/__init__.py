"""Finds stuck cells in analog crossbars with few reads.

Each verb of the command is a function, whose keywords are its flags with underscores for dashes.
"""

from . import _libraries  # isort: split

with _libraries.explained():
    from ._core import InputError, version

from ._decoder import Answer, Decoder, FaultMap, Noise, Request
from ._locate import commission, locate, probes
from ._mma import mma, mma_words
from ._parts import Correction, DeviceLaw, FaultPattern, Gains
from ._ranks import is_first_rank
from ._reading import Direction, OutputRange, Probes, Reader, Readings, Reference
from ._results import Record, StudyResult, Table
from ._tile import Tile
from ._verbs import (
    Run,
    budget,
    certify,
    chip,
    drift,
    fit_device,
    grade,
    infer,
    ledger,
    loop,
    new,
    read_run,
    register,
    report,
    reproduce,
    run,
    screen,
    show,
    submit,
    table,
    watch,
    wear,
)

__version__ = version()
__all__ = [
    "Answer",
    "Correction",
    "Decoder",
    "DeviceLaw",
    "Direction",
    "FaultMap",
    "FaultPattern",
    "Gains",
    "InputError",
    "Noise",
    "OutputRange",
    "Probes",
    "Reader",
    "Readings",
    "Record",
    "Reference",
    "Request",
    "Run",
    "StudyResult",
    "Table",
    "Tile",
    "budget",
    "certify",
    "chip",
    "commission",
    "drift",
    "fit_device",
    "grade",
    "infer",
    "is_first_rank",
    "ledger",
    "locate",
    "loop",
    "mma",
    "mma_words",
    "new",
    "probes",
    "read_run",
    "register",
    "report",
    "reproduce",
    "run",
    "screen",
    "show",
    "submit",
    "table",
    "watch",
    "wear",
]
