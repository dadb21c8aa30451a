"""Checks that sliced and bit-serial products without noise equal CrossSim's.

Needs fewread's Python package, and CrossSim on the path. Exits with 1 if an output is off by 1e-5 of the largest.
"""

import itertools
import sys
from typing import Any

import numpy as np
from crosssim_core import core_of

import fewread


def main() -> int:
    rng = np.random.default_rng(1)
    worst = 0.0
    for pair, (slices, bits), dac_bits in itertools.product((False, True), ((8, 2), (2, 4), (4, 1), (2, 2)), (0, 4, 8)):
        # No weight lies half way between two levels, where the rounding of single precision would decide.
        levels = 2 ** (slices * bits - (not pair)) - 1
        weights = (rng.integers(1 - levels, levels, (48, 80)) + rng.uniform(-0.4, 0.4, (48, 80))) / levels
        weights[0, 0] = 1
        settings: dict[str, Any] = {
            "core.style": "BITSLICED",
            "core.bit_sliced.style": "BALANCED" if pair else "OFFSET",
            "core.bit_sliced.num_slices": slices,
            "core.weight_bits": slices * bits + pair,  # CrossSim counts a pair's sign
            "xbar.device.cell_bits": bits,
        }
        serial: dict[str, Any] = {"inputs": "bit-serial", "dac_bits": dac_bits} if dac_bits else {}
        if dac_bits:
            dac = {"model": "SignMagnitudeDAC", "bits": dac_bits, "signed": True, "input_bitslicing": True}
            settings |= {f"xbar.dac.mvm.{key}": value for key, value in dac.items()}
        core = core_of(weights, settings)
        encoding = "pair" if pair else "offset"
        tile = fewread.Tile(weights=weights, noise=0, encoding=encoding, slices=slices, cell_bits=bits, **serial)  # type: ignore[arg-type]
        forward, transposed = rng.uniform(-1, 1, (8, 80)), rng.uniform(-1, 1, (8, 48))
        theirs = np.r_[np.ravel([core.matvec(x) for x in forward]), np.ravel([core.vecmat(x) for x in transposed])]
        ours = np.r_[tile.reader.read("forward", forward).ravel(), tile.reader.read("transposed", transposed).ravel()]
        error = np.abs(ours - theirs).max() / np.abs(theirs).max()
        print(f"{encoding}, {slices} slices of {bits} bits, {dac_bits or 'analog'} input bits: {error:.1e}")
        worst = max(worst, error)
    print(f"largest difference: {worst:.1e} of the largest output")
    return int(worst > 1e-5)


if __name__ == "__main__":
    sys.exit(main())
