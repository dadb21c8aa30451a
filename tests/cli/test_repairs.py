import json
import struct

import numpy as np
import pytest

PAIRS = ("loop", "--tiles", 4, "--tile", 64, "--encoding", "pair", "--scaling", "output")
YEAR = (*PAIRS, "--cell", "pcm", "--fault-rate", "1%", "--check-interval", "6mo", "--corrections", "subspace")


def last(rows, name, key="repair"):
    return {row[key]: float(row[name]) for row in rows if row["wave"] == rows[-1]["wave"]}


def save_checkpoint(path, tensors):
    header, data = {}, b""
    for name, values in tensors.items():
        raw = values.astype("<f4").tobytes()
        header[name] = {"dtype": "F32", "shape": values.shape, "data_offsets": [len(data), len(data) + len(raw)]}
        data += raw
    text = json.dumps(header).encode()
    path.write_bytes(struct.pack("<Q", len(text)) + text + data)


@pytest.fixture
def checkpoint(tmp_path):
    shapes = {
        "wte.weight": (90, 32),
        "h.2.fc.weight": (32, 65),
        "h.2.fc.bias": (65,),
        "h.10.conv.weight": (32, 4, 3, 3),
    }
    shapes |= {"h.2.mask": (1, 1, 8, 8), "norm.weight": (32,), "lm_head.weight": (90, 32)}
    random = np.random.default_rng(0)
    save_checkpoint(tmp_path / "m.safetensors", {name: random.normal(size=shape) for name, shape in shapes.items()})
    return ("--weights", "m.safetensors", "--tile", 32)


def test_repairs_lower_the_error_and_are_counted(fewread):
    flags = ("--initial-density", "3%", "--waves", "0.2%", "--methods", "bayes", "--patches", 200)
    rows = fewread.rows(*PAIRS, *flags, "--repairs", "none,partner,patch")
    error = last(rows, "weight_error")
    assert error["patch"] < 0.1 * error["none"]
    assert error["partner"] < 0.5 * error["none"]
    assert last(rows, "setup_writes") == {"none": 0, "partner": 4 * 64 * 64, "patch": 4 * 64 * 64}
    assert last(rows, "setup_reads")["patch"] == 16 + 4 * 64
    assert last(rows, "writes")["patch"] == 0 < last(rows, "writes")["partner"]
    assert last(rows, "repair_bytes")["patch"] == 6 * last(rows, "patches_used")["patch"] > 0


def test_a_table_of_patches_is_bounded(fewread):
    flags = ("--initial-density", "3%", "--waves", "0.2%", "--methods", "oracle", "--repairs", "patch")
    rows = fewread.rows(*PAIRS, *flags, "--patches", "0,10,50")
    assert last(rows, "patches_used", "patch_limit") == {"0": 0, "10": 10, "50": 50}
    errors = list(last(rows, "weight_error", "patch_limit").values())
    assert errors == sorted(errors, reverse=True)


def test_patches_follow_drift_and_a_refresh_undoes_it(fewread):
    rows = fewread.rows(*YEAR, "--methods", "oracle", "--repairs", "spares,patch,patch+refresh,none")
    error = last(rows, "weight_error")
    assert error["patch"] == pytest.approx(error["spares"], rel=0.03)
    assert error["patch+refresh"] < 0.8 * error["patch"] < 0.5 * error["none"]
    assert last(rows, "writes")["patch+refresh"] == 2 * 64 * 64


@pytest.mark.parametrize("chip", ["hermes", "neurram", "isaac"])
def test_repairs_work_on_each_preset_at_any_thread_count(fewread, chip):
    flags = ("loop", "--chip", chip, "--tiles", 2, "--tile", 48, "--initial-density", "4%", "--waves", "0.2%")
    flags += ("--methods", "bayes", "--repairs", "none,partner+patch+rebalance", "--programming", "feedback")
    rows = fewread.rows(*flags, "--threads", 1)
    assert rows == fewread.rows(*flags, "--threads", 3)
    error = last(rows, "weight_error")
    assert error["partner+patch+rebalance"] < 0.8 * error["none"]


def test_every_matrix_of_a_checkpoint_is_tiled_and_reported(fewread, checkpoint, tmp_path):
    text = fewread.ok("loop", *checkpoint, "--waves", "1%", "--out", "life")
    assert (tmp_path / "life/network.csv").read_text().splitlines()[1:] == [
        "h.2.fc,65,32,3,",
        "h.10.conv,32,36,2,",
        "lm_head,90,32,0,the last layer",
        "wte,90,32,0,an embedding",
    ]
    assert "5 tiles" in text
    assert "a scale for each output" in text
    assert "11 tiles" in fewread.ok("loop", *checkpoint, "--waves", "1%", "--analog", ".")
    assert "h.10.conv" in fewread.ok("budget", *checkpoint, "--faults", 2, "--methods", "bayes")
    assert "h.10.conv" in fewread.ok("drift", *checkpoint, "--ages", "1d")


def test_a_checkpoint_of_one_matrix_is_a_network_too(fewread, tmp_path):
    save_checkpoint(tmp_path / "one.safetensors", {"layer.weight": np.random.default_rng(1).normal(size=(40, 64))})
    words = ("loop", "--weights", "one.safetensors", "--tile", 32, "--methods", "bayes", "--waves", "1%")
    assert "network's 4 tiles" in fewread.ok(*words)


@pytest.mark.parametrize(
    ("flags", "saying"),
    [
        ("loop --repairs patch+partnr", "Did you mean 'partner'"),
        ("loop --repairs none+patch", "comma"),
        ("loop --patches 3", "without the repair patch"),
        ("loop --repairs patch --spares 3", "without the repair spares"),
        ("loop --model gpt2 --task language --data .", "pip install 'fewread[tasks]'"),
        ("loop --task text", "without --model"),
        ("loop --weights m.safetensors --analog (", "regular expression"),
        ("loop --weights m.safetensors --analog nothing", "no layer"),
        ("budget --weights m.safetensors --margin 1", "--data"),
        ("budget --repairs patch", "without --margin"),
    ],
)
def test_bad_input_is_refused(fewread, checkpoint, flags, saying):
    fewread.refuses(*flags.split(), saying=saying)
