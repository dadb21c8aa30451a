"""Times verifying, showing, reporting and merging a large ledger: python bench/ledger.py [ENTRIES].

One claim is really run. The others are copies of its entries and its folder, under other ids.
"""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from scale import measure

BINARY = Path(__file__).resolve().parents[1] / "build" / "fewread"
CLAIM = """id: first
claim: OMP maps the tile.
study: {kind: table, methods: [omp], faults: [2, 4], noise: 1%, tile: 32, instances: 24, reads: 16}
clauses: [{id: good, role: pass, metric: f1, aggregate: min, compare: ">=", threshold: 0.5}]
"""


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def fill(folder: Path, entries: int) -> None:
    (folder / "first.yaml").write_text(CLAIM)
    for verb in ("register", "run"):
        subprocess.run([BINARY, verb, "first.yaml"], cwd=folder, capture_output=True, check=True)
    ledger = folder / "ledger" / "ledger.jsonl"
    lines = ledger.read_text().splitlines()
    registration, start, result = map(json.loads, lines)

    def append(model: dict[str, Any], **changes: object) -> str:
        entry = model | {"number": len(lines) + 1, "payload": model["payload"] | changes, "previous": lines[-1][-66:-2]}
        del entry["hash"]
        body = json.dumps(entry, separators=(",", ":"))[:-1]
        lines.append(f'{body},"hash":"{sha256(body)}"}}')
        return sha256(body)

    while len(lines) < entries:
        name = f"claim-{len(lines)}"
        text = CLAIM.replace("first", name)
        registered = append(registration, id=name, text=text, text_sha256=sha256(text))
        seed = int(sha256(f"{registered}:0:{start['payload']['nonce']}")[:13], 16)
        run = f"{name}-{append(start, id=name, seed=str(seed))[:8]}"
        shutil.copytree(folder / "runs" / result["payload"]["folder"], folder / "runs" / run)
        (folder / "runs" / run / "criteria.yaml").write_text(text)
        files = result["payload"]["files"] | {"criteria.yaml": sha256(text)}
        append(result, id=name, start=len(lines), folder=run, files=files)
    ledger.write_text("\n".join(lines) + "\n")
    ledger.with_name("ledger.jsonl.head").write_text(f"{len(lines)} {lines[-1][-66:-2]}\n")


def main() -> None:
    with tempfile.TemporaryDirectory() as place:
        fill(Path(place), int(sys.argv[1]) if len(sys.argv) > 1 else 10_000)
        os.chdir(place)
        for words in (
            "ledger verify",
            "ledger show",
            "report --out report",
            "show first",
            "ledger merge ledger/ledger.jsonl --ledger other/ledger.jsonl --runs other/runs",
        ):
            print(words, measure([str(BINARY), *words.split()]))


if __name__ == "__main__":
    main()
