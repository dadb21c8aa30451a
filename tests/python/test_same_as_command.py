"""Python and the command give the same numbers and the same messages."""

import io
import json
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fewread

SMALL = {"tile": (32, 48), "methods": ["omp", "bayes"], "faults": np.array([1, 4]), "noise": "2%", "instances": 24}
FLAGS = "--tile 32x48 --methods omp,bayes --faults 1,4 --noise 0.02 --instances 24"


@pytest.mark.parametrize(
    ("verb", "options", "flags"),
    [
        ("table", SMALL | {"seed": 7}, FLAGS + " --seed 7"),
        (
            "table",
            SMALL | {"cell": "pcm", "age": timedelta(days=30), "flicker_noise": True, "reads": 8, "device": None},
            FLAGS + " --cell pcm --age 30d --flicker-noise --reads 8",
        ),
        ("budget", SMALL | {"instances": None, "target_f1": 0.8}, FLAGS.replace("--instances 24", "--target-f1 0.8")),
        (
            "loop",
            {"tiles": 2, "tile": 32, "fault_rate": 0.002, "years": 1, "methods": "omp-forward"},
            "--tiles 2 --tile 32 --fault-rate 0.002 --years 1 --methods omp-forward",
        ),
    ],
)
def test_studies(command, verb, options, flags):
    result = getattr(fewread, verb)(**options, out="ours")
    done = command(verb, *flags.split(), "--out", "theirs")
    assert result.text == done.stdout != ""
    for name in ("summary.csv", "results.h5", "run.json"):
        assert Path("ours", name).read_bytes() == Path("theirs", name).read_bytes()
    stored = fewread.read_run("theirs")
    assert (stored.summary, stored.instances) == (result.summary, result.instances)


def test_pandas_takes_a_table_with_its_types(command):
    result = fewread.table(**SMALL)
    frame = pd.DataFrame(result)
    printed = pd.read_csv(io.StringIO(command("table", *FLAGS.split(), "--format", "csv").stdout))
    pd.testing.assert_frame_equal(frame, printed, check_dtype=False)
    assert [frame[name].dtype.kind for name in ("faults", "reads", "meets_bar")] == ["i", "f", "b"]
    assert pd.DataFrame(result.instances).groupby(["method", "faults"]).size().tolist() == [24] * 4
    assert repr(result.instances).endswith("and 36 more rows")
    assert "&lt;script&gt;" in fewread.Table(claim=np.array(["<script>"]))._repr_html_()


def test_an_array_serves_as_a_file_and_stays_with_the_results():
    weights = np.random.default_rng(1).normal(size=(48, 32)).T
    np.save("w.npy", weights)
    options = SMALL | {"tile": None, "reads": 8}
    assert fewread.table(**options, weights=weights, out="out") == fewread.table(**options, weights=Path("w.npy"))
    assert (np.load(json.loads(Path("out/run.json").read_text())["settings"]["weights"]) == weights).all()
    with pytest.raises(fewread.InputError, match=r"every weight in weights is zero"):
        fewread.table(weights=0 * weights, out="never/made")
    assert not Path("never").exists()


@pytest.mark.parametrize(
    ("verb", "key", "value"),
    [("table", "noise", "200%"), ("table", "methods", "opm"), ("locate", "faults", -1)],
)
def test_messages(command, verb, key, value):
    with pytest.raises(fewread.InputError) as refusal:
        getattr(fewread, verb)(**{key: value})
    assert f"fewread: {refusal.value}\n" == command(verb, f"--{key}={value}").stderr


def test_an_unknown_keyword_is_named_with_the_nearest():
    with pytest.raises(fewread.InputError, match=r"'fault' is not an option here. Did you mean 'faults'\?"):
        fewread.budget(fault=3)


def test_a_list_sweeps_and_a_tuple_is_a_shape(command):
    swept = fewread.table(**SMALL | {"tile": [(16, 32), 24], "reads": 8}, chip={"adc_bits": [4, 8], "ir-drop": 3})
    assert list(dict.fromkeys(zip(swept["tile"], swept["adc_bits"], strict=True))) == [
        ("16x32", 4),
        ("16x32", 8),
        ("24x24", 4),
        ("24x24", 8),
    ]
    alone = fewread.table(**SMALL | {"tile": (16, 32), "reads": 8}, adc_bits=4, ir_drop=3)
    assert "tile" not in alone
    assert alone["f1"].tolist() == swept["f1"][: len(alone["f1"])].tolist()


def test_arrays_and_instruments_need_no_file_and_no_process(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("PATH", "")
    weights = np.random.default_rng(0).uniform(-0.5, 0.5, (24, 32))
    chip = weights.copy()
    chip[7, 9] = 0.5 if weights[7, 9] < 0 else -0.5
    seen = []

    def read(direction, x):
        children = "".join(path.read_text() for path in Path("/proc/self/task").glob("*/children"))
        seen.append((children, [path.name for path in tmp_path.iterdir() if not path.name.startswith("unfinished")]))
        return chip @ x if direction == "forward" else x @ chip

    assert fewread.locate(read, weights, max_reads=12).cells["col"].tolist() == [9]
    assert seen == [("", [])] * 12


@pytest.mark.parametrize(
    "options", [{"weights": [[1, 2], [3]]}, {"weights": np.eye(4) * 1j}, {"instances": [1, 2]}, {"faults": []}]
)
def test_values_that_no_flag_could_hold(options):
    with pytest.raises(fewread.InputError, match=next(iter(options))):
        fewread.table(**options)


def test_grade_takes_a_mapping_and_any_table():
    clause = {"id": "f1", "role": "pass", "metric": "f1", "aggregate": "min", "compare": ">=", "threshold": 0.9}
    criteria = {"format": 1, "id": "good", "claim": "F1 is high.", "clauses": [clause]}
    graded = fewread.grade(criteria, metrics=pd.DataFrame({"method": ["a,b", "c"], "f1": [0.95, 0.92]}))
    assert (graded.verdict, graded.clauses["value"].tolist(), graded.exit_status) == ("PASS", [0.92], 0)
    assert fewread.grade(criteria, metrics={"f1": [0.5]}, require_pass=True).exit_status == 1


def test_the_ledger_reads_as_a_table(root):
    places = {"ledger": root / "ledger/ledger.jsonl", "runs": root / "runs"}
    assert fewread.ledger("verify", **places).status == "sound"
    fewread.new("claim.yaml")
    registered = fewread.register("claim.yaml")
    assert fewread.ledger()["id"].tolist() == [registered.id]


@pytest.mark.parametrize(
    "unit",
    [
        {"gpu": "H100", "input": "fp16"},
        {"gpu": "B200", "input": "e4m3", "path": "widened"},
        {"gpu": "V100", "input": "fp16", "output": "fp16", "min-exponent": 3},
        {"block": 8, "aligned-bits": 16, "input": "bf16", "rounding": "nearest-even", "result-bits": 12},
    ],
)
def test_mma(command, unit):
    rng = np.random.default_rng(2)
    arrays = {"a": rng.normal(size=(5, 70)), "b": rng.normal(size=(70, 3)), "c": rng.normal(size=(5, 3))}
    for name, array in arrays.items():
        np.save(name, array)
    flags = [f"--{key}={value}" for key, value in unit.items()]
    command("mma", *flags, "--a=a.npy", "--b=b.npy", "--c=c.npy", "--alpha=0.5", "--out=d.npy")
    a, b, c = arrays.values()
    d = fewread.mma(a, b, c, alpha=0.5, **unit)
    assert d.tobytes() == np.load("d.npy").tobytes()
    assert fewread.mma(a[1], b[:, 2], c[1, 2], alpha=0.5, **unit) == d[1, 2]


def test_mma_words_are_the_bits_of_the_product():
    unit = {"gpu": "A100", "input": "fp16"}
    a, b = np.random.default_rng(3).normal(size=(2, 6, 40)).astype(np.float16)
    a[0, 0] = np.inf
    words = fewread.mma_words(a.view(np.uint16)[:, None], b.view(np.uint16), **unit)
    assert (words == fewread.mma(a, b.T, **unit).view(np.uint32)).all()
    for bad in ([0x10000], [1.0], [-1], [1, 2]):
        with pytest.raises(fewread.InputError):
            fewread.mma_words(bad, [1], **unit)
    with pytest.raises(fewread.InputError):
        fewread.mma(a, b, **unit)


def test_grade_takes_the_instances_of_a_study():
    clause = {"id": "f1", "role": "pass", "metric": "f1", "aggregate": "mean", "compare": ">=", "threshold": 0.5}
    result = fewread.table(**SMALL)
    graded = fewread.grade(
        {"id": "good", "claim": "F1 is high.", "clauses": [clause | {"bound": "lower"}]}, metrics=result
    )
    assert 0.5 < graded.clauses["value"][0] < result["f1"].mean()


def test_wear_takes_a_loop_of_one_policy():
    life = {"tiles": 6, "tile": 32, "fault_rate": "5%", "check_interval": "3mo"}
    result = fewread.loop(methods="oracle", **life)
    assert fewread.wear(result, threshold=99) == fewread.wear(result.extras["wear-oracle"], threshold=99)
    with pytest.raises(fewread.InputError, match="wear-oracle"):
        fewread.wear(fewread.loop(methods=["oracle", "full-readout"], **life), threshold=99)


@pytest.mark.parametrize(("faults", "stuck"), [(0, 0), (3, 3), (1000, None)])
def test_certify_takes_what_locate_gives(faults, stuck):
    found = fewread.locate(fewread.Tile(tile=64, faults=faults, noise="1%"), reads=16)
    measured = fewread.certify(fault_map=found).measured
    assert (measured.stuck_cells.value, measured.not_sparse.value) == (stuck, stuck is None)


def test_certify_takes_a_mapping_whose_paths_count_from_here():
    Path("map.csv").write_text("row,col\n1,2\n")
    record = {"fault-map": "map.csv", "spares": 1, "declare": {"sanitization": "pass", "custody_documented": True}}
    measured = fewread.certify(record, spares=5).measured
    assert [measured[name].value for name in ("spares_left", "sanitization", "custody_documented")] == [4, "pass", True]


def test_the_screen_of_a_function_finds_its_self_test():
    weights = np.random.default_rng(0).uniform(-1, 1, (32, 48))
    tile = {"reference": weights, "hardware": lambda side, x: weights @ x if side == "forward" else x @ weights}
    assert fewread.screen("tile", out="a.jsonl", **tile).verdict == "no-stuck-cells"
    assert fewread.screen("tile", out="b.jsonl", inject=3, **tile).verdict == "injection-self-test-pass"
    assert fewread.screen("summary", "a.jsonl", "b.jsonl")["publishable"].all()
