"""Lists of values for a chip's options."""

import itertools
import json
import re
import xml.etree.ElementTree as ET

import pytest

TABLE = ("table", "--methods", "omp,bayes", "--faults", 4, "--noise", "2%", "--tile", 48, "--instances", 24)
STUDIES = {
    "table": TABLE,
    "budget": ("budget", "--methods", "omp-tuned", "--faults", 4, "--tile", 32, "--max-instances", 120),
    "drift": ("drift", "--methods", "none,global-gain", "--scenarios", "iid", "--ages", "1d"),
    "loop": ("loop", "--tiles", 4, "--tile", 48, "--methods", "none,adaptive", "--waves", "0.3%,0.5%"),
}


def texts_in(path):
    return [node.text for node in ET.parse(path).iter() if node.tag.endswith("text")]


@pytest.mark.parametrize("study", STUDIES)
def test_each_row_equals_that_of_a_run_with_one_value(fewread, study):
    alone = [{"adc_bits": bits} | row for bits in "468" for row in fewread.rows(*STUDIES[study], "--adc-bits", bits)]
    assert fewread.rows(*STUDIES[study], "--adc-bits", "4,6,8") == alone
    assert len({json.dumps(row | {"adc_bits": 0}) for row in alone}) > len(alone) / 3


@pytest.mark.parametrize(
    ("flag", "values", "entries"),
    [
        ("--encoding", "offset,pair", ["offset", "pair"]),
        ("--forward-only", "false,true", ["false", "true"]),
        ("--stuck-high-share", "10%,0.9", ["0.1", "0.9"]),
        ("--tile", "32,16x48", ["32x32", "16x48"]),
        ("--reference-arithmetic", "fp32,H100:bf16", ["fp32", "H100:bf16"]),
    ],
)
def test_each_kind_of_option_becomes_a_column(fewread, flag, values, entries):
    small = ("table", "--methods", "omp", "--faults", 2, "--noise", "1%", "--instances", 12, "--reads", 8)
    rows = fewread.rows(*small, f"{flag}={values}")
    assert [row[flag[2:].replace("-", "_")] for row in rows] == entries


def test_two_options_give_every_combination_and_a_heat_map(fewread, tmp_path):
    rows = fewread.rows(*TABLE, "--reads", 8, "--adc-bits", "4,8", "--ir-drop", "0,30,300", "--out", "o")
    assert [(row["adc_bits"], row["ir_drop"]) for row in rows[::2]] == list(itertools.product("48", ["0", "30", "300"]))
    figures = texts_in(tmp_path / "o" / "f1-heat-map.svg")
    assert {f"{float(row['f1']):.3g}" for row in rows} | {"adc bits", "ir drop"} <= set(figures)


@pytest.mark.parametrize(("study", "metric"), list(zip(STUDIES, ["f1", "reads", "weight_error", "reads"], strict=True)))
def test_one_option_gives_curves_and_a_stored_sweep_is_reported(fewread, tmp_path, study, metric):
    text = fewread.ok(*STUDIES[study], "--dac-bits", "3,8", "--out", "o", "--timing")
    rows = next(table for table in text.split("\n\n") if re.search(r"  dac-bits\b", table)).splitlines()
    place = rows[0].index("dac-bits")
    assert [value for value, _ in itertools.groupby(row[place : place + 8].strip() for row in rows[1:])] == ["3", "8"]
    assert {"3", "8", "dac bits"} <= set(texts_in(tmp_path / "o" / f"{metric}-against-dac_bits.svg"))
    fewread.ok("report", "o", "--out", "page")
    page = (tmp_path / "page" / "index.html").read_text()
    assert ">dac-bits</span></th>" in page
    assert "--dac-bits 3,8" in page


def test_an_option_that_is_idle_at_some_points_is_refused_only_if_it_is_at_all(fewread):
    fixed = (*TABLE, "--reads", 8)
    rows = fewread.rows(*fixed, "--cell", "ideal,pcm", "--age", "1d")
    alone = [*fewread.rows(*fixed), *fewread.rows(*fixed, "--cell", "pcm", "--age", "1d")]
    assert [row["f1"] for row in rows] == [row["f1"] for row in alone]
    fewread.refuses(*fixed, "--encoding", "offset,pair", "--age", "1d", saying="--age: this has no effect")


def test_a_column_that_a_study_has_already_is_not_doubled(fewread):
    header = fewread.ok(*STUDIES["loop"], "--spare-kind", "cells,rows", "--format", "csv").splitlines()[0]
    assert header.split(",").count("spare_kind") == 1


def test_a_file_whose_name_holds_a_comma_is_one_file(fewread, tmp_path):
    (tmp_path / "a, b.yaml").write_text("conductance: {g_max: 30 uS}\n")
    assert "device" not in fewread.rows(*TABLE, "--reads", 8, "--cell", "pcm", "--device", "a, b.yaml")[0]


def test_bad_sweeps_are_refused_before_anything_runs(fewread):
    fewread.refuses(*TABLE, "--adc-bits", "4,4", saying="listed twice")
    fewread.refuses(*TABLE, "--adc-bits", "4,99", saying="out of range")
    many = ",".join(map(str, range(2, 20)))
    fewread.refuses(*TABLE, "--adc-bits", many, "--dac-bits", many, "--ir-drop", many, saying="more than 1000")
    fewread.refuses(*TABLE, "--adc-bits", "4,6", "--weights", "/dev/stdin", input="1,2\n3,4\n", saying="pipe")
    fewread.refuses("locate", "--faults", 1, "--adc-bits", "4,6", saying="not a whole number")


CLAIM = """
format: 1
id: bits
claim: 6 bits cost at most 1.5 times the reads of 8.
study: {kind: table, methods: [bayes], faults: [4], noise: [2%], tile: 48, instances: 48, adc-bits: [6, 8]}
clauses:
  - {id: ratio, role: pass, metric: reads, where: {adc_bits: BITS}, relative_to: {adc_bits: 8}, compare: "<=",
     threshold: 1.5, bound: upper, below_bar: as-is}
"""


def test_a_claim_compares_two_points_of_a_sweep(fewread, tmp_path):
    (tmp_path / "c.yaml").write_text(CLAIM.replace("BITS", "5"))
    fewread.refuses("register", "c.yaml", saying="the study has no adc_bits '5'")
    (tmp_path / "c.yaml").write_text(CLAIM.replace("BITS", "6"))
    fewread.ok("register", "c.yaml")
    run = fewread.json("run", "c.yaml")
    six, eight = (line.split(",") for line in (tmp_path / run["folder"] / "summary.csv").read_text().splitlines()[1:])
    assert run["clauses"][0]["value"] == pytest.approx(float(six[4]) / float(eight[4]))
    fewread.ok("ledger", "verify")
    assert fewread.rows("ledger", "reproduce")[0]["outcome"] == "identical"


def test_a_claim_sweeps_files_and_names_the_one_that_is_missing(fewread, tmp_path):
    (tmp_path / "low.yaml").write_text("high-rail: 0.8\n")
    (tmp_path / "high.yaml").write_text("high-rail: 1.2\n")
    (tmp_path / "c.yaml").write_text(
        "id: c\nclaim: Faults are found.\n"
        "study: {kind: table, methods: [omp], faults: [2], noise: [1%], reads: 8, tile: 32, instances: 24,\n"
        "        believed: [low.yaml, high.yaml]}\n"
        "clauses: [{id: f1, role: pass, metric: f1, aggregate: min, compare: '>', threshold: 0.5}]\n"
    )
    fewread.ok("register", "c.yaml")
    (tmp_path / "high.yaml").rename(tmp_path / "away")
    fewread.refuses("run", "c.yaml", saying="needs high.yaml, which is not here")
    (tmp_path / "away").rename(tmp_path / "high.yaml")
    assert fewread.json("run", "c.yaml")["verdict"] == "PASS"


def test_points_whose_tables_differ_in_their_columns_share_one_table(fewread):
    flags = ("loop", "--tile", 64, "--tiles", 4, "--fault-rate", "0.3%", "--years", 0.25, "--methods", "bayes")
    assert "undecided_share" not in fewread.ok(*flags)
    header, *rows = fewread.ok(*flags, "--cell", "ideal,pcm").split("\n\n")[0].splitlines()
    end = header.index("undecided_share") + len("undecided_share")
    assert [("ideal" in row, row[:end].split()[-1] == "-") for row in rows] == [(True, True)] * 3 + [(False, False)] * 3
