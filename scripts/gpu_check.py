#!/usr/bin/env python3
"""Checks the CUDA backend against the CPU on this machine's GPU. It runs from the folder that pack_gpu_check.py made.

It needs Python alone, and takes cuBLAS and cuDNN from the system or from PyTorch's packages. The exit status is 1 if a
check fails or none could run.
"""

import argparse
import array
import functools
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
TOLERANCE = {"fp32": 1e-3, "tf32": 0.05, "fp16": 0.05}
TIMED_IMAGES = 10_000


class Failed(Exception):
    """With what went wrong."""


class Skipped(Exception):
    """With why this machine cannot run the check."""


def fewread(*words: object) -> Any:
    command = [str(word) for word in (HERE / "fewread", *words, "--format=json")]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if "tf32 needs an Ampere" in done.stderr:
        raise Skipped(done.stderr.strip())
    if done.returncode != 0:
        raise Failed(done.stderr.strip() or done.stdout.strip())
    return json.loads(done.stdout)


@functools.cache
def logits(images: int, *flags: str) -> tuple["array.array[float]", str]:
    """With the name of the device that computed them."""
    [row] = fewread("infer", "--data", HERE / "images", "--images", images, "--logits=logits.npy", *flags)
    return array.array("f", Path("logits.npy").read_bytes()[-40 * images :]), row["device"]


def check_logits(images: int, precision: str) -> str:
    ours, card = logits(images, "--backend=cuda", f"--precision={precision}")
    gaps = [abs(a - b) for a, b in zip(ours, logits(images)[0], strict=True)]
    words = f"{card}: within {max(gaps):.1e} of the CPU's on {images} images, and the limit is {TOLERANCE[precision]}"
    if not all(gap <= TOLERANCE[precision] for gap in gaps):
        raise Failed(words)
    return words


def check_screen(*words: str) -> str:
    fewread("screen", *words, "--backend=cuda", "--out=clean.jsonl", "--overwrite")
    fewread("screen", *words, "--backend=cuda", "--out=injected.jsonl", "--overwrite", "--inject=5")
    return "no error in a clean run, and every injected one was caught"


def check_drift(images: int, mode: str) -> str:
    words = ["drift", "--data", HERE / "images", "--images", images, f"--mode={mode}", "--methods=global-gain"]
    words += ["--scenarios=iid", "--ages=1y", "--calibration-images=64"]
    cpu, gpu = ([row["accuracy"] for row in fewread(*words, f"--backend={on}")] for on in ("cpu", "cuda"))
    gap = max(abs(a - b) for a, b in zip(cpu, gpu, strict=True))
    # Rounding can move a near-tie, and behind a converter a whole step.
    limit = 100 / images + (2 if mode == "converters" else 0.25)
    if gap > limit:
        raise Failed(f"accuracies are {gpu}, and on the CPU {cpu}")
    return f"accuracies within {gap:.2f} points of the CPU's, and the limit is {limit:.2f}"


def check_speed() -> str:
    probe = "import numpy, safetensors, torch; assert torch.cuda.is_available()"
    if subprocess.run([sys.executable, "-c", probe], capture_output=True, check=False).returncode != 0:
        raise Skipped("it needs PyTorch with CUDA, NumPy and safetensors")
    records = (HERE / "images" / "test_batch.bin").read_bytes()
    Path("test_batch.bin").write_bytes(records * (3073 * TIMED_IMAGES // len(records)))
    command = [sys.executable, str(HERE / "bench" / "inference.py"), "--backend=cuda", "--data=."]
    done = subprocess.run([*command, f"--binary={HERE / 'fewread'}"], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise Failed(done.stdout + done.stderr)
    return "\n" + done.stdout.rstrip()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, default=400)
    parser.add_argument("--quick", action="store_true", help="small screens, and no converters")
    args = parser.parse_args()
    packaged = [str(folder) for place in sys.path if place for folder in sorted(Path(place).glob("nvidia/*/lib"))]
    os.environ["LD_LIBRARY_PATH"] = ":".join(filter(None, [os.environ.get("LD_LIBRARY_PATH"), *packaged]))

    checks: dict[str, Callable[[], str]] = {
        f"logits in {precision}": functools.partial(check_logits, args.images, precision) for precision in TOLERANCE
    }
    checks["compute screen"] = lambda: check_screen("compute", *(["--shapes=64"] if args.quick else []))
    checks["memory screen"] = lambda: check_screen("memory", "--dwell=0", f"--gb={0.003 if args.quick else 1}")
    for mode in ["weight-space"] if args.quick else ["weight-space", "converters"]:
        checks[f"drift in {mode}"] = functools.partial(check_drift, args.images, mode)
    checks["speed beside PyTorch"] = check_speed

    failures = 0
    with tempfile.TemporaryDirectory() as place:
        os.chdir(place)
        for name, check in checks.items():
            try:
                print(f"PASS {name}: {check()}", flush=True)
            except (Failed, Skipped) as reason:
                failures += isinstance(reason, Failed)
                print(f"{'FAIL' if isinstance(reason, Failed) else 'SKIP'} {name}: {reason}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
