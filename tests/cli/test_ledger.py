import hashlib
import json
import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

CLAIM = """format: 1
id: {id}
claim: {claim}
study: {{kind: table, methods: [omp], faults: [4], noise: [2%], instances: {instances}, reads: 16{study}}}
clauses:
  - {{id: good, role: pass, metric: f1, aggregate: min, compare: ">=", threshold: 0.5}}
  - {{id: bad, role: kill, metric: f1, aggregate: min, compare: "<", threshold: {kill}}}
{rest}"""


@pytest.fixture
def claim(tmp_path):
    def write(name, **fields):
        defaults = {"id": name, "claim": "OMP works.", "instances": 24, "kill": 0.1, "study": "", "rest": ""}
        (tmp_path / f"{name}.yaml").write_text(CLAIM.format(**(defaults | fields)))
        return f"{name}.yaml"

    return write


@pytest.fixture
def ledger(fewread, claim, tmp_path):
    for file in (claim("holds"), claim("fails", kill=2)):
        fewread.ok("register", file)
        fewread.ok("run", file)
    return tmp_path / "ledger" / "ledger.jsonl"


def test_three_commands_lead_to_a_verdict(fewread):
    fewread.ok("new", "my-claim.yaml")
    fewread.ok("register", "my-claim.yaml")
    assert fewread.json("run", "my-claim.yaml")["verdict"] in {"PASS", "KILL", "INCONCLUSIVE"}


def test_the_projects_own_ledger_is_sound_and_its_table_current(fewread, repository, tmp_path):
    own = ("--ledger", repository / "ledger" / "ledger.jsonl", "--runs", repository / "runs")
    assert fewread.ok("ledger", "verify", *own).startswith("Sound")
    for name in ("ledger.jsonl", "ledger.jsonl.head"):
        (tmp_path / name).write_bytes((repository / "ledger" / name).read_bytes())
    rows = fewread.rows("ledger", "show", "--ledger", "ledger.jsonl")
    assert (tmp_path / "ledger.md").read_text() == (repository / "ledger" / "ledger.md").read_text()
    assert {row["id"] for row in rows} == {path.stem for path in (repository / "criteria").glob("*.yaml")}


def test_only_a_registered_and_unedited_claim_runs(fewread, claim, tmp_path):
    file = claim("a")
    fewread.ok("register", file, "--check")
    fewread.refuses("run", file, saying="not registered")
    fewread.ok("register", file)
    assert "already registered" in fewread.ok("register", file)
    text = (tmp_path / file).read_bytes()
    (tmp_path / file).write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
    assert fewread.json("run", file)["verdict"] == "PASS"
    claim("a", kill=0.2)
    fewread.refuses("run", file, saying="edited")
    fewread.refuses("register", file, saying="supersedes: a")


def test_a_changed_input_stops_the_run(fewread, claim, tmp_path):
    np.save(tmp_path / "w.npy", np.eye(32))
    fewread.ok("register", claim("a", study=", weights: w.npy"))
    np.save(tmp_path / "w.npy", 2 * np.eye(32))
    fewread.refuses("run", "a.yaml", saying="w.npy has changed")


def test_a_claim_cannot_choose_its_seed(fewread, claim):
    fewread.refuses("register", claim("a", study=", seed: 3"), saying=("a.yaml:4", "seed"))
    seeds = set()
    for name in ("one", "two"):
        fewread.ok("register", claim("b"), "--ledger", name)
        seeds.add(fewread.json("run", "b.yaml", "--ledger", name, "--seed", 1)["seed"])
    assert len(seeds) == 2


def test_a_kill_is_a_result_and_stays_in_view(fewread, claim, ledger):
    again = fewread("run", "fails.yaml", "--require-pass", "--format", "json")
    assert (again.returncode, json.loads(again.stdout)["counted"]) == (1, False)
    fewread.ok("register", claim("mended", rest="supersedes: fails"))
    assert fewread.ok("ledger", "show").startswith(
        "1 PASS, 0 KILL, 0 INCONCLUSIVE, 1 without a result; and of those superseded, 0 PASS, 1 KILL"
    )
    row = fewread.rows("ledger", "show")[1]
    assert (row["verdict"], row["replications"]) == ("KILL", "KILL")
    assert "superseded by mended" in row["remarks"]
    assert "KILL" in ledger.with_suffix(".md").read_text()


def test_any_edit_removal_or_swap_is_named(fewread, ledger):
    lines = ledger.read_text().splitlines(keepends=True)
    for n, line in enumerate(lines):
        edited = [*lines[:n], line.replace('"id":"', '"id":"x', 1), *lines[n + 1 :]]
        swapped = [*lines[:n], *lines[n : n + 2][::-1], *lines[n + 2 :]]
        for changed in (edited, lines[:n] + lines[n + 1 :], swapped):
            if changed != lines:
                ledger.write_text("".join(changed))
                done = fewread("ledger", "verify", "--format", "json")
                assert (done.returncode, json.loads(done.stdout)["bad_entry"]) == (1, n + 1)


def test_any_changed_run_file_is_named(fewread, ledger, tmp_path):
    assert ledger.exists()
    for path in (tmp_path / "runs").glob("fails-*/*"):
        original = path.read_bytes()
        path.write_bytes(original + b" ")
        done = fewread("ledger", "verify")
        assert done.returncode == 1
        assert "entry 6" in done.stdout
        assert path.name in done.stdout
        path.write_bytes(original)
    fewread.ok("ledger", "verify")


def test_a_run_is_reproduced_without_writing(fewread, ledger):
    before = ledger.read_bytes()
    assert [row["outcome"] for row in fewread.rows("ledger", "reproduce", "--threads", 1)] == ["identical"] * 2
    assert [row["id"] for row in fewread.rows("ledger", "reproduce", 6)] == ["fails"]
    fewread.refuses("ledger", "reproduce", "hold", saying="holds")
    assert ledger.read_bytes() == before


def test_an_abandoned_run_shows_and_keeps_its_seed(fewread, binary, claim, tmp_path):
    fewread.ok("register", claim("slow", instances=400000))
    ledger = tmp_path / "ledger" / "ledger.jsonl"
    for entries in (2, 3):
        with subprocess.Popen([binary, "run", "slow.yaml"], cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
            while process.poll() is None and ledger.read_text().count("\n") < entries:
                time.sleep(0.01)
            process.send_signal(signal.SIGINT)
    assert fewread.rows("ledger", "show")[0]["verdict"] == "UNFINISHED"
    assert len({json.loads(line)["payload"]["seed"] for line in ledger.read_text().splitlines()[1:]}) == 1


def test_sixteen_commands_at_once_lose_nothing(fewread, claim):
    with ThreadPoolExecutor(16) as pool:
        list(
            pool.map(
                lambda file: (fewread.ok("register", file), fewread.ok("run", file)), map(claim, "abcdefghijklmnop")
            )
        )
    assert fewread.json("ledger", "verify")["entries"] == 48


def test_a_claims_text_stays_text(fewread, claim, tmp_path):
    fewread.ok("register", claim("a", claim='"=1+1 | <script>"'))
    assert not fewread.rows("ledger", "show")[0]["claim"].startswith("=")
    assert "<script>" not in (tmp_path / "ledger" / "ledger.md").read_text().replace("\\<", "")


def test_a_checkout_that_changes_line_ends_leaves_the_ledger_sound(fewread, tmp_path):
    study = "study: {kind: table, methods: [omp], faults: 2, noise: 2%, tile: 16, instances: 8, reads: 8}"
    clause = "clauses: [{id: a, role: pass, metric: f1, compare: '>=', threshold: 0}]"
    for name, more in {"one": "", "two": "supersedes: one"}.items():
        (tmp_path / f"{name}.yaml").write_text(f"id: {name}\nclaim: It holds.\n{more}\n{study}\n{clause}\n")
        fewread.ok("register", f"{name}.yaml")
        fewread.ok("run", f"{name}.yaml")
    git = "git -c user.name=a -c user.email=a@example.org -c commit.gpgsign=false -c core.autocrlf=true"
    for words in ("init", "add .", "commit -m claims", "clone . copy"):
        subprocess.run(f"{git} {words}".split(), cwd=tmp_path, capture_output=True, check=True)
    assert b"\r\n" in (tmp_path / "copy" / "one.yaml").read_bytes()
    fewread.ok("ledger", "verify", cwd=tmp_path / "copy")
    live, superseded = fewread.ok("ledger", "show").split("and of those superseded")
    assert live.startswith("1 PASS") and superseded.startswith(", 1 PASS")


def test_a_missing_input_of_a_claim_is_named_with_its_hash(fewread, tmp_path):
    np.save(tmp_path / "w.npy", np.random.default_rng(1).normal(0, 0.3, (16, 16)))
    study = "study: {kind: table, methods: [omp], faults: 2, noise: 2%, weights: w.npy, instances: 8, reads: 8}"
    clause = "clauses: [{id: a, role: pass, metric: f1, compare: '>=', threshold: 0}]"
    (tmp_path / "c.yaml").write_text(f"id: c\nclaim: It holds.\n{study}\n{clause}\n")
    fewread.ok("register", "c.yaml")
    digest = hashlib.sha256((tmp_path / "w.npy").read_bytes()).hexdigest()
    (tmp_path / "w.npy").unlink()
    fewread.refuses("run", "c.yaml", saying=["needs w.npy", digest])


def test_a_file_system_without_locks_is_named(fewread, tmp_path_factory):
    shim = tmp_path_factory.mktemp("shim") / "no-locks.so"
    source = '#include <cerrno>\nextern "C" int flock(int, int) { errno = ENOSYS; return -1; }'
    compiler = os.environ.get("CXX", "c++")
    subprocess.run([compiler, "-shared", "-fPIC", "-xc++", "-", "-o", shim], input=source, text=True, check=True)
    fewread.ok("new", "claim.yaml")
    done = fewread("register", "claim.yaml", env=os.environ | {"LD_PRELOAD": str(shim)})
    assert (done.returncode, "file system has no locks" in done.stderr) == (2, True)
