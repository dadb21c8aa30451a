"""A ledger that several clones write to."""

import io
import itertools
import json
import os
import random
import re
import shutil
import signal
import subprocess

import pytest

LEDGER = "ledger/ledger.jsonl"
CLAIM = """id: {id}
claim: The table of {id} is good.
{study}
clauses:
  - {{id: good, role: pass, metric: f1, aggregate: min, compare: ">=", threshold: 0.5}}
  - {{id: bad, role: kill, metric: f1, aggregate: min, compare: "<", threshold: 0.2}}
"""
STUDY = "study: {kind: table, methods: [omp], faults: 2, noise: 1%, tile: 16, instances: 8, reads: 16}"


class Clone:
    def __init__(self, fewread, name, start=None):
        self.command, self.folder = fewread, fewread.folder / name
        self.ledger = self.folder / LEDGER
        shutil.copytree(start.folder, self.folder) if start else self.folder.mkdir()

    def __call__(self, *words, **options):
        return self.command(*words, cwd=self.folder, **options)

    def ok(self, *words):
        return self.command.ok(*words, cwd=self.folder)

    def register(self, name, study=""):
        (self.folder / f"{name}.yaml").write_text(CLAIM.format(id=name, study=study))
        self.ok("register", f"{name}.yaml")

    def run(self, name):
        self.register(name, STUDY)
        return json.loads(self.ok("run", f"{name}.yaml", "--format", "json"))

    def submit(self, name, f1):
        self.register(name)
        (self.folder / "m.csv").write_text(f"f1\n{f1}\n")
        return json.loads(self.ok("submit", f"{name}.yaml", "--metrics", "m.csv", "--format", "json"))

    def merge(self, other):
        return self.ok("ledger", "merge", other.ledger)

    def lines(self):
        return self.ledger.read_text().splitlines(keepends=True)

    def claims(self):
        return {row["id"]: row for row in self.command.rows("ledger", "show", cwd=self.folder)}

    def git(self, words):
        git = "git -c user.name=a -c user.email=a@example.org -c commit.gpgsign=false -c pull.rebase=false"
        return subprocess.run(f"{git} {words}".split(), cwd=self.folder, capture_output=True, text=True, check=False)


@pytest.fixture
def checker(repository):
    """The check that the page on the format gives, as a function of a ledger."""
    [code] = re.findall(r"```python\n(.*?)```", (repository / "docs/topics/ledger-format.md").read_text(), re.S)

    def accepts(ledger):
        try:
            exec(code.replace("LEDGER", str(ledger)), {"open": lambda name, mode="r": reading(name, mode)})
        except (AssertionError, KeyError, ValueError, IndexError):
            return False
        return True

    def reading(name, mode):
        with open(name, mode) as file:
            return (io.BytesIO if mode == "rb" else io.StringIO)(file.read())

    return accepts


@pytest.mark.parametrize("shared_start", [True, False])
def test_two_clones_merge_in_either_order(fewread, checker, shared_start):
    base = Clone(fewread, "base")
    if shared_start:
        base.run("old")
    a, b = Clone(fewread, "a", base), Clone(fewread, "b", base)
    runs = {"one": a.run("one"), "two": b.run("two")}
    for name, (own, other) in {"ab": (a, b), "ba": (b, a)}.items():
        both = Clone(fewread, name, own)
        both.merge(other)
        assert both.ok("ledger", "verify").startswith("Sound") and checker(both.ledger)
        assert set(a.lines() + b.lines()) == set(both.lines()[:-1])
        for claim, run in runs.items():
            assert both.claims()[claim]["verdict"] == run["verdict"]
            assert int(json.loads((both.folder / run["folder"] / "run.json").read_text())["seed"]) == run["seed"]
            assert "identical" in both.ok("ledger", "reproduce", claim)
        merged = both.lines()
        assert "Joined 0 entries" in both.merge(other) and both.lines() == merged
        assert not both.run("one")["counted"]


@pytest.mark.parametrize("seed", range(3))
def test_random_histories_of_three_clones_merge_and_show_every_edit(fewread, checker, seed):
    draw = random.Random(seed)
    clones = [Clone(fewread, name) for name in "abc"]
    firsts = {}
    for step in range(14):
        own, other = draw.sample(clones, 2)
        if step > 2 and other.ledger.exists() and draw.random() < 0.4:
            own.merge(other)
        else:
            name = f"claim-{draw.randrange(5)}"
            result = own.submit(name, draw.choice([0.1, 0.3, 0.9]))
            firsts.setdefault(name, set()).update([result["verdict"]] if result["counted"] else [])
    clones = [clone for clone in clones if clone.ledger.exists()]
    written = {line for clone in clones for line in clone.lines() if json.loads(line)["kind"] != "merge"}
    for own, other in 2 * list(itertools.permutations(clones, 2)):
        own.merge(other)
    worst = {name: min(seen, key=["KILL", "INCONCLUSIVE", "PASS"].index) for name, seen in firsts.items()}
    for clone in clones:
        assert clone.ok("ledger", "verify").startswith("Sound") and checker(clone.ledger)
        assert {line for line in clone.lines() if json.loads(line)["kind"] != "merge"} == written
        assert {name: row["verdict"] for name, row in clone.claims().items()} == worst

    clone, lines = clones[0], clones[0].lines()
    for n, line in enumerate(lines):
        at = draw.randrange(len(line) - 1)
        flipped = line[:at] + chr(ord(line[at]) ^ 1) + line[at + 1 :]
        for middle in (
            [flipped, *lines[n + 1 : n + 2]],
            lines[n + 1 : n + 2],
            lines[n : n + 2][::-1],
            [line, *lines[n : n + 2]],
        ):
            changed = [*lines[:n], *middle, *lines[n + 2 :]]
            clone.ledger.write_text("".join(changed))
            assert (clone("ledger", "verify").returncode == 0) == checker(clone.ledger) == (changed == lines)


def test_of_two_first_runs_the_least_favourable_counts(fewread):
    a = Clone(fewread, "a")
    a.register("shared")
    b = Clone(fewread, "b", a)
    assert (a.submit("shared", 0.9)["verdict"], b.submit("shared", 0.1)["verdict"]) == ("PASS", "KILL")
    a.merge(b)
    b.merge(a)
    for row in (a.claims()["shared"], b.claims()["shared"]):
        assert (row["verdict"], row["replications"]) == ("KILL", "PASS")
        assert "the least favourable counts" in row["remarks"]


def test_one_id_for_two_claims_keeps_both(fewread):
    a, b = Clone(fewread, "a"), Clone(fewread, "b")
    a.run("same")
    b.submit("same", 0.1)
    a.merge(b)
    rows = fewread.rows("ledger", "show", cwd=a.folder)
    assert [(row["verdict"], "another claim" in row["remarks"]) for row in rows] == [("PASS", True), ("KILL", True)]
    assert json.loads(a.ok("run", "same.yaml", "--format", "json"))["verdict"] == "PASS"


@pytest.mark.parametrize("damage", ["entry", "run", "no runs"])
def test_a_damaged_side_is_not_merged(fewread, damage):
    a, b = Clone(fewread, "a"), Clone(fewread, "b")
    a.submit("one", 0.9)
    folder = b.folder / b.submit("two", 0.1)["folder"]
    if damage == "entry":
        b.ledger.write_text(b.ledger.read_text().replace('"KILL"', '"PASS"'))
    elif damage == "run":
        (folder / "submitted-metrics.csv").write_text("f1\n0.9\n")
    else:
        (b.folder / "runs").rename(b.folder / "elsewhere")
    before = a.lines()
    assert a("ledger", "merge", b.ledger).returncode == 2
    assert a.lines() == before and not list(a.folder.glob("runs/two*"))
    if damage == "no runs":
        a.ok("ledger", "merge", b.ledger, "--other-runs", b.folder / "elsewhere")
        assert a.claims()["two"]["verdict"] == "KILL"


@pytest.fixture
def pulled(fewread):
    """A clone whose git pull has stopped at the ledger."""

    def pull(how=""):
        a = Clone(fewread, "a")
        a.submit("old", 0.9)
        for words in ("init -b main", "add ledger runs", "commit -m old"):
            a.git(words)
        b = Clone(fewread, "b", a)
        for clone, name, f1 in ((a, "one", 0.9), (b, "two", 0.1)):
            clone.submit(name, f1)
            clone.claims()
            clone.git("add ledger runs")
            clone.git(f"commit -m {name}")
        assert "CONFLICT" in a.git(f"{how} ../b main").stdout
        return a, b

    return pull


@pytest.mark.parametrize("how", ["pull", "-c merge.conflictStyle=diff3 pull", "pull --rebase"])
def test_a_conflict_says_what_to_run_and_that_resolves_it(pulled, how):
    a, b = pulled(how)
    for words in (("ledger", "verify"), ("ledger", "show"), ("register", "one.yaml")):
        done = a(*words)
        assert done.returncode != 0 and "fewread ledger merge" in done.stdout + done.stderr
    a.ok("ledger", "merge")
    assert "<<<" not in a.ledger.with_suffix(".md").read_text()
    a.git("add ledger")
    assert a.git("-c core.editor=true rebase --continue" if "rebase" in how else "commit -m merge").returncode == 0
    assert b.git("pull ../a main").returncode == 0
    for clone in (a, b):
        assert clone.ok("ledger", "verify").startswith("Sound")
        assert {name: row["verdict"] for name, row in clone.claims().items()} == {
            "old": "PASS",
            "one": "PASS",
            "two": "KILL",
        }


def test_keeping_one_side_of_a_conflict_is_not_sound(pulled):
    a, _ = pulled("pull")
    a.git("checkout --ours ledger")
    done = a("ledger", "verify")
    assert done.returncode == 1 and re.search(r"runs/two-\w+ holds a claim's run that no entry", done.stdout)


KILLER = """
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
static int calls;
#define BEFORE(name) extern "C" long wrapped_##name(long a, long b, long c, long d) __asm__(#name); \\
  long wrapped_##name(long a, long b, long c, long d) { \\
    if (++calls == atoi(getenv("KILL_AT"))) raise(SIGKILL); \\
    return ((long (*)(long, long, long, long))dlsym(RTLD_NEXT, #name))(a, b, c, d); }
BEFORE(write) BEFORE(pwrite) BEFORE(fsync) BEFORE(rename) BEFORE(mkdir) BEFORE(remove) BEFORE(unlink)
"""


@pytest.mark.parametrize("conflict", [False, True])
def test_a_kill_at_any_step_of_a_merge_loses_nothing(fewread, pulled, tmp_path, conflict):
    shim = tmp_path / "killer.so"
    compiler = os.environ.get("CXX", "c++")
    subprocess.run([compiler, "-shared", "-fPIC", "-xc++", "-", "-o", shim], input=KILLER, text=True, check=True)
    start, other = pulled("pull")
    if not conflict:
        start.git("merge --abort")
    words = ["ledger", "merge"] + ([] if conflict else [other.ledger])
    for step in itertools.count(1):
        own = Clone(fewread, f"killed-{step}", start)
        done = own(*words, env=os.environ | {"LD_PRELOAD": str(shim), "KILL_AT": str(step)})
        if done.returncode == 0:
            break
        assert done.returncode == -signal.SIGKILL
        if own("ledger", "verify").returncode != 0 or not conflict:
            assert conflict or own.ok("ledger", "verify").startswith("Sound")
            own.ok(*words)
        assert own.ok("ledger", "verify").startswith("Sound: 10 entries, 3 runs")
    assert step > 6


def test_the_sample_of_format_2_opens(fewread, repository, tmp_path, checker):
    shutil.copytree(repository / "tests/samples/v2", tmp_path, dirs_exist_ok=True)
    entries = [json.loads(line) for line in (tmp_path / LEDGER).read_text().splitlines()]
    assert {(entry["format"], entry["kind"]) for entry in entries} >= {(1, "result"), (2, "start"), (2, "merge")}
    assert fewread.json("ledger", "verify")["status"] == "sound" and checker(tmp_path / LEDGER)
    assert checker(repository / "tests/samples/v1" / LEDGER)
    shown = {row["id"]: (row["verdict"], row["replications"]) for row in fewread.rows("ledger", "show")}
    assert (shown["simulated"], shown["measured"]) == (("PASS", ""), ("KILL", "PASS"))
    assert fewread.rows("ledger", "reproduce", "simulated")[0]["outcome"] in {"identical", "same-verdict"}
    assert fewread.rows("show", "measured") == [{"f1": "0.1"}]
    fewread.ok("report", "--out", "report")
