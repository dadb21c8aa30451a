#!/usr/bin/env python3
"""Writes the docs' figures from the ledger's counted runs, each between <!-- ledger:NAME --> and <!-- /ledger -->.

With --check nothing is written: the stale figures are named, and the exit status is 1.
"""

import argparse
import csv
import json
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MARKED = re.compile(r"<!-- ledger:(?P<name>[\w-]+) -->(?P<text>.*?)<!-- /ledger -->", re.DOTALL)
CALIBRATION_READS = 8
NOISES = (0.01, 0.02, 0.04)
Row = dict[str, str]


@dataclass(frozen=True)
class Run:
    id: str
    folder: Path
    grade: dict[str, Any]
    replicates: str
    superseded: bool

    @property
    def label(self) -> str:
        return f"`{self.id}`: {self.grade['verdict']}"

    def rows(self, file: str = "summary.csv", **where: object) -> list[Row]:
        with (self.folder / file).open(encoding="utf-8", newline="") as lines:
            return [row for row in csv.DictReader(lines) if all(row[key] == str(where[key]) for key in where)]

    def values(self, column: str, file: str = "summary.csv", **where: object) -> list[float]:
        return [float(row[column]) for row in self.rows(file, **where) if row[column]]

    def value(self, column: str, **where: object) -> float:
        (only,) = self.values(column, "summary.csv", **where)
        return only

    def decoding_reads(self, method: str, **where: object) -> list[float]:
        """Without the reads that measure the noise, which a claim may have charged to `reads`."""
        charged = json.loads((self.folder / "run.json").read_text("utf-8"))["settings"].get("charge-calibration")
        less = CALIBRATION_READS if charged == "true" and method.startswith("omp") else 0
        return [reads - less for reads in self.values("reads", "summary.csv", method=method, **where)]

    def interval(self, clause: str) -> str:
        (detail,) = (entry["detail"] for entry in self.grade["clauses"] if entry["id"] == clause)
        return with_interval(*map(float, re.findall(r"-?\d+(?:\.\d+)?(?:e-?\d+)?", detail)[:3]))


Runs = dict[str, Run]


def counted_runs(root: Path) -> Runs:
    entries = [json.loads(line) for line in (root / "ledger" / "ledger.jsonl").read_text("utf-8").splitlines()]
    claims = {entry["payload"]["id"]: entry["payload"] for entry in entries if entry["kind"] == "registration"}
    superseded = {claim["supersedes"] for claim in claims.values()}
    runs: Runs = {}
    for result in (entry["payload"] for entry in entries if entry["kind"] == "result"):
        name, folder = result["id"], root / "runs" / result["folder"]
        runs.setdefault(name, Run(name, folder, result["grade"], claims[name]["replicates"], name in superseded))
    return runs


def with_interval(value: float, low: float, high: float) -> str:
    return f"{value:+.2f} [{low:.2f}, {high:.2f}]"


def joined(values: Iterable[float], digits: int) -> str:
    return " / ".join(f"{value:.{digits}f}" for value in values)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (header, *rows)]
    return "\n".join(["", lines[0], "|" + "---|" * len(header), *lines[1:], ""])


def tally(runs: Runs) -> str:
    def counted(word: str, superseded: bool) -> str:
        counts = Counter(run.grade["verdict"] for run in runs.values() if run.superseded == superseded)
        verdicts = ", ".join(f"{counts[verdict]} {verdict}" for verdict in ("PASS", "KILL", "INCONCLUSIVE"))
        return f"{counts.total()} {word} ({verdicts})"

    return f"{counted('live claims', False)} and {counted('superseded ones', True)}"


def replications(runs: Runs) -> str:
    published = {
        "fewer-than-hybrid-2x-v2": "OMP needs at most half the Wei-Roth hybrid's reads, even forward only",
        "fewer-than-hybrid-4x-v2": "OMP needs at most a quarter of the hybrid's reads",
        "second-direction-v2": "With transposed reads too, OMP needs at most 0.7 of its forward-only reads",
        "fewer-than-x-abft-v2": "OMP needs at most half of X-ABFT's reads",
        "line-code-v2": "The Wei-Roth code alone names the faulty rows with an F1 of 0.9",
        "drift-m4-16-reads-v2": "The correction `m4-ideal` is 2 points more accurate than `b8` on CIFAR-10",
        "drift-m4-cifar100-v2": "The same holds on CIFAR-100",
        "drift-m4-17-reads-v2": "The same holds on CIFAR-10 when `m4-ideal` takes 17 reads",
        "drift-rank1-v2": "The correction `m4-rank1` is 1 point more accurate than `b8` on CIFAR-10",
        "drift-rank1-cifar100": "The same holds on CIFAR-100",
        "loop-published-2-v2": "Locating and remapping keep the accuracy at 2% read noise",
        "loop-published-4-v2": "They also keep it at 4% read noise",
    }
    rows = []
    for name, text in published.items():
        ((file, verdict),) = re.findall(r"(\w+\.yaml) \(published: (.*)\)", runs[name].replicates)
        rows.append((text, f"`{file}`", f"`{name}`", verdict, runs[name].grade["verdict"]))
    return table(("Published claim", "Its file", "`fewread ledger reproduce`", "Published", "Here"), rows)


def read_counts(runs: Runs) -> str:
    rows = []
    for tiles, name in (
        ("bundled", "few-reads-bundled-v2"),
        ("bundled", "forward-forms-v2"),
        ("`normal:0.3`", "few-reads-normal-v2"),
    ):
        run = runs[name]
        rows.append([f"**{tiles} tiles** ({run.label})", "", "", "", ""])
        for method in dict.fromkeys(row["method"] for row in run.rows()):
            digits = int(method.startswith("adaptive"))
            cells = [joined(run.decoding_reads(method, noise=noise), digits) for noise in NOISES]
            rows.append([f"`{method}`", *cells, f"{sum(run.decoding_reads(method)):.{digits}f}"])
    return table(("Method", "1% noise", "2%", "4%", "Sum"), rows)


def summed_reads(name: str, method: str, digits: int = 0) -> Callable[[Runs], str]:
    return lambda runs: f"{sum(runs[name].decoding_reads(method)):.{digits}f}"


def aged(runs: Runs) -> str:
    cases = {
        "aged-drift-model-v2": "the drift model",
        "aged-drift-model-large-v2": "the same, `--visible 0.25`",
        "aged-last-check-v2": "a check 7 days earlier",
        "aged-last-check-large-v2": "the same, `--visible 0.25`",
    }
    methods = ("omp", "bayes", "adaptive")
    rows = [
        (against, *(joined(runs[name].values("f1", method=method), 3) for method in methods), runs[name].label)
        for name, against in cases.items()
    ]
    return table(("Against", *(f"`{method}`" for method in methods), "Claim"), rows)


def drift(runs: Runs) -> str:
    both = (runs["drift-m4-16-reads"], runs["drift-m4-cifar100"])
    rows = []
    for method in dict.fromkeys(row["method"] for row in both[0].rows()):
        if method == "subspace":  # those runs had its superseded form
            continue
        ages = slice(1 if method == "programmed" else None)
        cells = [
            joined(run.values(column, "scenario-means.csv", method=method)[ages], 1)
            for run in both
            for column in ("accuracy", "published_accuracy")
        ]
        oracle = both[0].rows(method=method)[0]["oracle"] == "true"
        rows.append([f"`{method}`{' (oracle)' if oracle else ''}", *cells])
    return table(("Method", "CIFAR-10", "published", "CIFAR-100", "published"), rows)


def subspace(runs: Runs) -> str:
    rows = []
    for case in ("10-seed1", "10-seed2", "10-seed3", "100", "10-8-bit", "100-8-bit"):
        run = runs[f"subspace-cifar{case}-v2"]
        change = (run.value(f"accuracy_change{end}", method="subspace") for end in ("", "_low", "_high"))
        images, programmed = (run.value(column, method="programmed") for column in ("images", "accuracy"))
        rows.append((run.label, f"{images:,.0f}", f"{programmed:.2f}", with_interval(*change)))
    return table(("Claim", "Images", "`programmed`", "Change, with its 95% interval"), rows)


def scenarios(runs: Runs) -> str:
    run = runs["subspace-every-scenario-v2"]
    rows = [
        (f"`{row['scenario']}`", with_interval(*(float(row[f"accuracy_change{end}"]) for end in ("", "_low", "_high"))))
        for row in run.rows(method="subspace")
    ]
    return table((f"Scenario ({run.label})", "Change, with its 95% interval"), rows)


def waves(runs: Runs) -> str:
    rows = []
    for name, method in (
        ("loop-published-2-v2", "omp-forward"),
        ("loop-published-4-v2", "omp-forward"),
        ("loop-adaptive-v2", "adaptive"),
    ):
        run = runs[name]
        shares = run.values("read_share", method=method)
        policy = f"`{method}`, {run.values('noise')[0]:.0%}"
        recall = min(run.values("recall", method=method))
        rows.append(
            (run.label, policy, f"{recall:.3f}", f"{sum(shares) / len(shares):.3f}", run.interval("matches-oracle"))
        )
    header = (
        "Claim",
        "Method, noise",
        "Least recall of a wave",
        "Share of full readout's reads",
        "Accuracy less the oracle's",
    )
    return table(header, rows)


def year(runs: Runs) -> str:
    run = runs["loop-year-fair-v3"]
    rows = []
    for method, correction in dict.fromkeys((row["method"], row["correction"]) for row in run.rows()):
        reads, most, accuracy = (
            run.values(column, method=method, correction=correction) for column in ("reads", "max_reads", "accuracy")
        )
        cost = f"{sum(reads) / len(reads):.0f}, at most {max(most):.0f}"
        rows.append((f"`{method}`", f"`{correction}`", cost, joined(accuracy, 1)))
    programmed = run.values("accuracy")[0] + run.values("accuracy_loss")[0]
    rows.append((f"as programmed ({run.label})", "", "", f"{programmed:.1f}"))
    return table(("Localization", "Correction", "Reads a check", "Accuracy in month 3 / 6 / 9 / 12"), rows)


def beliefs(runs: Runs) -> str:
    run, methods = runs["wrong-belief-v2"], ("omp", "bayes", "adaptive")
    files = [row["believed"] for row in run.rows(method="omp")]
    rows = [[Path(file).stem, *(f"{run.value('f1', method=m, believed=file):.3f}" for m in methods)] for file in files]
    return table((f"Belief ({run.label})", *(f"`{method}`" for method in methods)), rows)


def rivals(runs: Runs) -> str:
    run, noises = runs["rivals"], (0.02, 0.04)

    def reads(method: str, noise: float) -> str:
        rows = run.rows(method=method, noise=noise)
        return " / ".join(f"{float(row['reads']):.1f}" if row["meets_bar"] == "true" else "below bar" for row in rows)

    methods = dict.fromkeys(row["method"] for row in run.rows())
    rows = [[f"`{method}`", *(reads(method, noise) for noise in noises)] for method in methods]
    return table((f"Method ({run.label})", "2% noise", "4%"), rows)


def learned(runs: Runs) -> str:
    methods = ("omp", "omp-tuned", "bayes", "adaptive")
    cases: list[tuple[str, str, dict[str, str]]] = [
        ("drift that grows across the tile", "uneven-drift-v2", {"scenario": "gradient:2"}),
        ("drift around a hot spot", "uneven-drift-v2", {"scenario": "hotspot:2"}),
        ("1 ohm wires and uneven ADCs, commissioned", "commissioned", {}),
    ]
    rows = [
        (
            tile,
            *(joined(runs[name].values("f1", "summary.csv", method=m, **where), 3) for m in methods),
            runs[name].label,
        )
        for tile, name, where in cases
    ]
    return table(("Tile", *(f"`{method}`" for method in methods), "Claim"), rows)


def presets(runs: Runs) -> str:
    run = runs["presets-v2"]
    rows = [
        (
            f"`{row['chip']}`",
            f"`{row['method']}`" + ("" if row["meets_bar"] == "true" else ", target missed"),
            f"{float(row['f1']):.2f}",
            f"{float(row['phases']):.0f}",
            f"{1e6 * float(row['tile_seconds']):.3g} us",
            f"{1e6 * float(row['chip_joules']):.3g} uJ",
        )
        for row in run.rows()
    ]
    return table((f"Chip ({run.label})", "Method", "F1", "Phases", "Time for a tile", "Energy for the chip"), rows)


def day_one(runs: Runs) -> str:
    rows = []
    for network, name in (
        ("GPT-2, perplexity", "day-one-gpt2-v2"),
        ("ResNet-18, accuracy", "day-one-resnet18-v2"),
        ("DistilBERT, accuracy", "day-one-distilbert-v2"),
    ):
        for n, row in enumerate(runs[name].rows()):
            stuck = float(row.get("initial_density", 0.1))
            scores = (f"{float(row[column]):.2f}" for column in ("score_digital", "score_programmed", "score"))
            title = "" if n else f"{network} ({runs[name].label})"
            rows.append((title, f"{stuck:.0%}", row["patch_limit"], *scores, score_loss(row)))
    return table(("Network", "Stuck", "Patches", "Digital", "Fault-free chip", "Repaired chip", "Loss"), rows)


def score_loss(row: Row) -> str:
    return with_interval(*(float(row[f"score_loss{end}"]) for end in ("", "_low", "_high")))


def network_year(runs: Runs) -> str:
    tended, untended = ([runs[f"year-{name}{kind}-v2"] for name in ("gpt2", "resnet18")] for kind in ("", "-untended"))

    def entries(pair: list[Run], method: str) -> list[str]:
        ends = [run.rows(method=method, wave=12)[0] for run in pair]
        return [f"{float(ends[0]['reads']):.0f}", *(f"{float(end['score']):.1f}, {score_loss(end)}" for end in ends)]

    first = [run.rows()[-1] for run in tended]
    rows = [
        [title, "", *(f"{float(row[column]):.1f}" for row in first)]
        for title, column in (("the digital model", "score_digital"), ("the new chip", "score_programmed"))
    ]
    rows.append([f"no care ({', '.join(run.label for run in untended)})", *entries(untended, "none")])
    names = {"none": "correction alone", "bayes": "`bayes`", "full-readout": "full readout", "oracle": "the oracle"}
    rows += [[title, *entries(tended, method)] for method, title in names.items()]
    return table(
        ("After a year", "Reads a check", f"GPT-2 ({tended[0].label})", f"ResNet-18 ({tended[1].label})"), rows
    )


def watching(runs: Runs) -> str:
    run = runs["watch-equal-energy"]
    last = {(row["interval_seconds"], row["method"]): row for row in run.rows()}
    rows = [
        (
            f"{float(seconds) / 3600:.0f}",
            f"`{method}`",
            f"{1e9 * float(row['chip_watts']):.2f}",
            f"{float(row['faults_live']):.3f}",
            f"{float(row['controller_bytes']) / 1000:.0f}",
        )
        for (seconds, method), row in sorted(last.items(), key=lambda entry: float(entry[0][0]))
    ]
    return table(
        ("Hours between checks", f"Method ({run.label})", "Power, nW", "Live faults a tile", "Memory, KB"), rows
    )


def day_one_gpt2(column: str) -> Callable[[Runs], str]:
    return lambda runs: f"{runs['day-one-gpt2-v2'].value(column, initial_density=0.01, patch_limit=256):.1f}"


def figure(name: str, column: str, method: str, form: str) -> Callable[[Runs], str]:
    return lambda runs: format(runs[name].value(column, method=method), form)


FIGURES: dict[str, Callable[[Runs], str]] = {
    "tally": tally,
    "replications": replications,
    "rank1": lambda runs: runs["drift-rank1-cifar100"].interval("mean-lead"),
    "read-counts": read_counts,
    "omp-reads": summed_reads("few-reads-bundled-v2", "omp-tuned"),
    "bayes-reads": summed_reads("few-reads-bundled-v2", "bayes"),
    "adaptive-reads": summed_reads("few-reads-bundled-v2", "adaptive"),
    "one-setting": lambda runs: (
        f"{summed_reads('one-setting-v2', 'adaptive', 1)(runs)} reads ({runs['one-setting-v2'].label})"
    ),
    "aged": aged,
    "rivals": rivals,
    "learned": learned,
    "presets": presets,
    "beliefs": beliefs,
    "aged-f1": figure("aged-drift-model-v2", "f1", "adaptive", ".3f"),
    "aged-omp-f1": figure("aged-drift-model-v2", "f1", "omp", ".3f"),
    "aged-stuck-low": figure("aged-drift-model-v2", "recall_stuck_low", "adaptive", ".0%"),
    "drift": drift,
    "subspace": subspace,
    "subspace-change": figure("subspace-cifar10-seed1-v2", "accuracy_change", "subspace", "+.2f"),
    "subspace-digital": figure("subspace-cifar10-seed1-v2", "digital_fraction", "subspace", ".0%"),
    "scenarios": scenarios,
    "waves": waves,
    "year": year,
    "day-one": day_one,
    "gpt2-repaired": day_one_gpt2("score"),
    "gpt2-digital": day_one_gpt2("score_digital"),
    "network-year": network_year,
    "gpt2-year": lambda runs: f"{runs['year-gpt2-v2'].value('score', method='bayes', wave=12):.1f}",
    "gpt2-untended": lambda runs: f"{runs['year-gpt2-untended-v2'].value('score', wave=12):,.0f}",
    "watching": watching,
}


def refreshed(page: str, runs: Runs) -> str:
    return MARKED.sub(lambda mark: f"<!-- ledger:{mark['name']} -->{FIGURES[mark['name']](runs)}<!-- /ledger -->", page)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--root", type=Path, default=Path(__file__).resolve().parents[1])
    args = parser.parse_args()
    runs = counted_runs(args.root)
    stale = []
    for path in (args.root / "README.md", *sorted((args.root / "docs").rglob("*.md"))):
        page = path.read_text("utf-8")
        names = [mark["name"] for mark in MARKED.finditer(page) if mark["text"] != FIGURES[mark["name"]](runs)]
        stale += [f"{path.relative_to(args.root)}: {name}" for name in names]
        if names and not args.check:
            path.write_text(refreshed(page, runs), "utf-8")
    for place in stale:
        print(place, "is stale; run scripts/ledger_figures.py" if args.check else "was rewritten")
    return int(args.check and bool(stale))


if __name__ == "__main__":
    sys.exit(main())
