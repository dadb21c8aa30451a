"""Measures `watch` through a year of hourly checks, with one new fault in 50 checks.

Usage: watch.py [TILES [SEED [CASE ...]]]. A fault counts if it came at least 600 checks before the end.
"""

import sys
import time
from typing import Any

import numpy as np

import fewread

NORMAL = {"weights": "normal:0.3"}
PCM = {"cell": "pcm", "encoding": "pair", "flicker_noise": True, "dac_bits": 8, "adc_bits": 8, "repairs": "none"}
CASES: dict[str, dict[str, Any]] = {
    "1%": NORMAL | {"noise": 0.01},
    "2%": NORMAL,
    "4%": NORMAL | {"noise": 0.04},
    "quiet": NORMAL | {"fault_rate": 0},
    "pcm": NORMAL | PCM,
    "correlated": NORMAL | PCM | {"flicker_memory": "1mo"},
    "trained": PCM | {"scaling": "output"},
    "patched": NORMAL | PCM | {"repairs": "patch"},
    "hermes": {"chip": "hermes", "repairs": "none"},
    "neurram": {"chip": "neurram", "repairs": "none"},
    "isaac": {"chip": "isaac", "repairs": "none"},
}


def main() -> None:
    tiles, seed = (int(word) for word in [*sys.argv[1:3], *["24", "1"][len(sys.argv[1:3]) :]])
    print("case        reads  false  found  wait  large  stuck-off  fainter  faults  seconds")
    for name in sys.argv[3:] or CASES:
        start = time.perf_counter()
        options: dict[str, Any] = {
            "tiles": tiles,
            "fault_rate": 8760 / 50 / 256**2,
            "check_interval": "1h",
            "seed": seed,
        }
        life = fewread.loop(methods="watch", **options | CASES[name])
        faults = life.extras["faults"]
        counted = faults["first_check"] <= life["wave"][-1] - 600
        large = counted & (abs(faults["deviation"]) >= 0.25)
        found = np.isfinite(faults["checks_to_find"])
        shares = [
            found[kind].mean() if kind.any() else np.nan
            for kind in (counted, large, large & (faults["stuck_high"] == 0), counted & ~large)
        ]
        reads = np.average(life["reads"], weights=life["checks"]) + life["setup_reads"][0] / life["wave"][-1]
        false = life["false_reports"] @ life["checks"] / max(life["reports"] @ life["checks"], 1 / tiles)
        print(
            f"{name:11} {reads:5.2f} {false:6.2%} {shares[0]:6.1%} {life['checks_to_find'][-1]:5.0f} {shares[1]:6.1%} "
            f"{shares[2]:10.1%} {shares[3]:8.1%} {counted.sum():7} {time.perf_counter() - start:8.1f}"
        )


if __name__ == "__main__":
    main()
