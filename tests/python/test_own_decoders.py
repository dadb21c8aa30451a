import json
import traceback
from pathlib import Path

import numpy as np
import pytest
from own_decoder import Peel

import fewread

SMALL = {"tile": 32, "faults": 2, "noise": "1%", "instances": 24}
CLAIM = """format: 1
id: peel
claim: Peel meets the bar.
study: {kind: table, methods: [omp, peel], tile: 32, faults: [2], noise: [0.01], instances: 24}
clauses: [{id: f1, role: pass, metric: f1, where: {method: peel}, aggregate: min, compare: ">=", threshold: 0.5}]
"""


class OwnProbes(fewread.Decoder):
    designs = ({"reads": 8},)

    def locate(self, reader, reference, request, rng):
        rows, cols = reader.shape
        probes = (rng.choice([-1, 1], (self.reads // 2, lines)) for lines in (cols, rows))
        return fewread.locate(reader.read_all(*probes), reference)


def test_it_is_tuned_and_scored_on_the_same_faults_at_any_thread_count():
    result = fewread.table(**SMALL, methods=["omp", Peel], relative_to="omp", threads=1)
    assert result["method"].tolist() == ["omp", "peel"]
    assert result["meets_bar"].all()
    assert result["calibration_reads"].tolist() == [8, 8]
    assert result["design"][1] == f"reads={result['reads'][1]:g}"
    trials = result.instances
    for name in ("instance", "visible_stuck_high", "visible_large"):
        assert (trials[name][trials["method"] == "omp"] == trials[name][trials["method"] == "peel"]).all()
    assert fewread.table(**SMALL | {"faults": 16}, methods=[Peel])["reads"][0] > result["reads"][1]
    assert fewread.table(**SMALL, methods=["omp", Peel], relative_to="omp", threads=3).instances == trials


def test_budget_loop_and_locate_take_it():
    assert fewread.budget(tile=32, faults=2, noise=0.01, methods=[Peel], target_f1=0.7)["method"].tolist() == ["peel"]
    life = fewread.loop(tiles=2, tile=32, fault_rate=0.004, years=1, methods=[Peel, OwnProbes])
    for name in ("peel", "own-probes"):
        assert np.nanmax(life["recall"][life["method"] == name]) > 0.5
    found = fewread.locate(fewread.Tile(tile=32, noise=0.01).stuck([(4, 5)]), method=Peel, reads=12)
    assert (found.cells["row"].tolist(), found.reads, found.calibration_reads) == ([4], 12, 8)


def test_it_gets_its_design_and_declared_hints_alone_and_keeps_nothing():
    calls = []

    class Keeper(fewread.Decoder):
        designs = ({"reads": 3, "step_size": 0.5, "kind": "wide", "twice": True},)

        def locate(self, reader, reference, request, rng):
            calls.append((reader, reference, request, dict(vars(self))))
            reader.read("forward", np.ones((self.reads, 32)), repeats=2)
            return []

    class Told(Keeper):
        needs_bound = True

    assert fewread.table(**SMALL, methods=[Keeper])["reads"].tolist() == [6]
    reader, reference, request, design = calls[-1]
    assert (request, design) == (fewread.Request(0.1, None, None), Keeper.designs[0])
    for use in (lambda: reader.read("forward", np.ones(32)), lambda: reference.top):
        with pytest.raises(fewread.InputError, match="after its call had ended"):
            use()
    fewread.table(**SMALL, methods=[Told])
    assert calls[-1][2] == fewread.Request(0.1, 2, None)


def test_its_exception_comes_with_its_traceback():
    class Broken(Peel):
        def decode(self, readings, reference, request):
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine") as raised:
        fewread.table(**SMALL, methods=[Broken], threads=2)
    assert traceback.extract_tb(raised.tb)[-1].name == "decode"


@pytest.mark.parametrize(
    "answer", [None, [(32, 0)], [(-1, 0)], [(0.5, 1)], [3], [(1, 1, np.nan)], np.nonzero(np.eye(2))]
)
def test_a_bad_answer_is_refused(answer):
    class Wrong(Peel):
        def decode(self, readings, reference, request):
            return answer

    with pytest.raises(fewread.InputError, match="wrong returned"):
        fewread.table(**SMALL, methods=[Wrong])


@pytest.mark.parametrize(
    ("members", "saying"),
    [
        ({"name": "omp"}, "already a method"),
        ({"name": "oracle"}, "already a method"),
        ({"name": "peel"}, "already a method"),
        ({"name": "a,b"}, "cannot name"),
        ({"designs": [4, 8]}, "write designs"),
        ({"designs": [{"reads": 0}]}, "out of range"),
        ({"decode": fewread.Decoder.decode}, "Define design and decode"),
    ],
)
def test_a_bad_declaration_is_refused(members, saying):
    with pytest.raises(fewread.InputError, match=saying):
        fewread.table(**SMALL, methods=[Peel, type("Other", (Peel,), members)])


@pytest.mark.parametrize("asked", [np.eye(32), np.ones((9, 32))])
def test_the_last_check_gives_no_more_reads_than_are_charged(asked):
    class Greedy(fewread.Decoder):
        def design(self, shape, rng):
            return np.ones((8, shape[1])), None

        def decode(self, readings, reference, request):
            reference.expected("forward", asked)
            return []

    options = {"tile": 32, "faults": 1, "noise": "1%", "instances": 4, "baseline": "last-check"}
    with pytest.raises(fewread.InputError, match=f"greedy used {len(asked)} stored reads, but is charged 8"):
        fewread.table(**options, methods=[Greedy])
    assert fewread.table(**options, methods=[Peel], reads=16)["reads"].tolist() == [16]


def test_a_claim_freezes_the_source(command):
    class Edited(Peel):
        name = "peel"
        calibration_f1 = 0.5

    Path("claim.yaml").write_text(CLAIM)
    fewread.register("claim.yaml", decoders=[Peel, OwnProbes])
    ledger = Path("ledger/ledger.jsonl").read_text()
    frozen = json.loads(ledger)["payload"]["decoders"]
    assert list(frozen) == ["peel"]
    for action in (fewread.run, fewread.register):
        with pytest.raises(fewread.InputError, match="source of peel has changed"):
            action("claim.yaml", decoders=[Edited])
    with pytest.raises(fewread.InputError, match="needs the Python class peel"):
        fewread.run("claim.yaml")
    refused = command("run", "claim.yaml")
    assert (refused.returncode, "needs the Python class peel" in refused.stderr) == (2, True)
    assert Path("ledger/ledger.jsonl").read_text() == ledger

    done = fewread.run("claim.yaml", decoders=[Peel])
    assert (done.verdict, done.counted, done.result["method"].tolist()) == ("PASS", True, ["omp", "peel"])
    assert json.loads(Path(done.folder, "run.json").read_text())["decoders"] == frozen
    assert command("ledger", "verify").returncode == 0
    assert fewread.reproduce("peel", decoders=[Peel]).outcome == "identical"


def test_a_run_resumes_only_with_the_same_source(capsys):
    def version(answer):
        class Flaky(fewread.Decoder):
            def locate(self, reader, reference, request, rng):
                with open("calls", "a") as calls:
                    calls.write(".")
                    if calls.tell() == 100:
                        raise OSError
                return answer

        return Flaky

    options = SMALL | {"instances": 200, "threads": 1, "out": "out"}
    with pytest.raises(OSError):
        fewread.table(**options, methods=[version([])])
    fewread.table(**options, methods=[version([(0, 0)])])
    assert Path("calls").stat().st_size == 300
    fewread.table(**options, methods=[version([])])
    assert Path("calls").stat().st_size < 500
    assert "resum" in capsys.readouterr().err.lower()
