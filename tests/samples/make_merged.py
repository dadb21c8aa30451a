"""Makes the sample of a merged ledger: python tests/samples/make_merged.py build/fewread tests/samples/vN.

It goes on from a ledger of format 1. A released sample is never made again.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

BINARY, FOLDER = (Path(word).resolve() for word in sys.argv[1:3])
CLAUSES = """clauses:
  - {id: good, role: pass, metric: f1, compare: ">=", threshold: 0.5}
  - {id: bad, role: kill, metric: f1, compare: "<", threshold: 0.2}
"""
STUDY = "study: {kind: table, methods: [omp], faults: 2, noise: 1%, tile: 16, instances: 8, reads: 16}\n"


def command(folder: Path, line: str, **options: str) -> None:
    subprocess.run(["fewread", *line.split()], executable=BINARY, cwd=folder, text=True, check=True, **options)


if __name__ == "__main__":
    shutil.copytree(Path(__file__).with_name("first-bayes"), FOLDER)
    for name, study in (("simulated", STUDY), ("measured", "")):
        (FOLDER / f"{name}.yaml").write_text(f"id: {name}\nclaim: The {name} tiles are mapped.\n{study}{CLAUSES}")
        command(FOLDER, f"register {name}.yaml")
    with tempfile.TemporaryDirectory() as place:
        other = shutil.copytree(FOLDER, Path(place, "other"))
        command(other, "run simulated.yaml")
        for clone, f1 in ((FOLDER, 0.9), (other, 0.1)):
            (clone / "measured.csv").write_text(f"f1\n{f1}\n")
            command(clone, "submit measured.yaml --metrics measured.csv")
        command(FOLDER, f"ledger merge {other}/ledger/ledger.jsonl")
