"""Arrays of Sandia's CrossSim, whose package `simulator` must be on the path. Other settings keep their defaults."""

from typing import Any

import numpy as np
from simulator import AnalogCore, CrossSimParameters


def core_of(weights: np.ndarray, settings: dict[str, Any]) -> Any:
    """`settings` are by path, such as "xbar.device.Rmin". Inputs span -1 to 1, and weights their largest size."""
    parameters = CrossSimParameters()
    top = float(np.abs(weights).max())
    ranges = {"weights": top, "inputs.mvm": 1.0}
    for name, limit in ranges.items():
        limits = {"percentile": None, "min": -limit, "max": limit}
        parameters.update({f"core.mapping.{name}.{key}": value for key, value in limits.items()})
    parameters.update(settings)
    return AnalogCore(weights, params=parameters)


def wires(ohms: float, g_max_us: float) -> dict[str, Any]:
    """An offset core whose offset is subtracted digitally, with conductances from nearly 0."""
    return {
        "core.style": "OFFSET",
        "core.offset.style": "DIGITAL_OFFSET",
        "xbar.device.Rmin": 1e6 / g_max_us,
        "xbar.device.Rmax": 1e12 / g_max_us,
        "xbar.array.parasitics.enable": True,
        "xbar.array.parasitics.Rp_row": ohms,
        "xbar.array.parasitics.Rp_col": ohms,
    }
