#!/usr/bin/env python3
"""Measures processor time and peak memory on one thread, at a usual size and at ten times that or more.

Needs NumPy. Where a command has an instrument, its time and memory count too.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OMP = "table --methods omp --noise 2% --faults 16 --reads 32 --weights normal:0.3"
TABLE = "table --methods omp-tuned,bayes,adaptive --noise 2%"
FLEET = "loop --tile 32x32 --methods oracle --fault-rate 2% --fault-rate-spread 0.4"
COMMISSION = "commission --reference {folder}/{size}.npy --hardware '{instrument} {folder}/{size}.npy'"
WATCH = "watch --tile 256 --rails -1,1 --hardware '{instrument} {folder}/256.npy'"
SUBMIT = "submit {folder}/claim.yaml --ledger {folder}/ledger.jsonl --runs {folder}/runs"
REPAIR = "loop --cell pcm --encoding pair --initial-density 1% --fault-rate 0.3%"
INSTRUMENT = shlex.join([sys.executable, str(ROOT / "examples" / "instrument.py")])
# A command and its sizes, in which {folder} is a scratch folder. `wear` reads the fleet of the case before it.
CASES = (
    (OMP + " --instances 1000 --tile {size}", "256", "512", "1024", "2048"),
    (TABLE + " --faults 16 --instances {size}", "240", "2400"),
    (TABLE + " --faults 16 --instances 48 --weights normal:0.3 --tile {size}", "256x256", "810x810"),
    (TABLE + " --instances 48 --faults {size}", "16", "160"),
    ("budget --methods bayes --faults 16 --noise 2% --max-escape {size}", "0.05", "0.005"),
    ("loop --methods adaptive --fault-rate 0.3% --years {size}", "1", "10"),
    ("loop --tiles 48 --methods watch --fault-rate 0.3% --check-interval 1h --years {size}", "0.5", "5"),
    (FLEET + " --tiles {size} --simulated-tiles {size} --out {folder}/{size}", "1000", "10000"),
    ("wear {folder}/{size}/wear-oracle.csv --threshold 20 --validate", "1000", "10000"),
    (COMMISSION + " --out {folder}/{size}", "256", "810"),
    (WATCH + " --state {folder}/watch-{size} --checks {size}", "8760", "87600"),
    ("fit-device {folder}/{size}.csv --out {folder}/{size}.yaml", "200000", "2000000"),
    (SUBMIT + " --metrics {folder}/{size}.csv", "200000", "2000000"),
    (REPAIR + " --methods bayes --repairs partner+patch --weights {folder}/{size}.safetensors", "24", "240"),
)
CLAIM = """id: measured
claim: The devices stay below 50 uS.
clauses: [{id: low, role: pass, metric: value, aggregate: max, compare: "<", threshold: 50}]
"""


def write_inputs(folder: Path) -> None:
    """Tiles by their side, measurements by their rows, and checkpoints by their tiles."""
    import numpy as np  # here, since a child's peak memory starts from that of the process that measures it

    rng = np.random.default_rng(1)
    for side in (256, 810):
        np.save(folder / f"{side}.npy", rng.normal(0, 0.3, (side, side)).clip(-1, 1))
    for rows in (200_000, 2_000_000):
        targets = rng.uniform(5, 25, rows)
        table = np.column_stack([targets, rng.choice([1, 100, 10_000], rows), rng.normal(targets, 1)])
        np.savetxt(folder / f"{rows}.csv", table, "%.5g", ",", header="target,time,value", comments="")
    for tiles in (24, 240):
        data = rng.normal(0, 0.3, (1024, 64 * tiles)).astype("<f4").tobytes()
        header = json.dumps(
            {"layer.weight": {"dtype": "F32", "shape": [1024, 64 * tiles], "data_offsets": [0, len(data)]}}
        )
        (folder / f"{tiles}.safetensors").write_bytes(len(header).to_bytes(8, "little") + header.encode() + data)
    (folder / "claim.yaml").write_text(CLAIM)


def measure(command: list[str]) -> str:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed.")
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss / 1024:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "build" / "fewread")
    parser.add_argument("--data", type=Path, help="the folder with CIFAR-10's .bin files, to measure inference too")
    args = parser.parse_args()
    cases = [*CASES, ("infer --data {data} --images {size}", "1000", "10000")] if args.data else CASES
    with tempfile.TemporaryDirectory() as folder:
        with ProcessPoolExecutor(1) as apart:
            apart.submit(write_inputs, Path(folder)).result()
        measure([str(args.binary), "register", f"{folder}/claim.yaml", "--ledger", f"{folder}/ledger.jsonl"])
        for command, *sizes in cases:
            print(command, flush=True)
            for size in sizes:
                words = [
                    word.format(size=size, folder=folder, data=args.data, instrument=INSTRUMENT)
                    for word in shlex.split(command)
                ]
                print(f"  {size}: {measure([str(args.binary), *words, '--threads', '1'])}", flush=True)


if __name__ == "__main__":
    main()
