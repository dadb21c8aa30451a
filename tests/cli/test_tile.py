import csv
import io

import pytest

SMALL = ("table", "--faults", 16, "--noise", "2%", "--instances", 240, "--reads", 16, "--methods", "omp")
AGED = ("--encoding", "pair", "--cell", "pcm", "--age", "1y")


def row(fewread, *words):
    return next(csv.DictReader(io.StringIO(fewread.ok(*SMALL, *words, "--format", "csv"))))


def test_an_aged_tile_needs_a_baseline_that_follows_it(fewread):
    tile = (*AGED, "--flicker-noise", "--dac-bits", 8, "--adc-bits", 8, "--baseline")
    assert float(row(fewread, *tile, "programmed")["f1"]) < 0.3
    assert float(row(fewread, *tile, "last-check", "--check-interval", "7d")["f1"]) > 0.8
    modelled = row(fewread, *tile, "drift-model")
    assert float(modelled["f1"]) > 0.8
    assert float(modelled["recall_stuck_high"]) > 0.95 > float(modelled["recall_stuck_low"])
    assert float(modelled["recall_large"]) > 0.95 > float(modelled["recall_faint"])


def test_pcm_without_its_effects_is_the_ideal_tile(fewread):
    assert row(fewread, "--cell", "pcm", "--drift=false", "--programming-error=false") == row(fewread)


def test_a_device_file_takes_any_units_and_only_what_differs(fewread, tmp_path):
    tile = (*AGED, "--device", "mine.yaml")
    same = "\ufeffconductance:\r\n  g_max: 0.025 mS\r\n  g_min: 250nS\r\n"
    (tmp_path / "mine.yaml").write_bytes(same.encode())
    assert row(fewread, *tile) == row(fewread, *AGED)
    (tmp_path / "mine.yaml").write_text("drift: {mean: {low: 0, high: 0}, spread: {low: 0, high: 0}}")
    assert row(fewread, *tile, "--baseline", "programmed") == row(fewread, *AGED[:4])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("conductance: {g_max: 25}", "its unit"),
        ("conductance: {g_max: nan uS}", "out of range"),
        ("conductance: {gmax: 25 uS}", "g_max"),
        ("conductance: {g_min: 30 uS}", "below g_max"),
        ("", "no constant"),
    ],
)
def test_a_bad_device_file_is_refused(fewread, tmp_path, text, cause):
    (tmp_path / "mine.yaml").write_text(text)
    done = fewread(*SMALL, *AGED, "--device", "mine.yaml")
    assert done.returncode == 2
    assert "mine.yaml" in done.stderr
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--age 1y", "--cell pcm"),
        ("--baseline drift-model", "--cell pcm"),
        ("--adc-range 4", "--adc-bits"),
        ("--device-weights binary", "--devices-per-cell"),
        ("--check-interval 7d", "last-check"),
        ("--cell pcm --age 1y --assumed-age 1d --baseline programmed", "no effect"),
        ("--cell pcm --age 1y --scenario hotspot", "hotspot:RHO"),
        ("--cell pcm --age 1y --baseline last-check", "--check-interval"),
        ("--cell pcm --age 1d --baseline last-check --check-interval 7d", "before programming"),
        ("--baseline last-check --methods adaptive", "chooses its probes"),
        ("--fault-pattern rows --faults 257", "256 rows"),
    ],
)
def test_a_setting_without_effect_or_sense_is_refused(fewread, words, cause):
    done = fewread("table", *words.split())
    assert done.returncode == 2
    assert cause in done.stderr


def test_last_check_leaves_adaptive_methods_out_of_the_default_list(fewread):
    shown = fewread.ok(
        "table", "--baseline", "last-check", "--tile", 32, "--faults", 1, "--noise", "1%", "--instances", 2
    )
    assert "bayes" in shown
    assert "adaptive" not in shown


@pytest.mark.parametrize("pattern", ["rows", "columns"])
def test_a_full_readout_gets_credit_for_dead_lines(fewread, pattern):
    words = ("--tile", "48x80", "--faults", 2, "--noise", "1%", "--instances", 12, "--methods", "full-readout")
    shown = fewread.ok("table", *words, "--fault-pattern", pattern, "--format", "csv")
    assert float(next(csv.DictReader(io.StringIO(shown)))["f1"]) > 0.95


def test_fp32_is_the_reference_by_default(fewread):
    flags = ("table", "--methods", "omp,bayes", "--faults", 4, "--noise", "2%", "--reads", 8, "--instances", 24)
    usual = fewread.rows(*flags)
    for name in ("fp32", "H100:fp32"):
        assert fewread.rows(*flags, "--reference-arithmetic", name) == usual


def test_a_narrow_reference_hides_faults_only_at_low_noise(fewread):
    def f1(noise, arithmetic):
        flags = ("--methods", "omp", "--faults", 4, "--reads", 8, "--instances", 96, "--encoding", "pair")
        flags += ("--weights", "normal:0.3", "--noise", noise, "--reference-arithmetic", arithmetic)
        return float(fewread.rows("table", *flags)[0]["f1"])

    assert f1("0.1%", "H100:e5m2") < f1("0.1%", "fp32") - 0.1
    assert f1("2%", "A100:bf16") == pytest.approx(f1("2%", "fp32"), abs=0.02)


@pytest.mark.parametrize(
    ("words", "saying"),
    [
        ("table --reference-arithmetic bf16", "GPU:FORMAT"),
        ("table --reference-arithmetic H10:bf16", "Did you mean"),
        ("table --reference-arithmetic H100:fp8", "e4m3 or e5m2"),
        ("budget --faults 4 --reference-arithmetic A100:e4m3", "take no e4m3"),
        ("locate --faults 4 --baseline last-check --reference-arithmetic H100:bf16", "no effect"),
        ("locate --reference w.csv --hardware true --reference-arithmetic H100:bf16", "no effect"),
    ],
)
def test_bad_reference_arithmetic_is_refused(fewread, words, saying):
    fewread.refuses(*words.split(), saying=("--reference-arithmetic", saying))


def test_the_loop_takes_a_narrow_reference_too(fewread):
    loop = ("loop", "--tiles", 4, "--tile", 64, "--methods", "adaptive", "--noise", "0.1%", "--waves", "0.3%")
    (exact,), (narrow,) = fewread.rows(*loop), fewread.rows(*loop, "--reference-arithmetic", "H100:e5m2")
    assert float(narrow["reads"]) > float(exact["reads"])
