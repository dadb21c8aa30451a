"""Runs `locate` on tiles that CrossSim and AIHWKit simulate. It is told the weights and the encoding, and no more.

Needs fewread's Python package, AIHWKit, and CrossSim on the path. Each tile has 128 x 128 cells and 12 stuck devices.
All reads are forward: behind wires, CrossSim 3.2's vecmat gave the forward product again.
"""

import argparse
import contextlib
import io
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from aihwkit.inference.noise.pcm import PCMLikeNoiseModel
from aihwkit.nn import AnalogLinear
from aihwkit.simulator.configs import TorchInferenceRPUConfig
from crosssim_core import core_of, wires

import fewread

LINES, FAULTS = 128, 12
Read = Callable[[str, np.ndarray], np.ndarray]
Stuck = dict[tuple[int, int], tuple[int, float]]  # each cell's device (1 or -1), and the value that it sticks at


def draw(rng: np.random.Generator, pairs: bool) -> tuple[np.ndarray, Stuck]:
    """Weights whose largest is 1, and faults that move a cell by 0.1 or more."""
    weights = rng.normal(0, 0.3, (LINES, LINES)).clip(-1, 1).astype(np.float32)
    stuck: Stuck = {}
    while len(stuck) < FAULTS:
        row, col = map(int, rng.integers(LINES, size=2))
        side = int(rng.choice([1, -1])) if pairs else 1
        rail = float(rng.choice([0 if pairs else -1, 1]))
        if abs(rail - (max(0, side * weights[row, col]) if pairs else weights[row, col])) >= 0.1:
            stuck[row, col] = side, rail
    return weights, stuck


def with_faults(weights: np.ndarray, stuck: Stuck, pairs: bool) -> np.ndarray:
    faulty = weights.copy()
    for cell, (side, rail) in stuck.items():
        faulty[cell] = side * (rail - max(0, -side * weights[cell])) if pairs else rail
    return faulty


def crosssim(ohms: float, pairs: bool, weights: np.ndarray, stuck: Stuck) -> Read:
    """Conductances up to 100 uS, with a read noise of 1% of the largest weight."""
    noise = {"enable": True, "model": "NormalIndependentDevice", "magnitude": 0.007 if pairs else 0.005}
    settings = wires(ohms, 100) | {f"xbar.device.read_noise.{key}": value for key, value in noise.items()}
    core = core_of(with_faults(weights, stuck, pairs), settings | ({"core.style": "BALANCED"} if pairs else {}))
    return lambda _, probe: core.matvec(probe)


def aihwkit(seconds: float, weights: np.ndarray, stuck: Stuck) -> Read:
    """Its default converters and output noise, and PCM without drift compensation."""
    config = TorchInferenceRPUConfig(noise_model=PCMLikeNoiseModel(), drift_compensation=None)
    layer = AnalogLinear(LINES, LINES, bias=False, rpu_config=config).eval()
    layer.set_weights(torch.from_numpy(weights))
    layer.program_analog_weights()
    layer.drift_analog_weights(seconds)
    tile = next(layer.analog_tiles()).tile
    tile.set_weights(torch.from_numpy(with_faults(tile.get_weights().numpy(), stuck, True)))
    return lambda _, probe: layer(torch.tensor(probe[None], dtype=torch.float32)).detach().numpy()[0]


PAIRS: dict[str, Any] = {"encoding": "pair"}
TILES: dict[str, tuple[Callable[[np.ndarray, Stuck], Read], dict[str, Any]]] = {
    "CrossSim, offset, 0.35 ohm": (partial(crosssim, 0.35, False), {}),
    "CrossSim, offset, 1 ohm": (partial(crosssim, 1, False), {}),
    "CrossSim, pairs, 1 ohm": (partial(crosssim, 1, True), PAIRS),
    "AIHWKit, PCM, 1 minute": (partial(aihwkit, 60), PAIRS),
    "AIHWKit, PCM, 1 day": (partial(aihwkit, 86400), PAIRS),
}


def recorded(read: Read, seed: int) -> dict[str, Any]:
    """16 reads of the probes that `fewread probes` writes, as the options of `locate`."""
    probes = fewread.probes(tile=LINES, forward=16, transposed=0, seed=seed).forward
    return {"forward_in": probes, "forward_out": np.array([read("forward", x) for x in probes])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiles", type=int, default=20)
    count = parser.parse_args().tiles
    np.seterr(all="ignore")  # CrossSim's iteration overflows before it shortens its step
    for name, (make, told) in TILES.items():
        scores: dict[str, list[tuple[float, int, bool]]] = {}
        for seed in range(1, count + 1):
            np.random.seed(seed)  # CrossSim draws from it
            torch.manual_seed(seed)
            weights, stuck = draw(np.random.default_rng(seed), "encoding" in told)
            with contextlib.redirect_stdout(io.StringIO()):
                read = make(weights, stuck)
                reads = recorded(read, seed)
                answers = {
                    method: fewread.locate(None, weights, method=method, **reads, **told)
                    for method in ("omp", "omp-tuned", "lasso", "bayes")
                }
                answers["adaptive"] = fewread.locate(
                    read, weights, method="adaptive", max_reads=32, forward_only=True, seed=seed, **told
                )
            for method, answer in answers.items():
                listed = {(cell["row"], cell["col"]) for cell in answer.cells.rows}
                f1 = 2 * len(listed & set(stuck)) / (len(listed) + len(stuck))
                scores.setdefault(method, []).append((f1, answer["reads"], answer["status"] == "located"))
        for method, own in scores.items():
            print("{}: {} F1 {:.2f} in {:.1f} reads, {:.0%} decided".format(name, method, *np.mean(own, 0)), flush=True)


if __name__ == "__main__":
    main()
