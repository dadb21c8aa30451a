"""Sets fewread's simulated conductances beside those of AIHWKit's models of PCM, HERMES and RRAM.

Needs fewread's Python package, aihwkit, torch and scipy. Exits with 1 if the distributions differ.
"""

import itertools
import sys
from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

import numpy as np
import torch
from aihwkit.inference.noise.hermes import HermesNoiseModel
from aihwkit.inference.noise.pcm import PCMLikeNoiseModel
from aihwkit.inference.noise.reram import ReRamWan2022NoiseModel
from scipy.stats import ks_2samp

import fewread

SHARES = (0.01, 0.04, 0.2, 0.5, 1.0)  # of g_max
LINES = 512
LEVEL = 0.01  # of all the tests together
# For each law: g_max in uS, the ages in seconds, and AIHWKit's model with more keywords.
LAWS: dict[str, tuple[float, tuple[int, ...], Any]] = {
    "pcm": (25.0, (3600, 86400, 31536000), lambda **more: PCMLikeNoiseModel(g_max=25.0, **more)),
    "hermes": (10.35, (3600, 86400, 31536000), lambda **more: HermesNoiseModel(num_devices=1, **more)),
    "rram": (40.0, (1, 86400, 172800), lambda **_: ReRamWan2022NoiseModel(g_max=40.0)),
}


def ours(law: str, target: float, age: int, seed: int) -> Iterator[np.ndarray]:
    """Programmed, aged, and with 1/f noise. AIHWKit has no g_min and no clamp."""
    half = LAWS[law][0] / 2
    weights = np.full((LINES + 1, LINES), target - half)
    weights[-1] = half  # sets the scale, and is left out
    chip: dict[str, Any] = {"weights": weights, "cell": law, "g_min": 0, "clamp": False, "noise": 0, "seed": seed}
    aged = fewread.Tile(**chip, age=age, flicker_noise=law != "rram")
    for values in (fewread.Tile(**chip).weights, aged.weights, aged.reader.read("forward", np.eye(LINES)).T):
        yield values[:-1].ravel() + np.float32(half)


def theirs(law: str, target: float, age: int) -> list[np.ndarray]:
    model, quiet = LAWS[law][2](), LAWS[law][2](read_noise_scale=0.0)
    targets = torch.full((LINES * LINES,), target)
    programmed = model.apply_programming_noise_to_conductance(targets)
    exponents = model.generate_drift_coefficients(targets)
    aged = [each.apply_drift_noise_to_conductance(programmed, exponents, age) for each in (quiet, model)]
    return [stage.numpy() for stage in (programmed, *aged)]


def main() -> int:
    torch.manual_seed(1)
    print("law,target_uS,age_s,stage,mean,aihwkit_mean,std,aihwkit_std,ks_distance,p")
    tests: dict[str, list[Any]] = {law: [] for law in LAWS}
    for law, (g_max, ages, _) in LAWS.items():
        for seed, (share, age) in enumerate(itertools.product(SHARES, ages)):
            stages = ("programmed", "aged", "with 1/f")[: 2 if law == "rram" else 3]
            samples = ours(law, share * g_max, age, seed), theirs(law, share * g_max, age)
            for stage, a, b in zip(stages, *samples, strict=False):
                # A conductance of 0 comes back from the weights with their rounding.
                test = ks_2samp(a.clip(1e-4), b.clip(1e-4), method="asymp")
                tests[law].append(test)
                figures = (a.mean(), b.mean(), a.std(), b.std(), test.statistic, test.pvalue)
                print(law, f"{share * g_max:g}", age, stage, *(f"{figure:.4f}" for figure in figures), sep=",")
    for law, own in tests.items():
        distance, least = max(test.statistic for test in own), min(test.pvalue for test in own)
        print(
            f"{law}, AIHWKit {version('aihwkit')}: {len(own)} tests, distances to {distance:.4f}, least p {least:.3g}"
        )
    everything = [test.pvalue for own in tests.values() for test in own]
    return int(min(everything) < LEVEL / len(everything))


if __name__ == "__main__":
    sys.exit(main())
