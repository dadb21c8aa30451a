"""Device files from measurements, and laws that are given as tables."""

import numpy as np
import pytest

import fewread

RNG = np.random.default_rng(1)
TARGETS = RNG.uniform(5, 45, 4000).round(3)
EARLY = (TARGETS + 0.02 * TARGETS * RNG.standard_normal(4000)).round(3)
LATE = (EARLY - 0.05 * TARGETS + 0.5 * RNG.standard_t(4, 4000)).clip(0.5).round(3)


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fit(text, **options):
    with open("m.csv", "w", encoding="utf-8", newline="") as file:
        file.write(text)
    return fewread.fit_device("m.csv", out="d.yaml", overwrite=True, **options)


def long_form(header, row):
    measured = [(n, t, 1, a) for n, (t, a) in enumerate(zip(TARGETS, EARLY, strict=True))]
    measured += [(n, t, 86400, b) for n, (t, b) in enumerate(zip(TARGETS, LATE, strict=True))]
    return header + "\n" + "\n".join(row(*each) for each in measured) + "\n"


def simulated(device, age, targets=TARGETS, span=None):
    low, high = span or (TARGETS.min(), TARGETS.max())
    weights = np.resize(targets - (low + high) / 2, (401, 100))
    weights[-1] = (high - low) / 2
    return (fewread.Tile(weights=weights, device=device, age=age).weights - weights)[:-1].ravel()


def test_a_fit_keeps_the_shift_the_spread_the_tails_and_each_devices_history(tmp_path):
    fit(long_form("cell,target,time,value", lambda n, t, s, g: f"c{n},{t},{s},{g}"))
    early, late = simulated("d.yaml", 1), simulated("d.yaml", "1d")
    for ours, measured in ((early, EARLY - TARGETS), (late, LATE - TARGETS)):
        assert ours.mean() == pytest.approx(measured.mean(), abs=0.02)
        assert ours.std() == pytest.approx(measured.std(), rel=0.05)
    assert np.mean(late < -4) == pytest.approx(np.mean(LATE - TARGETS < -4), rel=0.3)
    assert np.std(late - early) == pytest.approx(np.std(LATE - EARLY), rel=0.1)
    assert "fitted law" in (tmp_path / "d.svg").read_text()
    assert late.mean() < simulated("d.yaml", "1h").mean() < early.mean()
    assert "assumed beyond 1d" in repr(fewread.Tile(device="d.yaml", age="1y"))
    with pytest.raises(fewread.InputError, match="says too little of an age of 1000y"):
        fewread.Tile(device="d.yaml", age="1000y")


@pytest.mark.parametrize(
    ("header", "row", "options"),
    [
        ("Target (S),Time [ms],G (S)", lambda n, t, s, g: f"{t}e-6,{1000 * s},{g}e-6", {}),
        ("\ufeffRun 7\r\n\r\ng_target_uS;t_s;g_uS", lambda n, t, s, g: f"{t};{s};{g}\r".replace(".", ","), {}),
        ("target\ttime\tvalue", lambda n, t, s, g: f"{t} uS\t{'1s' if s == 1 else '1 d'}\t{g}µS", {}),
        ("target (kOhm),age (h),resistance (Ohms)", lambda n, t, s, g: f"{1e3 / t},{s / 3600},{1e6 / g}", {}),
        ("target,time,value", lambda n, t, s, g: f"{t}e-3,{s},{g}e-3", {"unit": "mS"}),
        (
            "a,b,c,d",
            lambda n, t, s, g: f"{t},{s},{g},1",
            {"target_column": "a", "time_column": "b", "value_column": "c"},
        ),
    ],
)
def test_a_table_as_people_save_it_gives_the_same_fit(header, row, options):
    table = fit(long_form(header, row), **options)
    assert table["time_seconds"] == pytest.approx([1, 86400])
    assert table["spread_us"] == pytest.approx([np.std(each - TARGETS, ddof=1) for each in (EARLY, LATE)], rel=1e-4)


def test_a_column_for_each_time_and_matrices_give_the_same_file(tmp_path):
    fit("target,1s,t=1d\n" + "\n".join(f"{t},{a},{b}" for t, a, b in zip(TARGETS, EARLY, LATE, strict=True)))
    maps = [each.reshape(40, 100) for each in (EARLY, LATE)]
    fewread.fit_device(*maps, targets=TARGETS.reshape(40, 100), times=["1s", "1d"], out="e.yaml")
    assert simulated("e.yaml", "1d") == pytest.approx(simulated("d.yaml", "1d"), abs=0.01)
    before = (tmp_path / "e.yaml").read_text()
    with pytest.raises(fewread.InputError, match="exists"):
        fewread.fit_device(maps[0], targets=maps[1], times=1, out="e.yaml")
    assert (tmp_path / "e.yaml").read_text() == before


@pytest.mark.parametrize(
    ("header", "row", "saying"),
    [
        ("target,time,value", lambda n, t, s, g: f"{t}e-6,{s},{g}e-6", "unlikely in uS"),
        ("target,time,value (A)", lambda n, t, s, g: f"{t},{s},{g}", "unit of the column"),
        ("level,time,value", lambda n, t, s, g: f"{t},{s},{g}", "no column called target"),
        ("target,time,g,value", lambda n, t, s, g: f"{t},{s},{g},{g}", "could be g or value"),
        ("target,time,value", lambda n, t, s, g: f"{t - 20},{s},{g}", "must be 0 or more"),
        ("target,time,value", lambda n, t, s, g: f"{t},{s},{'open' if n == 7 else g}", "m.csv:9: value: cannot read"),
        ("target,time,value", lambda n, t, s, g: f"{t},{1e8 if n == 7 else s},{g}", "needs 30 at each time"),
        ("target,time,value", lambda n, t, s, g: f"20,{s},{g}", "no range for weights"),
    ],
)
def test_measurements_that_cannot_be_fitted_are_refused(tmp_path, header, row, saying):
    with pytest.raises(fewread.InputError, match=saying):
        fit(long_form(header, row))
    assert not (tmp_path / "d.yaml").exists()


def test_a_table_of_shifts_and_spreads_is_normal_between_its_entries():
    tables = [
        {"time": "0 s", "targets": [10, 30], "spread": [0.2, 0.6]},
        {"time": "99 s", "targets": [10, 30], "shift": [-1, -3], "spread": [1, 1]},
    ]
    device = {"law": "table", "conductance": {"g_min": "10 uS", "g_max": "30 uS"}, "unit": "uS", "tables": tables}
    for age, shift, spread in ((0, 0, 0.4), (9, -1, 0.7), (99, -2, 1)):
        departures = simulated(device, age, np.array([20.0]), (10, 30))
        assert (departures.mean(), departures.std()) == pytest.approx((shift, spread), abs=0.02)
    tables[1]["spread"] = [1]
    with pytest.raises(fewread.InputError, match="spread has 1 entries"):
        simulated(device, 0)


def test_rram_tails_keep_the_spread_and_reach_further():
    normal, heavy = (simulated({"law": "rram", "tails": h}, "1d", np.array([30.0]), (1, 40)) for h in (0, 0.1))
    assert heavy.std() == pytest.approx(normal.std(), rel=0.06)
    assert np.mean(abs(normal) > 4 * normal.std()) < 3e-4
    assert np.mean(abs(heavy) > 4 * normal.std()) == pytest.approx(1 / 380, rel=0.25)
