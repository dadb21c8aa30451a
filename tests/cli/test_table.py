import csv
import xml.etree.ElementTree as ET

import h5py
import numpy as np
import pytest

SMALL = ("--faults", "4,16", "--noise", "2%", "--instances", 48)
COLUMNS = (
    "method,noise,faults,reads,calibration_reads,f1,f1_low,f1_high,precision,recall,escape_rate,false_alarms,"
    "instances,meets_bar,design"
)


def test_the_promised_columns_come_first(fewread):
    assert fewread.ok("table", *SMALL, "--methods", "omp", "--format", "csv").startswith(COLUMNS)


def test_each_published_f1_is_reproduced_at_its_design(fewread, repository):
    with (repository / "data" / "published-localization.csv").open() as file:
        published = list(csv.DictReader(file))
    assert len(published) == 48
    for row in published:
        method, faults, noise = row["method"], int(row["faults"]), float(row["noise"])
        design = ("--reads", row["reads"]) if row["design"] == "dense" else ("--design", row["design"])
        cell = ("--methods", method, "--faults", faults, "--noise", noise)
        (ours,) = fewread.rows("table", *cell, *design, "--weights", "normal:0.3", "--instances", 2000)
        loose = (faults == 1 and (noise == 0.04 or method == "x-abft")) or (method == "wei-roth" and noise == 0.04)
        assert float(ours["f1"]) == pytest.approx(float(row["f1"]), abs=0.08 if loose else 0.04), row


def test_bytes_do_not_depend_on_threads(fewread, tmp_path):
    printed = [fewread.ok("table", *SMALL, "--threads", count, "--out", count) for count in (1, 3)]
    assert printed[0] == printed[1]
    for path in (tmp_path / "1").iterdir():
        assert path.read_bytes() == (tmp_path / "3" / path.name).read_bytes()


def test_a_method_does_not_depend_on_its_company_or_on_the_grid(fewread):
    together = fewread.rows("table", *SMALL)
    for method in {row["method"] for row in together}:
        (alone,) = fewread.rows("table", "--faults", 16, "--noise", 0.02, "--instances", 48, "--methods", method)
        assert alone in together


def test_text_is_laid_out_like_a_paper(fewread):
    text = fewread.ok("table", *SMALL, "--published", "--methods", "omp,x-abft")
    assert text.count("noise 2%") == 1
    lines = text.splitlines()
    assert [line.split()[0] for line in lines if "below bar" in line] == ["x-abft", "published"]
    assert any(line.split()[:3] == ["published", "8", "(0.92)"] for line in lines)


def test_calibration_reads_are_charged_on_request(fewread):
    flags = ("table", *SMALL, "--methods", "omp", "--reads", 10)
    apart, charged = fewread.rows(*flags)[0], fewread.rows(*flags, "--charge-calibration")[0]
    assert (apart["reads"], apart["calibration_reads"]) == ("10", "8")
    assert (charged["reads"], charged["calibration_reads"]) == ("18", "0")


def test_ratios_are_paired_and_need_the_bar(fewread):
    flags = ("--faults", 16, "--noise", "2%", "--methods", "omp,omp-forward,wei-roth-line")
    omp, forward, line = fewread.rows("table", *flags, "--relative-to", "omp-forward")
    assert float(omp["read_ratio"]) == float(omp["reads"]) / float(forward["reads"])
    assert float(omp["f1_difference"]) == pytest.approx(float(omp["f1"]) - float(forward["f1"]))
    assert line["read_ratio"] == ""


def test_the_output_folder_holds_every_instance_and_the_jackknife_can_be_redone(fewread, tmp_path):
    flags = ("--faults", 16, "--noise", "2%", "--methods", "omp", "--reads", 6, "--instances", 120)
    (row,) = fewread.rows("table", *flags, "--out", "out")
    with h5py.File(tmp_path / "out" / "results.h5") as file:
        f1, cluster = file["instances/f1"][:], file["instances/cluster"][:]
        assert file.attrs["settings/reads"] == "6"
    assert len(f1) == 120
    means = [f1[cluster == c].mean() for c in range(12)]
    margin = 2.200985 * np.std(means, ddof=1) / np.sqrt(12)
    assert float(row["f1_high"]) == pytest.approx(f1.mean() + margin)
    assert ET.parse(tmp_path / "out" / "f1-against-reads.svg").getroot().tag.endswith("svg")


def test_a_users_weights_give_one_result_in_every_format(fewread, tmp_path):
    weights = np.random.default_rng(1).normal(0, 3e-6, (48, 80)).astype(np.float32)
    np.save(tmp_path / "w.npy", weights)
    np.savetxt(tmp_path / "w.txt", weights)
    results = [fewread.rows("table", *SMALL, "--methods", "omp", "--weights", name) for name in ("w.npy", "w.txt")]
    assert results[0] == results[1]
    assert all(float(row["f1_low"]) < float(row["f1"]) > 0.85 for row in results[0])
    assert "3 tiles" in fewread.ok("table", *SMALL, "--methods", "omp", "--weights", "w.npy", "--tile", "16x40")
    fewread.refuses("table", "--weights", "w.npy", "--tile", "80x48", saying=("48 x 80", "transpose"))


@pytest.mark.parametrize("tile", ["2", "3x200", "200x3"])
@pytest.mark.parametrize("noise", ["0", "100%"])
def test_extreme_tiles_run(fewread, tile, noise):
    rows = fewread.rows("table", "--tile", tile, "--faults", "0,4", "--noise", noise, "--instances", 4)
    assert all(0 <= float(row["f1"]) <= 1 for row in rows)


@pytest.mark.parametrize(
    ("flags", "saying"),
    [
        ("--tile 0", "not a possible shape"),
        ("--tile 100000", "4096"),
        ("--tile 512", "--weights"),
        ("--tile 4 --faults 17", "16 cells"),
        ("--noise -0.01", "out of range"),
        ("--noise nan", "not a number"),
        ("--methods opm", "Did you mean 'omp'"),
        ("--weights normal:x", "normal:0.3"),
        ("--weights absent.npy", "absent.npy"),
        ("--instances 1000000", "limit"),
        ("--methods x-abft --reads 8", "--design"),
        ("--methods x-abft --design M=3", "M"),
        ("--methods omp --relative-to x-abft", "--methods"),
        ("--published --encoding pair", "--encoding"),
    ],
)
def test_bad_input_is_refused(fewread, flags, saying):
    fewread.refuses("table", *flags.split(), "--out", "out", saying=saying)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_config_file_may_have_any_line_ends(fewread, tmp_path, end):
    lines = ["# a comment", "methods: omp", "faults: 3", "noise: 2%", "reads: 8", "instances: 2", ""]
    (tmp_path / "c.yaml").write_bytes(end.join(lines).encode())
    assert [row["faults"] for row in fewread.rows("table", "--config", "c.yaml")] == ["3"]


def test_a_word_of_a_design_may_be_for_one_method(fewread):
    words = ("table", "--methods", "omp,adaptive", "--reads", 8, "--faults", 1, "--noise", "1%", "--instances", 2)
    rows = fewread.rows(*words, "--design", "adaptive:doubt=0.2")
    assert [row["design"] for row in rows] == ["reads=8 probes=dense", "reads=8 doubt=0.2"]
    fewread.refuses(*words, "--design", "bayes:probes=coded", saying="'bayes' is not among the methods")
