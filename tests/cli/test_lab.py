"""Outside experiments, families of claims, and stored runs for a paper."""

import hashlib
import json

import pytest

CLAUSES = """clauses:
  - {{id: good, role: pass, metric: f1, aggregate: min, compare: ">=", threshold: {bar}}}
  - {{id: bad, role: kill, metric: f1, aggregate: min, compare: "<", threshold: 0.2}}
"""


@pytest.fixture
def register(fewread, tmp_path):
    def write(name, bar=0.5, instances=12, faults=2, outside=False):
        study = f"study: {{kind: table, methods: [omp], noise: 1%, tile: 16, reads: 16, faults: {faults},"
        study += f" instances: {instances}}}"
        text = (
            f"id: {name}\nclaim: It works on {instances} tiles.\n{'' if outside else study}\n{CLAUSES.format(bar=bar)}"
        )
        (tmp_path / f"{name}.yaml").write_text(text)
        return fewread(
            "register",
            f"{name}.yaml",
        )

    return write


def test_claims_that_differ_in_size_or_threshold_are_one_family(fewread, register, tmp_path):
    told = {}
    for name, instances, bar in (("twelve", 12, 1.5), ("thirteen", 13, 0.5), ("fourteen", 14, 1.2)):
        told[name] = register(name, bar, instances).stderr
        last = fewread.ok("run", f"{name}.yaml")
    register("other", faults=[2, 3])
    family = "family of 3: twelve INCONCLUSIVE, thirteen PASS, fourteen INCONCLUSIVE"
    assert "family" not in told["twelve"] and "family of 2" in told["thirteen"]
    assert family in last
    assert [family in row["remarks"] for row in fewread.rows("ledger", "show")] == [True, True, True, False]
    assert family in " ".join(fewread.ok("ledger", "show").split())
    assert family in fewread("show", "thirteen").stderr
    fewread.ok("report", "thirteen", "--out", "report")
    assert family in (tmp_path / "report/index.html").read_text()


def test_the_seed_is_drawn_when_the_run_starts(fewread, register, tmp_path):
    register("a")
    files = {path: path.read_bytes() for path in (tmp_path / "ledger").iterdir()}
    seeds = []
    for _ in range(2):
        for path, content in files.items():
            path.write_bytes(content)
        seeds.append(fewread.json("run", "a.yaml")["seed"])
    registered, start, _ = map(json.loads, (tmp_path / "ledger/ledger.jsonl").read_text().splitlines())
    text = f"{registered['hash']}:0:{start['payload']['nonce']}"
    assert seeds[0] != seeds[1] == int(hashlib.sha256(text.encode()).hexdigest()[:13], 16)
    assert fewread("ledger", "verify").returncode == 1  # the discarded run's folder is still there


def test_a_run_on_another_build_says_so(fewread, register, tmp_path):
    register("a")
    ledger = tmp_path / "ledger/ledger.jsonl"
    line = ledger.read_bytes()[:-76].replace(b'"build":"', b'"build":"old ')
    digest = hashlib.sha256(line).hexdigest()
    ledger.write_bytes(line + f',"hash":"{digest}"}}\n'.encode())
    (tmp_path / "ledger/ledger.jsonl.head").write_text(f"1 {digest}\n")
    assert "registered on build old" in fewread.ok("run", "a.yaml")
    register("b", faults=3)
    assert "registered on build" not in fewread.ok("run", "b.yaml")


def test_the_first_submission_counts(fewread, register, tmp_path):
    assert register("chip", outside=True).returncode == 0
    fewread.refuses("run", "chip.yaml", saying="fewread submit")
    (tmp_path / "first.csv").write_bytes(b"\xef\xbb\xbftile,f1\r\n1,0.1\r\n2,0.9\r\n")
    (tmp_path / "second.csv").write_text("tile,f1\n1,0.9\n")
    first = fewread.json("submit", "chip.yaml", "--metrics", "first.csv")
    assert (first["verdict"], first["counted"], first["submitted"]) == ("KILL", True, True)
    stored = tmp_path / first["folder"] / "submitted-metrics.csv"
    assert stored.read_bytes() == (tmp_path / "first.csv").read_bytes()
    assert "does not count; the counted submission's KILL stands" in fewread.ok(
        "submit", "chip.yaml", "--metrics", "second.csv"
    )
    [row] = fewread.rows("ledger", "show")
    assert (row["verdict"], row["replications"], "submitted" in row["remarks"]) == ("KILL", "PASS", True)
    fewread.ok("report", "--out", "report")
    assert "measured outside fewread" in (tmp_path / "report/index.html").read_text()
    fewread.refuses("ledger", "reproduce", "chip", saying="measured outside")
    stored.write_text("tile,f1\n1,0.9\n")
    assert fewread("ledger", "verify").returncode == 1


@pytest.mark.parametrize(
    ("table", "saying"), [("tile,f1\n", "no rows"), ("tile,F-1\n1,0.9\n", "f1"), ("tile,f1\n1,good\n", "f1")]
)
def test_a_table_that_cannot_be_graded_does_not_use_up_the_claim(fewread, register, tmp_path, table, saying):
    register("chip", outside=True)
    (tmp_path / "m.csv").write_text(table)
    fewread.refuses("submit", "chip.yaml", "--metrics", "m.csv", saying=saying)


def test_a_claim_with_a_study_takes_no_submission(fewread, register, tmp_path):
    register("a")
    (tmp_path / "m.csv").write_text("f1\n0.9\n")
    fewread.refuses("submit", "a.yaml", "--metrics", "m.csv", saying="fewread run")


@pytest.mark.parametrize("form", ["text", "markdown", "latex", "csv"])
def test_a_stored_run_prints_as_it_did(fewread, form):
    words = ["table", "--methods=omp", "--faults=2,4", "--noise=1%", "--tile=32", "--out=t", "--format"]
    printed = fewread.ok(*words, form)
    assert fewread.ok("show", "t", "--format", form) == printed


def test_a_claims_tables_and_bare_figures(fewread, register, tmp_path):
    register("a", faults=[2, 3])
    fewread.ok("run", "a.yaml")
    assert len(fewread.rows("show", "a", "--table", "instances")) == 24
    assert "\\begin{tabular}" in fewread.ok("show", "a", "--table", "clauses", "--format", "latex")
    assert "summary" in fewread("show", "a", "--table", "sumary").stderr
    fewread.ok("show", "a", "--out", "titled")
    fewread.ok("show", "a", "--out", "bare", "--titles=false")
    figures = list((tmp_path / "titled").glob("*.svg"))
    assert figures
    for figure in figures:
        assert (tmp_path / "bare" / figure.name).read_text().count("<text") == figure.read_text().count("<text") - 1
