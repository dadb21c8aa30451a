"""F1 against reads for each method on measured RRAM maps, through `fewread locate --hardware`.

FOLDER holds ember-chip1-0s.csv, the reference, and ember-chip1-AGE.csv, the tile: read-out codes from 2 to 64 of the
Stanford EMBER chip (github.com/Anjiang-Wei/PBA). No cell there is known to be stuck, so each instance sticks its own.
A stuck cell counts if it differs from its healthy value at that age by --visible. A not-sparse answer scores 0.
"""

import argparse
import json
import os
import subprocess
import tempfile
import threading
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from numpy_omp import Array, f1, read, signs

ROOT = Path(__file__).resolve().parents[1]


def weights(folder: Path, age: str) -> Array:
    return (np.loadtxt(folder / f"ember-chip1-{age}.csv", delimiter=",") - 33) / 31


def locate(args: argparse.Namespace, reference: Path, tile: Array, instance: int, flags: list[str]) -> dict[str, Any]:
    """Plays the instrument here, behind two pipes, which spares each run the start of Python."""
    rng = np.random.default_rng([args.seed, instance, 1])
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("probes", "answers"):
            os.mkfifo(Path(scratch, name))
        # Opened for writing too, so that opening does not wait for the other side.
        answers = os.fdopen(os.open(Path(scratch, "answers"), os.O_RDWR), "w")
        relay = "cat answers & cat >probes"
        command = [args.binary.resolve(), "locate", "--reference", reference, "--hardware", relay, "--rails=-1,1"]
        command += ["--visible", str(args.visible), "--seed", str(args.seed + instance), "--format", "json", *flags]
        with answers, subprocess.Popen(command, cwd=scratch, stdout=subprocess.PIPE, text=True) as process:
            server = threading.Thread(target=serve, args=(Path(scratch, "probes"), answers, tile, rng, args.noise))
            server.daemon = True
            server.start()
            output = process.communicate()[0]
    if process.returncode > 1:
        raise SystemExit(process.returncode)
    return dict(json.loads(output))


def serve(probes: Path, answers: TextIO, tile: Array, rng: np.random.Generator, noise: float) -> None:
    with probes.open() as lines:
        for line in lines:
            direction, *entries = line.split()
            outputs = read(rng, tile if direction == "forward" else tile.T, np.array([entries], dtype=float), noise)
            print(*outputs[0].tolist(), file=answers, flush=True)


def measure(args: argparse.Namespace, reference: Path, healthy: Array, flags: list[str]) -> str:
    rows = []
    for instance in range(args.instances):
        rng = np.random.default_rng([args.seed, instance])
        tile = healthy.copy()
        tile.flat[rng.choice(tile.size, args.faults, replace=False)] = signs(rng, args.faults)
        truth = {(int(i), int(j)) for i, j in np.argwhere(np.abs(tile - healthy) >= args.visible)}
        result = locate(args, reference, tile, instance, flags)
        found = {(cell["row"], cell["col"]) for cell in result["cells"]}
        status = (result["status"] == "not-sparse", result["status"] == "undecided")
        rows.append((result["reads"], result["calibration_reads"], f1(found, truth), len(found - truth), *status))
    error = np.std([row[2] for row in rows]) / np.sqrt(max(1, len(rows) - 1))
    return ",".join(f"{value:.3f}" for value in [*np.mean(rows, axis=0), error])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--binary", type=Path, default=ROOT / "build" / "fewread")
    parser.add_argument("--ages", default="1s,100000s")
    parser.add_argument("--methods", default="omp,omp-forward,bayes,bayes-forward,adaptive,adaptive-forward")
    parser.add_argument("--reads", default="8,16,32,64", help="for adaptive, the limit")
    parser.add_argument("--others", default="wei-roth,x-abft,full-readout,full-readout:rails", help="METHOD[:DESIGN]")
    parser.add_argument("--faults", type=int, default=16)
    parser.add_argument("--noise", type=float, default=0.01)
    parser.add_argument("--visible", type=float, default=0.1)
    parser.add_argument("--instances", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    runs = [(method, f"reads={n}") for method in args.methods.split(",") if method for n in args.reads.split(",")]
    runs += [other.partition(":")[::2] for other in args.others.split(",") if other]
    print("age,method,design,reads,calibration_reads,f1,false_alarms,not_sparse,undecided,f1_standard_error")
    with tempfile.TemporaryDirectory() as scratch:
        reference = Path(scratch, "reference.npy")
        np.save(reference, weights(args.folder, "0s"))
        for age in args.ages.split(","):
            for method, design in runs:
                flags = ["--method", method, *(["--design", design] if design else [])]
                if method.startswith(("omp", "wei-roth")):
                    flags += ["--max-faults", str(args.faults)]
                print(
                    f"{age},{method},{design},{measure(args, reference, weights(args.folder, age), flags)}", flush=True
                )


if __name__ == "__main__":
    main()
