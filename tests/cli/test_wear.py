import csv
import datetime
import json
import subprocess
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from scipy import stats

MODELS = ("gamma", "inverse-gaussian", "gamma-random")
SMALL = [("a", 0, 1), ("a", 10, 2.5), ("a", 30, 4.75), ("b", 0, 0), ("b", 20, 1.5), ("b", 45, 5.5), ("b", 50, 6)]


def write(path, rows, header="unit,time,wear\n", separator=","):
    path.write_text(header + "".join(separator.join(map(str, row)) + "\n" for row in rows))
    return path.name


def rows_of(increments, times=None):
    """A fleet from a matrix of increments, units by steps."""
    levels = np.pad(np.cumsum(increments, axis=1), ((0, 0), (1, 0)))
    times = np.broadcast_to(np.arange(levels.shape[1]) if times is None else times, levels.shape)
    return [(unit, times[unit, i], levels[unit, i]) for unit, i in np.ndindex(levels.shape)]


@pytest.fixture
def wear(fewread, tmp_path):
    """The JSON for these rows."""
    return lambda rows, threshold, *flags: fewread.json(
        "wear", write(tmp_path / "fleet.csv", rows), "--threshold", threshold, *flags
    )


@pytest.fixture(scope="module")
def reference(shared):
    return json.loads((shared / "data" / "wear" / "reference.json").read_text())


@pytest.mark.parametrize(
    ("data", "model"), [("laser", model) for model in MODELS] + [("crack", model) for model in MODELS[:2]]
)
def test_fits_and_quantiles_match_the_reference(fewread, shared, reference, data, model):
    file, flags, scale = {"laser": ("gaas_laser", (), 1000), "crack": ("alloy_a_crack", ("--curved",), 0.1)}[data]
    words = ("wear", shared / "data" / "wear" / f"{file}.csv", "--threshold", reference[data]["threshold"], *flags)
    result = fewread.json(*words, "--model", model)
    expected = reference[data][model.replace("-random", "_random_rate").replace("-", "_")]
    assert result["increments"] == reference[data]["increments"]
    assert result["log_likelihood"] == pytest.approx(expected["loglik"], rel=1e-6)
    for name, value in result["parameters"].items():
        per_time = scale ** result["parameters"].get("q", 1) if name in {"a", "theta"} else 1
        key = {"a": "shape_rate_a", "b": "rate_b"}[name] if model == "gamma" and name != "q" else name
        assert value * per_time == pytest.approx(expected[key], rel=1e-3)
    for probability, time in expected["first_passage_quantiles"].items():
        assert result["quantiles"][probability] == pytest.approx(time * scale, rel=1e-3)
    for name, remaining in expected.get("remaining_time_quantiles_given_2000h", {}).items():
        unit = fewread.json(*words, "--unit", name, "--until", 2000)["unit"]
        for key, value in remaining.items():
            got = unit["wear"] if key == "level" else unit["quantiles"][key] / scale
            assert got == pytest.approx(value, rel=1e-3)


@pytest.mark.parametrize("model", MODELS[:2])
def test_unequal_steps_on_a_curved_clock_maximise_scipys_likelihood(wear, model):
    rng = np.random.default_rng(1)
    times = np.pad(np.cumsum(rng.uniform(0.2, 2, (40, 8)), axis=1), ((0, 0), (1, 0)))
    increments = rng.gamma(5 * np.diff(times**1.4), 1 / 3)

    def log_likelihood(first, second, q):
        h = np.diff(times**q)
        if model == "gamma":
            return stats.gamma.logpdf(increments, first * h, scale=1 / second).sum()
        return stats.invgauss.logpdf(increments, 1 / (second * first * h), scale=second * (first * h) ** 2).sum()

    result = wear(rows_of(increments, times), 40, "--model", model, "--curved")
    fitted = np.array(list(result["parameters"].values()))
    assert result["log_likelihood"] == pytest.approx(log_likelihood(*fitted), rel=1e-9)
    for nudge in np.vstack([np.eye(3), -np.eye(3)]):
        assert log_likelihood(*fitted * (1 + 1e-3 * nudge)) < result["log_likelihood"]
    assert fitted[2] == pytest.approx(1.4, rel=0.05)


COUNTERS = {
    "poisson": lambda rng, shape: rng.poisson(0.15, shape),
    "bursts": lambda rng, shape: rng.negative_binomial(0.05, 0.25, shape),
    "own rates": lambda rng, shape: rng.poisson(rng.gamma(6, 0.025, (shape[0], 1)), shape),
}


@pytest.mark.parametrize(
    ("model", "counter"),
    [(model, counter) for model in MODELS for counter in ("poisson", "bursts")] + [("gamma-random", "own rates")],
)
def test_a_counter_that_mostly_stands_still_gives_the_simulated_quantiles(wear, model, counter):
    rng = np.random.default_rng(2)
    seen = COUNTERS[counter](rng, (600, 60))
    result = wear(rows_of(seen), 20, "--model", model)
    assert result["zero_increments"] == (seen == 0).sum() > 0.8 * seen.size
    assert result["likelihood"] != "density"
    assert result["step"] == 1
    p = result["parameters"]
    rate = p.get("theta") or (p["a"] / p["b"] if "b" in p else p["a"] * p["s"] / (p["r"] - 1))
    assert rate == pytest.approx(seen.mean(), rel=0.01)
    lives = (np.cumsum(COUNTERS[counter](rng, (3000, 600)), axis=1) < 20).sum(axis=1) + 0.5
    for probability in (0.1, 0.5, 0.9):
        assert result["quantiles"][str(probability)] == pytest.approx(np.quantile(lives, probability), rel=0.08)


def test_a_counter_in_fractions_is_the_same_counter(wear):
    seen = np.random.default_rng(3).poisson(0.3, (20, 30))
    whole, shares = wear(rows_of(seen), 16), wear(rows_of(seen / 640), "2.5%")
    assert shares["step"] == 1 / 640
    assert shares["quantiles"] == pytest.approx(whole["quantiles"], rel=1e-3)


def test_spares_that_ran_out_do_not_lower_the_rate(wear):
    free = rows_of(np.random.default_rng(4).poisson(3, (100, 40)))
    full = wear([(unit, time, min(level, 64)) for unit, time, level in free], 64)
    assert "full" in full["notes"][0]
    assert full["quantiles"]["0.5"] == pytest.approx(64 / 3, rel=0.04)


def test_a_unit_seen_once_gets_a_wider_band_than_one_with_a_history(wear, tmp_path):
    rng = np.random.default_rng(5)
    rows = [*rows_of(rng.gamma(20, 1 / rng.gamma(12, 2, (60, 1)), (60, 12))), ("once", 5, 3)]

    def band(*flags):
        unit = wear(rows, 30, *flags, "--out", "out")["unit"]
        with (tmp_path / "out" / "trajectory.csv").open() as file:
            path = [row for row in csv.DictReader(file) if row["modeled_median"]]
        crossing = next(row for row in path if float(row["modeled_median"]) >= 30)
        times = unit["quantiles"]
        width = float(crossing["modeled_high"]) - float(crossing["modeled_low"])
        return np.array([times["0.95"] - times["0.05"], (times["0.95"] - times["0.05"]) / times["0.5"], width])

    assert (band("--unit", "once") > 1.5 * band("--unit", 7, "--until", 8)).all()
    labels = " ".join(ET.parse(tmp_path / "out" / "trajectory.svg").getroot().itertext())
    assert all(label in labels for label in ("measured", "modeled: median and 90% band", "90% conformal bound"))


def test_the_bound_is_an_order_statistic_of_the_last_good_readings(wear):
    def fleet(units):
        return [(unit, time, time / (unit + 2.5)) for unit in range(units) for time in range(25)]

    assert wear(fleet(19), 1)["lower_bound"]["time"] == 3
    assert wear(fleet(9), 1)["lower_bound"]["time"] == 2
    assert wear(fleet(19), 1, "--horizon", 2.5)["lower_bound"]["time"] == 2.5
    few = wear(fleet(8), 1)["lower_bound"]
    assert (few["time"], few["units_needed"]) == (None, 9)
    assert "needs 9 units" in few["shortfall"]
    assert wear(fleet(12), 1, "--coverage", "95%")["lower_bound"]["units_needed"] == 19


@pytest.mark.parametrize("ending", ["on schedule", "at failure", "sooner when worn"])
def test_the_bound_covers_true_lives_however_records_end(wear, ending):
    """Wear is linear, so the true life is known. Each fleet's bound is held against the law of the lives."""
    rng = np.random.default_rng(6)
    law = stats.lognorm(0.5, scale=20)
    bounds = []
    for _ in range(8):
        lives = law.rvs(250, random_state=rng)
        ends = rng.uniform(5, 40, 250) * (np.minimum(lives / 20, 1) if ending == "sooner when worn" else 1)
        if ending == "at failure":
            ends = np.minimum(ends, np.ceil(lives))
        rows = [(unit, time, time / lives[unit]) for unit in range(250) for time in range(int(ends[unit]) + 1)]
        result = wear(rows, 1, "--model", "gamma", *(("--unit", 0, "--until", 2) if "worn" in ending else ()))
        bounds.append(result.get("unit", result)["lower_bound"])
    if ending == "sooner when worn":
        assert sum(bound["weighted"] for bound in bounds) >= 4
    else:
        assert 0.89 <= np.mean([law.sf(bound["time"]) for bound in bounds]) <= 0.97


def simulate_tiles(fewread, folder, rate, seed):
    chip = ("--tiles", 1000, "--simulated-tiles", 1000, "--tile", 32, "--weights", "normal:0.1", "--spares", "100%")
    life = ("--fault-rate", rate, "--fault-rate-spread", "40%", "--years", 4, "--methods", "oracle")
    fewread.ok("loop", *chip, *life, "--seed", seed, "--out", folder)
    return f"{folder}/wear-oracle.csv"


def test_a_thousand_tiles_are_covered_by_any_model_and_on_a_faster_fleet(fewread, tmp_path):
    fleets = [simulate_tiles(fewread, f"fleet{seed}", "2%", seed) for seed in (1, 2)]
    faster = simulate_tiles(fewread, "faster", "3%", 3)
    concordances, brier_scores = {}, {}
    for model in MODELS:
        checks = ("--threshold", 48, "--model", model, "--validate", "--transfer", faster, "--splits", 10)
        results = [fewread.json("wear", fleet, *checks) for fleet in fleets]
        for result in results:
            at_90 = [row for row in result["validation"] if row["nominal"] == 0.9]
            assert [row["age"] > 0 for row in at_90] == [False, True]
            for row, transfer in zip(at_90, result["transfer"], strict=True):
                assert 0.89 <= row["empirical"] < 0.96
                assert row["mean_bound"] > 0.9
                assert transfer["coverage_after"] >= 0.89
                assert transfer["mean_bound_after"] > 0.4
            assert result["transfer"][0]["coverage_before"] < 0.75
            assert result["transfer"][0]["transfer_error"] == pytest.approx(1 / 3, abs=0.08)
            concordances[model] = at_90[1]["concordance"]
            brier_scores[model] = np.array([row["integrated_brier_score"] for row in at_90])
            assert at_90[0]["concordance"] == 0.5
    assert min(concordances.values()) > 0.75
    assert (brier_scores["gamma-random"] < brier_scores["gamma"]).all()
    levels = np.loadtxt(tmp_path / fleets[-1], delimiter=",", skiprows=1)[:, 2].reshape(1000, -1)
    lives = ((levels < 48).sum(axis=1) - 0.5) / 12
    for probability in (0.1, 0.5):
        assert result["quantiles"][str(probability)] == pytest.approx(np.quantile(lives, probability), rel=0.05)
    slower = fewread.json("wear", faster, "--threshold", 48, "--transfer", fleets[0])
    assert slower["transfer"][0]["transfer_error"] == 0


def test_the_seed_alone_fixes_the_result(wear):
    rng = np.random.default_rng(7)
    rows = rows_of(rng.poisson(rng.gamma(5, 0.2, (60, 1)), (60, 20)))
    flags = ("--unit", 3, "--until", 5, "--validate", "--splits", 3)
    first = wear(rows, 15, *flags)
    assert wear([rows[i] for i in rng.permutation(len(rows))], 15, *flags) == first
    assert wear(rows, 15, *flags, "--seed", 99)["validation"] != first["validation"]


def test_a_units_later_readings_do_not_enter_its_bound_and_a_note_says_that_they_enter_the_fit(wear):
    rng = np.random.default_rng(7)
    increments = rng.poisson(rng.gamma(5, 0.2, (60, 1)), (60, 20))
    first = wear(rows_of(increments), 15, "--unit", 3, "--until", 5)
    increments[3, 5:] += 4
    second = wear(rows_of(increments), 15, "--unit", 3, "--until", 5)
    assert first["unit"]["lower_bound"] == second["unit"]["lower_bound"]
    assert first["unit"]["quantiles"] != second["unit"]["quantiles"]
    assert any("no blind test" in note for note in first["notes"])
    assert not any("no blind test" in note for note in wear(rows_of(increments), 15, "--unit", 3)["notes"])


def dated(pattern):
    start = {"a": datetime.date(2024, 1, 25), "b": datetime.date(2024, 2, 1)}
    return [(unit, (start[unit] + datetime.timedelta(time)).strftime(pattern), level) for unit, time, level in SMALL]


@pytest.mark.parametrize(
    ("rows", "layout", "time_unit"),
    [
        (SMALL, {"header": ""}, None),
        (SMALL, {"header": "Wear log\n\nserial hours drift\n", "separator": " "}, None),
        ([(u, t, str(w).replace(".", ",")) for u, t, w in SMALL], {"header": "u;t;w\n", "separator": ";"}, None),
        ([(i, *row) for i, row in enumerate(SMALL)], {"header": ",gpu,hours,rows\n"}, None),
        ([(w, 70, t, u) for u, t, w in SMALL], {"header": "Wear,heat,Time,Unit\nmm,K,h,-\n"}, None),
        ([*SMALL, SMALL[1], ("unit", "time", "wear"), ("b", 30, "NA"), ("b", 31, ""), ("c", 3, 3)], {}, None),
        ([(u, f"{24 * t}h", w) for u, t, w in SMALL], {}, "days"),
        *[(dated(form), {}, "days") for form in ("%F", "%FT08:00:00Z", "%d/%m/%Y", "%m/%d/%y", "%Y%m%d", "%d %b %Y")],
    ],
)
def test_files_as_people_save_them_give_one_answer(fewread, tmp_path, wear, rows, layout, time_unit):
    result = fewread.json("wear", write(tmp_path / "saved.csv", rows, **layout), "--threshold", 9)
    assert result["quantiles"] == pytest.approx(wear(SMALL, 9)["quantiles"], rel=1e-6)
    assert result["time_unit"] == time_unit


def test_an_ambiguous_date_needs_its_order(fewread, wear):
    rows = [("a", "01/02/2024", 0), ("a", "01/03/2024", 1), ("a", "01/04/2024", 2.5)]
    assert wear(rows, 9, "--unit", "a", "--date-order", "dmy")["unit"]["age"] == 60
    assert wear(rows, 9, "--unit", "a", "--date-order", "mdy")["unit"]["age"] == 2
    fewread.refuses("wear", "fleet.csv", "--threshold", 9, saying=("fleet.csv:2", "01/02/2024", "--date-order"))


def test_wear_that_falls_is_held_or_counted_on(wear):
    rows = [*SMALL, ("a", 40, 2), ("a", 50, 3)]
    held, reset = (wear(rows, 9, "--unit", "a", "--falls", falls) for falls in ("hold", "reset"))
    assert (held["unit"]["wear"], reset["unit"]["wear"]) == (3.75, 6.75)
    assert "unit 'a', line 9" in held["notes"][0]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("increments", [np.full((12, 10), 0.5), np.full((1, 10), 0.5), np.full((1, 2), 0.5)])
def test_identical_increments_give_the_plain_answer(wear, model, increments):
    result = wear(rows_of(increments), 20, "--model", model, "--unit", 0, "--validate", "--out", "out")
    assert list(result["quantiles"].values()) == pytest.approx([40] * 7, rel=0.01)
    assert any("no scatter" in note for note in result["notes"])


def test_units_that_do_not_differ_give_the_pooled_answer(wear):
    rng = np.random.default_rng(8)
    steps = rng.gamma(4, 1, 12)
    rows = rows_of([rng.permutation(steps) for _ in range(20)])
    result = wear(rows, 100)
    assert result["quantiles"] == pytest.approx(wear(rows, 100, "--model", "gamma")["quantiles"], rel=1e-3)
    assert any("do not differ" in note for note in result["notes"])


def test_a_unit_past_the_threshold_has_no_time_left(fewread, wear):
    unit = wear(SMALL, 2, "--unit", "a", "--out", "out")["unit"]
    assert set(unit["quantiles"].values()) == {0} == {unit["lower_bound"]["time"]}
    text = fewread.ok("wear", "fleet.csv", "--threshold", 2, "--unit", "a")
    assert "has reached the threshold" in text
    assert "needs 9 units" in text
    rows = fewread.rows("wear", "fleet.csv", "--threshold", 2, "--quantiles", "10%")
    assert [(row["basis"], row["probability"]) for row in rows] == [("model", "0.1"), ("conformal", "0.1")]


@pytest.mark.parametrize(
    ("rows", "flags", "saying"),
    [
        ([*SMALL, ("a", 20, 2)], (), ("fleet.csv:9", "unit 'a'", "line 3", "--falls")),
        ([*SMALL, ("b", 20, 2)], (), ("fleet.csv:9", "unit 'b'", "same time on line 6")),
        ([*SMALL, ("b", "soon", 7)], (), ("fleet.csv:9", "'soon'")),
        ([*SMALL, ("b", "2024-01-01", 7)], (), ("fleet.csv:9", "a number like the others")),
        ([*SMALL, ("b", 60, "inf")], (), ("fleet.csv:9", "'inf'")),
        ([("b", "x", 7), *SMALL], (), ("fleet.csv:2", "'x'")),
        ([*SMALL, ("b", 60)], (), "fleet.csv:9"),
        ([*SMALL, ("", 60, 7)], (), ("fleet.csv:9", "no name")),
        ([], (), "no readings"),
        ([("a", 0, 1), ("b", 0, 2)], (), ("two readings", "unit 'a'")),
        (SMALL[:2], (), "2 increments"),
        (rows_of(np.zeros((5, 6))), (), "no unit wears"),
        (rows_of([[1], [2], [4]]), ("--curved",), "cannot show a curve"),
        (SMALL, ("--unit", "z"), ("no unit 'z'", "'a'")),
        (SMALL, ("--until", 3), "--until"),
        (SMALL, ("--horizon", 0), "--horizon"),
        (SMALL, ("--coverage", 90), "--coverage"),
        (SMALL, ("--transfer", "absent.csv"), "absent.csv"),
    ],
)
def test_bad_input_is_refused(fewread, tmp_path, rows, flags, saying):
    file = write(tmp_path / "fleet.csv", rows)
    fewread.refuses("wear", file, "--threshold", 9, "--out", "out", *flags, saying=saying)


@pytest.mark.parametrize(("threshold", "noted"), [("6%", True), (6, False), (600, True)])
def test_a_threshold_in_another_unit_gets_a_note(wear, threshold, noted):
    assert any("unit of wear" in note for note in wear(SMALL, threshold)["notes"]) == noted


def test_the_unit_of_time_is_named_and_never_converted(fewread, wear):
    named = wear(SMALL, 6, "--time-unit", "hours")
    assert (named["time_unit"], named["quantiles"]) == ("hours", wear(SMALL, 6)["quantiles"])
    write(fewread.folder / "dated.csv", dated("%F"))
    fewread.refuses("wear", "dated.csv", "--threshold", 6, "--time-unit", "hours", saying="count in days")


def test_no_sentence_becomes_a_row_of_a_markdown_table(fewread, tmp_path):
    text = fewread.ok("wear", write(tmp_path / "fleet.csv", SMALL), "--threshold", 6, "--format", "markdown")
    tables = [block for block in text.split("\n\n") if block.startswith("|")]
    assert len(tables) == 2
    assert all(line.startswith("|") for table in tables for line in table.splitlines())


def test_a_note_gives_the_threshold_as_a_reading_where_no_unit_starts_at_zero(wear):
    notes = wear([(unit, time, level + 2) for unit, time, level in SMALL], 6)["notes"]
    assert any("for unit 'b' it is a reading of 8." in note for note in notes)


def test_the_documented_example_runs(binary, repository, tmp_path):
    page = (repository / "docs" / "topics" / "wear.md").read_text("utf-8")
    script = f'fewread() {{ "{binary}" "$@"; }}\n' + page.split("```sh\n")[1].split("```")[0]
    assert "concordance" in subprocess.check_output(["sh", "-ec", script], cwd=tmp_path, text=True)
    assert (tmp_path / "unit-7" / "trajectory.svg").exists()


@pytest.mark.parametrize(
    ("header", "order"),
    [
        ("unit,wear,hours", (0, 2, 1)),
        ("Wear (mm),Serial,when", (2, 0, 1)),
        ("laser,current,Time_h", (0, 2, 1)),
        ("date,board,errors", (1, 0, 2)),
        ("laser,when,days_lost", (0, 1, 2)),
    ],
)
def test_a_name_in_the_header_wins_over_the_place(fewread, wear, tmp_path, header, order):
    name = write(tmp_path / "named.csv", [[row[n] for n in order] for row in SMALL], header + "\n")
    assert fewread.json("wear", name, "--threshold", 10)["quantiles"] == wear(SMALL, 10)["quantiles"]


def test_blanks_that_nobody_sees_make_no_second_unit(wear):
    blanks = ["", "\u00a0", "\u200b", " \u202f"]
    rows = [(unit + blanks[n % 4], time, level) for n, (unit, time, level) in enumerate(SMALL)]
    assert wear(rows, 10) == wear(SMALL, 10)


@pytest.mark.parametrize("power", [1, 1.6])
def test_the_clock_is_curved_where_the_records_demand_it(wear, power):
    rows = rows_of(np.random.default_rng(5).gamma(4 * np.diff(np.arange(11.0) ** power), 0.25, (20, 10)))
    chosen = wear(rows, 60)
    assert chosen["parameters"].get("q", 1) == pytest.approx(power, rel=0.05)
    assert chosen["curved"] is (power != 1)
    assert wear(rows, 60, "--curved=false")["curved"] is False


def test_a_fleet_that_was_watched_briefly_gives_no_coverage(wear, tmp_path):
    random = np.random.default_rng(6)
    source, brief = (rows_of(random.gamma(4, 0.25, (60, steps))) for steps in (40, 6))
    words = ("--transfer", write(tmp_path / "brief.csv", brief), "--splits", 2)
    new = wear(source, 20, *words)["transfer"][0]
    assert (new["watched_briefly"], new["coverage_before"], new["transfer_error"]) == (True, None, None)
    assert "--horizon 6" in new["shortfall"]
    new = wear(source, 20, *words, "--horizon", 6)["transfer"][0]
    assert (new["coverage_before"], new["transfer_error"]) == (1, 0)


@pytest.mark.parametrize("spelling", ["\u00c9a", "\u00e9a.", "e\u0301a", "\u00e9\uff41"])
def test_a_second_spelling_of_a_unit_is_refused(fewread, wear, tmp_path, spelling):
    first, *rest = [("\u00e9a" if unit == "a" else unit, time, level) for unit, time, level in SMALL]
    name = write(tmp_path / "typed.csv", [(spelling, *first[1:]), *rest])
    fewread.refuses("wear", name, "--threshold", 10, saying="Spell one unit in one way")
    both = [(spelling if unit == "b" else unit, time, level) for unit, time, level in [first, *rest]]
    assert wear(both, 10)["quantiles"] == pytest.approx(wear(SMALL, 10)["quantiles"])
