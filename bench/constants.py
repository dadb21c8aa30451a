"""Halves and doubles each of decoders/constants.hpp, and prints how the mean F1 on own_chips.py's chips moves.

It builds a copy of fewread in FOLDER whose constants can be scaled from the environment, which takes some minutes, and
then runs for some more. A probability above a half has its distance from 1 halved and doubled.
"""

import argparse
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean

from own_chips import CHIPS, scores

ROOT = Path(__file__).resolve().parents[1]
CONSTANT = re.compile(r"inline constexpr (\w+) (k\w+) = (.*?)F?;")
LOOKUP = """#include <cstdlib>
inline double varied(const char* key, double value) { return std::getenv(key) ? std::atof(std::getenv(key)) : value; }
"""


def build(folder: Path) -> dict[str, float]:
    """Returns the constants."""
    listed = subprocess.run(["git", "ls-files"], cwd=ROOT, check=True, capture_output=True, text=True).stdout
    for name in listed.splitlines():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(ROOT / name, folder / name)
    header = folder / "decoders/constants.hpp"
    text = header.read_text()
    text = text.replace("constexpr int kFieldDegree", "constexpr  int kFieldDegree")  # it sizes arrays, so it stays
    varied = CONSTANT.sub(r'inline const auto \2 = static_cast<\1>(varied("\2", \3));', text)
    header.write_text(varied.replace("namespace", LOOKUP + "namespace", 1))
    for command in (["cmake", "--preset", "release"], ["cmake", "--build", "build", "--target", "fewread"]):
        subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return {name: float(value) for _, name, value in CONSTANT.findall(text)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--instances", type=int, default=8)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    args = parser.parse_args()
    constants = build(args.folder)

    def figures(changed: dict[str, str]) -> tuple[float, float]:
        fewread = str(args.folder / "build/fewread")
        with ThreadPoolExecutor(args.threads) as pool:
            rows = [
                row
                for own in pool.map(lambda name: scores(fewread, name, args.instances, 1, changed), CHIPS)
                for row in own
            ]
        return mean(float(row["f1"]) for row in rows), mean(
            float(row["reads"]) for row in rows if "adaptive" in row["method"]
        )

    f1, reads = figures({})
    print(f"as built: F1 {f1:.3f}, and {reads:.1f} reads for adaptive", flush=True)
    for name, value in constants.items():
        for factor in (0.5, 2):
            other = 1 - (1 - value) * factor if 0.5 < value < 1 else value * factor
            try:
                own_f1, own_reads = figures({name: str(other)})
            except subprocess.CalledProcessError:
                print(f"{name} {value:g} to {other:g}: the decoder cannot run", flush=True)
                continue
            print(f"{name} {value:g} to {other:g}: F1 {own_f1 - f1:+.3f}, reads {own_reads - reads:+.1f}", flush=True)


if __name__ == "__main__":
    main()
