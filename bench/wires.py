"""Checks reads behind wires against badcrossbar's nodal solve, and times them beside CrossSim's, on one thread.

Needs fewread's Python package, badcrossbar, and CrossSim on the path. Set OMP_NUM_THREADS=1 and OPENBLAS_NUM_THREADS=1.
Exits with 1 if an output is off by more than 1e-4 of their rms, or a read is not 100 times as fast as CrossSim's.
"""

import logging
import subprocess
import sys
import time
from collections.abc import Callable
from statistics import median

import badcrossbar
import numpy as np
from crosssim_core import core_of, wires

import fewread

RNG = np.random.default_rng(1)


def normal(rows: int, cols: int) -> np.ndarray:
    return RNG.normal(0, 0.3, (rows, cols)).clip(-1, 1)


def signs(count: int, lines: int) -> np.ndarray:
    return RNG.choice(np.array([-1, 1], np.float32), (count, lines))


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def nodal(microsiemens: np.ndarray, probes: np.ndarray, driven_ohms: float, sensed_ohms: float) -> np.ndarray:
    """Currents in uA. badcrossbar grounds a sensed line beside the last driven one, so those are reversed."""
    solution = badcrossbar.compute(
        probes.T[::-1].astype(float),
        1e6 / microsiemens.T[::-1].astype(float),
        r_i_word_line=driven_ohms,
        r_i_bit_line=sensed_ohms,
        node_voltages=False,
        all_currents=False,
    )
    return np.asarray(solution.currents.output * 1e6)


def worst_error() -> float:
    worst = 0.0
    for shape, ohms, g_max in (((48, 80), (1, 4.7), 100), ((200, 96), (2.8, 0.35), 40), ((130, 260), (20, 5), 100)):
        tile = fewread.Tile(
            weights=normal(*shape),
            faults=12,
            noise=0,
            wire_ohms=ohms[0],
            output_wire_ohms=ohms[1],
            g_min=1,
            g_max=g_max,
        )
        per_weight, middle = (g_max - 1) / 2 / np.abs(tile.targets).max(), (g_max + 1) / 2
        cells = middle + per_weight * tile.weights
        for direction, matrix, by_line in (("forward", cells, ohms), ("transposed", cells.T, ohms[::-1])):
            probes = signs(4, matrix.shape[1])
            expected = (nodal(matrix, probes, *by_line) - middle * probes.sum(1, keepdims=True)) / per_weight
            error = np.abs(tile.reader.read(direction, probes) - expected).max() / np.sqrt(np.mean(expected**2))  # type: ignore[arg-type]
            print(f"{shape[0]} x {shape[1]}, {ohms} ohm, {direction}: largest error {error:.1e} of the rms")
            worst = max(worst, error)
    return worst


def least_speedup() -> float:
    least = np.inf
    weights, probes = normal(256, 256), signs(1, 256)
    for ohms, g_max in ((0.35, 25), (1, 25), (1, 100), (2.5, 100)):
        core = core_of(weights, wires(ohms, g_max))
        tile = fewread.Tile(weights=weights, noise=0, wire_ohms=ohms, g_max=g_max)
        theirs = median(seconds(core.matvec, probes[0]) for _ in range(7))
        one = median(seconds(tile.reader.read, "forward", probes) for _ in range(31))
        fresh = fewread.Tile(weights=weights, noise=0, wire_ohms=ohms, g_max=g_max)
        many = seconds(fresh.reader.read, "forward", signs(10_000, 256)) / 10_000
        print(
            f"{ohms} ohm, {g_max} uS: CrossSim {theirs * 1e3:.0f} ms; one read {one * 1e3:.2f} ms, {theirs / one:.0f} "
            f"times as fast; 10,000 reads {many * 1e6:.1f} us each, {theirs / many:.0f} times"
        )
        least = min(least, theirs / one)
    return least


def show_sizes() -> None:
    """In a process of its own for each size, whose growth in memory is then the tile's."""
    for lines in (128, 256, 512, 1024):
        script = (
            "import fewread, numpy as np, timeit\n"
            "held = lambda: int(open('/proc/self/status').read().split('VmRSS:')[1].split()[0])\n"
            "before = held()\n"
            f"tile = fewread.Tile(weights='normal:0.3', tile={lines}, noise=0, wire_ohms=1, g_max=25)\n"
            f"probe = np.random.default_rng(1).choice([-1.0, 1.0], (1, {lines}))\n"
            "times = sorted(timeit.repeat(lambda: tile.reader.read('forward', probe), number=1, repeat=9))\n"
            f"print(f'{lines} lines: {{times[4] * 1e3:.2f}} ms a read, {{(held() - before) / 1024:.0f}} MB')"
        )
        subprocess.run([sys.executable, "-c", script], check=True)


def main() -> int:
    logging.disable(logging.INFO)
    np.seterr(all="ignore")  # CrossSim's iteration overflows before it shortens its step
    error, speedup = worst_error(), least_speedup()
    sys.stdout.flush()
    show_sizes()
    return int(error > 1e-4 or speedup < 100)


if __name__ == "__main__":
    sys.exit(main())
