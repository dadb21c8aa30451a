"""Programs GPT-2 onto PCM pairs and ages it by a year, in fewread and in AIHWKit. Needs both, and transformers."""

import statistics
import timeit
from collections.abc import Callable

import torch
from aihwkit.inference.noise.pcm import PCMLikeNoiseModel
from aihwkit.nn.conversion import convert_to_analog
from aihwkit.simulator.configs import TorchInferenceRPUConfig
from transformers import AutoModelForCausalLM

import fewread.torch

YEAR = 365 * 86400.0


def timed(work: Callable[[], object]) -> float:
    """The median of five runs, since the first ones mostly wait for fresh memory."""
    return statistics.median(timeit.repeat(work, number=1, repeat=5))


def main() -> None:
    gpt2 = AutoModelForCausalLM.from_pretrained("openai-community/gpt2")
    layers = torch.nn.ModuleList()
    for own in (module for module in gpt2.modules() if type(module).__name__ == "Conv1D"):
        layers.append(torch.nn.Linear(*own.weight.shape, bias=False))
        layers[-1].weight.data = own.weight.data.T.contiguous()
    config = TorchInferenceRPUConfig()
    config.mapping.max_input_size = config.mapping.max_output_size = 256
    config.mapping.weight_scaling_omega, config.mapping.weight_scaling_columnwise = 1.0, True
    config.noise_model, config.drift_compensation = PCMLikeNoiseModel(g_max=25.0), None
    analog = convert_to_analog(layers, config).eval()
    theirs = timed(lambda: (analog.program_analog_weights(), analog.drift_analog_weights(YEAR)))
    network = fewread.torch.Network(layers, analog=".")
    ours = timed(lambda: network.on_chip(cell="pcm", encoding="pair", age=YEAR))
    tiles = network.layers()["tiles"].sum()
    print(f"{tiles} tiles: fewread {ours:.1f} s, AIHWKit {theirs:.1f} s, {theirs / ours:.1f} times")


if __name__ == "__main__":
    main()
