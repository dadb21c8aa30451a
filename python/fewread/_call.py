"""Calls a verb of the library, in this process."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from . import _core
from ._interrupt import interruptibly
from ._keywords import classes_among, flags_of
from ._named import Named
from ._network import declared_network
from ._parts import declarations
from ._ranks import together
from ._reading import Reader, Reference, checked_outputs
from ._results import Record, from_json

TAKE_NETWORKS = ("budget", "drift", "loop", "register", "run", "ledger")


def call(
    verb: str,
    arguments: Iterable[object],
    options: Mapping[str, Any],
    decoders: Iterable[type[Named]] | None = None,
    tile: tuple[object, Reference] | None = None,
) -> dict[str, Any]:
    """The reply's status, json, text, probes and tables. With `decoders`, even none, the other ranks serve the call.

    `hardware` may be a Reader or a function, and `tile` is what `locate` reads with the Reference that goes with it.
    """
    own = [*declarations([*(decoders or ()), *classes_among(options)]), *declared_network(options.get("network"))]
    options = {key: value for key, value in options.items() if key != "network" or verb not in TAKE_NETWORKS}
    source, reference = (tile[0], tile[1]._handle) if tile else (None, None)
    hardware = options.get("hardware")
    if isinstance(hardware, Reader) or callable(hardware):
        read = hardware.read if isinstance(hardware, Reader) else hardware
        source = lambda direction, probes: checked_outputs(read(direction, probes[0]))  # noqa: E731
        one_way = {"forward_only": True} if verb != "watch" and getattr(hardware, "forward_only", False) else {}
        options = {**one_way, **options, "hardware": "a Python function"}
    # A study's inputs stay beside its results, so that it can be repeated.
    keep = options.get("out") if decoders is not None else None
    with flags_of(verb, arguments, options, keep) as (words, flags):

        def work() -> dict[str, Any]:
            return _core.call(verb, words, flags, own, decoders is not None, source, reference)

        if decoders is not None:
            return together(verb, own, work)
        # An instrument is read on the caller's own thread, where Ctrl-C reaches it.
        return interruptibly(work) if source is None else work()


def result_of(verb: str, arguments: Iterable[object], options: Mapping[str, Any], decoders: Any = None) -> Any:
    """A Table or a Record from the verb's JSON. Other output, and any that `format` asks for, is a Record's text."""
    reply = call(verb, arguments, {**options, "format": options.get("format") or "json"}, decoders)
    if options.get("format") or not reply["json"].lstrip().startswith(("{", "[")):
        result = Record()
        result.text = reply["text"]
    else:
        result = from_json(json.loads(reply["json"]) or [{}])
    result.exit_status = reply["status"]
    return result
