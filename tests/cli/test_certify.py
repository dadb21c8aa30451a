"""Gates, declarations, screens, the modeled track, replay and the ledger."""

import hashlib
import json
import re
import shlex
import shutil
import sys
from html.parser import HTMLParser

import numpy as np
import pytest
from certificates import SAMPLES, UUIDS, certify, report, values

COMPUTE = ("screen", "compute", "--shapes", "8x8x8", "--threads", 1)


def profile(repository, folder, old, new):
    text = (repository / "data" / "certificate.yaml").read_text()
    assert old in text
    (folder / "profile.yaml").write_text(text.replace(old, new))
    return "--profile", "profile.yaml"


@pytest.mark.parametrize(
    ("words", "gate", "status"),
    [
        (["--part", UUIDS[0]], "identity", "passed"),
        (["--part", "0000000000001"], "identity", "passed"),
        (["--part", UUIDS[1]], "identity", "failed"),
        (["--firmware", "rom", "--expect-firmware", hashlib.sha256(b"rom").hexdigest().upper()], "firmware", "passed"),
        (
            ["--firmware", "rom", "--expect-firmware", "a" * 64, "--declare", f"firmware_sha256={'a' * 64}"],
            "firmware",
            "failed",
        ),
        (["--expect-firmware", "a" * 64, "--declare", f"firmware_sha256={'a' * 64}"], "firmware", "declared"),
        (["--expect-firmware", "a" * 64], "firmware", "not assessed"),
        (["--expect-vbios", "1.2"], "vbios", "failed"),
        (["--declare", "authenticity=pass"], "authenticity", "declared"),
        (["--declare", "authenticity=fail"], "authenticity", "failed"),
    ],
)
def test_gates(fewread, tmp_path, words, gate, status):
    (tmp_path / "rom").write_bytes(b"rom")
    found = certify(fewread, "--gpu-report", report(tmp_path), *words, status=int(status == "failed"))
    assert found["gates"][gate]["status"] == status
    assert (found["verdict"] == "disqualified") == (status == "failed")


def test_a_declaration_is_marked_and_never_overrides(fewread, tmp_path):
    name = report(tmp_path, remapped_row_failure="Yes")
    (tmp_path / "record.yaml").write_text(f"gpu_report: {name}\ndeclare: {{remap_failure: no, retired_pages: 0}}\n")
    found = certify(fewread, "record.yaml", status=1)
    flag, pages = found["measured"]["remap_failure"], found["measured"]["retired_pages"]
    assert (flag["value"], flag["basis"], flag["declared_value"]) == (True, "read", False)
    assert (pages["value"], pages["basis"], pages["source"]) == (0, "declared", "declared in record.yaml")
    assert pages["sha256"] == hashlib.sha256((tmp_path / "record.yaml").read_bytes()).hexdigest()
    assert found["findings"] == ["remap_failure is declared as false, but gpu.xml gives true"]


def test_declarations_alone_assess_nothing(fewread):
    found = certify(fewread, "--part", "x", "--declare", "remap_failure=false,screen_compute=pass")
    assert found["verdict"] == "not-assessed"
    assert "passed" not in {gate["status"] for gate in found["gates"].values()}


def test_a_screen_passes_only_with_its_self_test_and_on_this_part(fewread, tmp_path):
    fewread.ok(*COMPUTE, "--out", "run.jsonl")
    fewread.ok(*COMPUTE, "--inject", 3, "--out", "test.jsonl")
    cpu = certify(fewread, "--screens", "run.jsonl")["part"]
    run, test = ((tmp_path / name).read_text() for name in ("run.jsonl", "test.jsonl"))
    for name, text in {
        "other-test": test.replace(cpu, "other"),
        "bad-test": test.replace("self-test-pass", "self-test-fail"),
        "cut": "".join(run.splitlines(keepends=True)[:-1]),
        "bad": run.replace("no-silent-errors", "silent-data-corruption"),
        "gpu": run.replace(cpu, UUIDS[0]),
        "gpu-test": test.replace(cpu, UUIDS[0]),
    }.items():
        (tmp_path / f"{name}.jsonl").write_text(text)

    def result(streams, *words):
        screens = ",".join(f"{name}.jsonl" for name in streams.split())
        return values(certify(fewread, "--screens", screens, *words), "screen_compute")[0]

    assert result("test run") == "pass"
    assert [result(s) for s in ("run", "test", "cut test", "run test bad-test")] == [None] * 4
    assert result("run other-test", "--part", cpu) is None
    assert (
        result("bad") == result("bad run test") == result("run test bad", "--declare", "screen_compute=pass") == "fail"
    )
    gpu = ("--gpu-report", report(tmp_path))
    assert result("run test", *gpu) is None
    assert result("gpu gpu-test", *gpu) == result("run test", *gpu, "--components", cpu) == "pass"
    assert certify(fewread, "--screens", "run.jsonl", "--part", "other", status=1)["verdict"] == "disqualified"
    fewread.refuses("certify", "--screens", "run.jsonl,gpu.jsonl", saying="--components")


@pytest.mark.parametrize("form", ["json", "csv"])
def test_a_fault_map_gives_stuck_cells_and_spares(fewread, tmp_path, form):
    words = ("locate", "--tile", 64, "--faults", 3, "--threads", 1)
    cells = len(fewread.json(*words)["cells"])
    (tmp_path / "map").write_text(fewread.ok(*words, "--format", form))
    found = certify(fewread, "--fault-map", "map", "--spares", 10)
    assert cells > 0
    assert values(found, "stuck_cells", "spares_used", "spares_left", "ecc_uncorrectable") == [
        cells,
        cells,
        10 - cells,
        None,
    ]
    assert found["measured"]["spares_left"]["basis"] == "declared"
    assert found["modeled"]["sub_indices"]["memory_wear"]["value"] == pytest.approx(1 - cells / 10)


def test_a_tile_that_cannot_be_mapped_has_no_count(fewread, tmp_path):
    (tmp_path / "map").write_text('{"status": "not-sparse", "cells": []}')
    found = certify(fewread, "--fault-map", "map", "--spares", 10)
    assert (values(found, "stuck_cells", "spares_left", "not_sparse"), found["verdict"]) == (
        [None, None, True],
        "findings",
    )
    (tmp_path / "map").write_text("row,col\n1,2\n3,\n")
    found = certify(fewread, "--fault-map", "map", "--spares", 10)
    assert values(found, "stuck_cells", "stuck_lines", "spares_left") == [1, 1, None]


@pytest.mark.parametrize(
    ("architecture", "weights", "assumed"),
    [
        ("Ampere", [0.20, 0.30, 0.14, 0.16, 0.12, 0.08], False),
        ("Hopper", [0.34, 0.12, 0.14, 0.18, 0.12, 0.10], False),
        ("Blackwell", [0.34, 0.10, 0.18, 0.16, 0.12, 0.10], True),
        ("Turing", [0.27, 0.21, 0.14, 0.17, 0.12, 0.09], True),
    ],
)
def test_weights_go_by_generation_and_are_shared_out(fewread, tmp_path, architecture, weights, assumed):
    name = report(tmp_path, product_architecture=architecture, dram_uncorrectable=5, gpu_temp="80 C")
    modeled = certify(fewread, "--gpu-report", name)["modeled"]
    index, parts = modeled["condition_index"], list(modeled["sub_indices"].values())
    have = sum(weights[:3])
    assert [part["weight"] for part in parts] == weights
    assert [part["value"] for part in parts] == [0.75, 1, 0.5, None, None, None]
    assert [part["effective_weight"] for part in parts] == pytest.approx(
        [w / have for w in weights[:3]] + [0] * 3, 1e-5
    )
    assert index["value"] == pytest.approx(np.dot(weights[:3], [0.75, 1, 0.5]) / have, 1e-5)
    assert (index["weights_assumed"], index["formulas_assumed"]) == (assumed, True)
    for field in [index, *parts[:3]]:
        assert field["band"][0] < field["value"] <= field["band"][1]
        assert "assumed" in field["calibration"]


def test_a_profile_can_make_a_limit_a_gate(fewread, repository, tmp_path):
    strict = profile(
        repository, tmp_path, "ecc_uncorrectable: {at_most: 0}", "ecc_uncorrectable: {at_most: 4, gate: true}"
    )
    for count in (4, 5):
        found = certify(fewread, "--gpu-report", report(tmp_path, dram_uncorrectable=count), *strict, status=count - 4)
        assert found["inputs"][-1]["file"] == "profile.yaml"


@pytest.mark.parametrize(
    ("old", "new", "saying"),
    [
        ("memory_wear: 0.20", "memory_wear: 0.25", "add up to 1.05"),
        ("  stuck_lines: {at", "  stuck_line: {at", "Did you mean 'stuck_lines'?"),
        ("{good: 0, bad: 60}", "{good: 0, bad: 0}", "good and bad are the same"),
        ("  other:", "  rest:", "other"),
    ],
)
def test_bad_profiles_are_refused(fewread, repository, tmp_path, old, new, saying):
    words = profile(repository, tmp_path, old, new)
    fewread.refuses("certify", "--gpu-report", report(tmp_path), *words, saying=("profile.yaml:", saying))


def write_fleet(path, units, seed=1):
    """Counters over 16 steps, whose rates differ about a mean of 3 a step."""
    random = np.random.default_rng(seed)
    wear = random.poisson(random.gamma(6, 0.5, (units, 1)), (units, 16)).cumsum(axis=1)
    rows = [f"u{u},{t},{y}\n" for u in range(units) for t, y in enumerate([0, *wear[u]])]
    path.write_text("unit,time,wear\n" + "".join(rows))


@pytest.mark.parametrize("rate", [2, 3, 5])
def test_a_unit_seen_once_gets_a_wider_band(fewread, tmp_path, rate):
    write_fleet(tmp_path / "fleet.csv", 120)
    rows = [f"own,{t},{rate * t}\n" for t in range(7)]
    found = []
    for history in (rows, rows[-1:]):
        (tmp_path / "own.csv").write_text("unit,time,wear\n" + "".join(history))
        whole = certify(fewread, "--fleet", "fleet.csv", "--history", "own.csv", "--spares", 6 * rate + 15)
        assert values(whole, "spares_left") == [15]
        found.append(whole["modeled"]["trajectory"])
    known, once = found
    assert (known["basis"], once["basis"]) == ("own history", "fleet prior")
    assert once["band"][1] - once["band"][0] > known["band"][1] - known["band"][0]
    assert once["band"][1] / once["band"][0] > known["band"][1] / known["band"][0]
    for path in found:
        assert path["band"][0] < 15 / rate < path["band"][1]
        assert 0 < path["lower_bound"]["time"] < path["band"][1]
        assert path["calibration_sha256"] == hashlib.sha256((tmp_path / "fleet.csv").read_bytes()).hexdigest()
        assert "value" not in path


def test_a_part_does_not_calibrate_itself_and_few_units_give_no_bound(fewread, tmp_path):
    write_fleet(tmp_path / "fleet.csv", 8)
    path = certify(fewread, "--fleet", "fleet.csv", "--part", "u3", "--threshold", 200)["modeled"]["trajectory"]
    assert (path["basis"], path["calibration"]) == ("own history", "7 units of fleet.csv")
    assert (path["lower_bound"]["time"], path["lower_bound"]["units_needed"]) == (None, 9)


def test_a_gpu_has_no_trajectory_without_a_threshold(fewread, tmp_path):
    write_fleet(tmp_path / "fleet.csv", 60)
    words = ("--gpu-report", report(tmp_path), "--fleet", "fleet.csv")
    without, given = certify(fewread, *words), certify(fewread, *words, "--threshold", 8)
    assert "--threshold" in without["modeled"]["trajectory"]["note"]
    assert given["modeled"]["trajectory"]["basis"] == "fleet prior"
    assert (without["measured"], without["verdict"]) == (given["measured"], given["verdict"])


def test_replay_finds_a_changed_input_and_an_edited_certificate(fewread, tmp_path):
    shutil.copytree(SAMPLES, tmp_path / "part")
    write_fleet(tmp_path / "fleet.csv", 60)
    words = ("certify", "part/record.yaml", "--fleet", "fleet.csv", "--threshold", 9, "--seed", 5)
    printed = fewread.ok(*words, "--format", "json", "--threads", 2)
    fewread.ok(*words, "--out", "out")
    assert (tmp_path / "out" / "certificate.json").read_text() == printed
    assert fewread.ok("certify", "--replay", "out/certificate.json").startswith("identical")

    def differences(path):
        done = fewread("certify", "--replay", path, "--format", "json")
        replay = json.loads(done.stdout)
        assert (done.returncode, replay["outcome"]) == (1, "different")
        return [row["item"] for row in replay["differences"]]

    edited = json.loads(printed)
    edited["measured"]["remapped_rows"]["value"] = 0
    edited["findings"] = []
    (tmp_path / "edited.json").write_text(json.dumps(edited))
    assert "/measured/remapped_rows/value" in differences("edited.json")
    write_fleet(tmp_path / "fleet.csv", 60, seed=2)
    assert differences("out/certificate.json") == ["fleet.csv"]


def test_the_ledger_keeps_certificates_by_identity(fewread, tmp_path):
    first = ("certify", "--gpu-report", report(tmp_path, both=True), "--append", "--format", "json")
    printed = fewread.ok(*first)
    assert "entry 1 " in fewread(*first).stderr
    certify(
        fewread, "--gpu-report", report(tmp_path, name="later.xml", remapped_row_failure="Yes"), "--append", status=1
    )
    for identity in (UUIDS[0], "0000000000001"):
        rows = fewread.rows("certify", "--find", identity, "--out", "found")
        assert [(row["entry"], row["verdict"]) for row in rows] == [("1", "no-findings"), ("2", "disqualified")]
    assert (tmp_path / "found" / "certificate-1.json").read_text() == printed
    assert rows[0]["sha256"] == hashlib.sha256(printed.encode()).hexdigest()
    assert fewread.json("ledger", "verify")["entries"] == 2
    fewread.ok("ledger", "show")
    fewread.refuses("certify", "--find", "nobody", saying="no certificate of 'nobody'")
    ledger = tmp_path / "ledger" / "ledger.jsonl"
    ledger.write_text(ledger.read_text().replace("disqualified", "no-findings"))
    fewread.refuses("certify", "--find", UUIDS[0], saying="broken: entry 2")
    fewread.refuses(*first, "--out", "out", saying="entry 2")


class Tags(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.found = []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.found.append((tag, dict(attrs)))


def test_users_text_stays_text_and_the_tracks_stay_apart(fewread, tmp_path):
    name = report(tmp_path, name="<u>.xml", product_name="=1+1&lt;script&gt;x&lt;/script&gt;&#27;[31m")
    text = fewread.ok("certify", "--gpu-report", name, "--out", "out")
    page = (tmp_path / "out" / "certificate.html").read_text()
    tags = Tags(page).found
    assert "\x1b" not in text + page
    assert not {"script", "u", "img"} & {tag for tag, _ in tags}
    assert [attrs["class"] for tag, attrs in tags if tag == "section"] == ["track measured", "track modeled"]
    measured, modeled = re.findall("<section.*?</section>", page, re.DOTALL)
    assert ("<samp>" in measured, "~" in measured, "<samp>" in modeled, "~" in modeled) == (True, False, False, True)
    assert "<script" not in fewread.ok("certify", "--gpu-report", name, "--format", "markdown")
    rows = {row["name"]: row for row in fewread.rows("certify", "--gpu-report", name)}
    assert rows["product"]["value"].startswith("'=")


@pytest.mark.parametrize(
    ("words", "saying"),
    [
        ("", "nothing to certify"),
        ("absent.yaml", "absent.yaml: cannot be read"),
        ("typo.yaml", "typo.yaml:2: 'gpu-reprot'"),
        ("--gpu-report gpu.xml --gpu 2", "no GPU '2'"),
        ("--gpu-report gpu.xml --spares 512", "describes a tile"),
        ("--gpu-report gpu.xml --firmware gpu.xml", "Choose one with --gpu"),
        ("--gpu-report gpu.xml --expect-firmware abc", "no SHA-256"),
        ("--gpu-report gpu.xml --threshold 5", "without --fleet"),
        ("--gpu-report gpu.xml --declare stuck_cells=0", "no fact of this kind"),
        ("--kernel-log gpu.xml", "without --gpu-report"),
        ("--declare burn_in", "FACT=VALUE"),
        ("--declare burnin=pass", "Did you mean 'burn_in'?"),
        ("--declare burn_in=good", "pass or fail"),
        ("--declare burn_in=pass,burn_in=fail", "declared twice"),
        ("--declare retired_pages=1.5", "whole number"),
        ("--declare burn_in=pass --append", "no identity"),
        ("--fault-map deep.json", "nested over 64"),
        ("--fault-map empty.json", "lacks a fault map's status"),
        ("--replay empty.json", "not a certificate"),
        ("--replay empty.json --gpu-report gpu.xml", "no effect with --replay"),
    ],
)
def test_bad_requests_are_refused(fewread, tmp_path, words, saying):
    report(tmp_path, both=True)
    (tmp_path / "typo.yaml").write_text("format: 1\ngpu-reprot: gpu.xml\n")
    (tmp_path / "deep.json").write_text("[" * 100000)
    (tmp_path / "empty.json").write_text("{}")
    fewread.refuses("certify", *words.split(), saying=saying)


def test_the_documented_examples_run(fewread, repository, tmp_path):
    shutil.copytree(SAMPLES, tmp_path / "examples" / "certificate")
    for block in re.findall(
        r"```sh\n(.*?)```", (repository / "docs" / "topics" / "certificate.md").read_text(), re.DOTALL
    ):
        for line in block.replace("\\\n", "").splitlines():
            program, *words = shlex.split(line, comments=True)
            if program == "fewread":
                fewread.ok(*words, "--threads", 1)
    gpu, tile = (json.loads((tmp_path / name / "certificate.json").read_text()) for name in ("gpu", "tile"))
    assert values(gpu, "ecc_uncorrectable", "remapped_rows", "xid_memory_events", "retired_pages") == [2, 2, 2, None]
    assert (gpu["verdict"], gpu["gates"]["identity"]["status"]) == ("findings", "passed")
    assert (tile["verdict"], values(tile, "screen_tile", "stuck_cells")) == ("no-findings", ["pass", 0])
    path = tile["modeled"]["trajectory"]
    assert path["basis"] == "own history"
    assert 0 < path["lower_bound"]["time"] < path["band"][1]
    assert "<svg" in (tmp_path / "tile" / "certificate.html").read_text()


def test_no_file_of_a_tile_that_could_not_be_mapped_passes_for_a_clean_one(fewread):
    assert fewread("locate", "--tile", 64, "--faults", 1000, "--reads", 16, "--out", "dense").returncode == 1
    for name, verdict in [("fault-map.json", "findings"), ("faults.csv", "not-assessed")]:
        found = certify(fewread, "--fault-map", f"dense/{name}")
        assert (found["verdict"], values(found, "stuck_cells")) == (verdict, [None])
    fewread.ok("locate", "--tile", 64, "--faults", 0, "--out", "clean")
    assert values(certify(fewread, "--fault-map", "clean/fault-map.json"), "stuck_cells") == [0]


def test_a_map_counts_the_faults_that_were_known_before(fewread, repository, tmp_path):
    np.save(tmp_path / "w.npy", np.random.default_rng(1).normal(0, 20, (48, 80)))
    instrument = shlex.join([sys.executable, str(repository / "examples" / "instrument.py"), "w.npy"])
    chip = ("locate", "--reference", "w.npy", "--hardware")
    fewread.ok(*chip, f"{instrument} --faults 3", "--out", "first")
    second = fewread.json(*chip, f"{instrument} --faults 5", "--known", "first/faults.csv", "--out", "second")
    assert (len(second["cells"]), second["known_cells"]) == (2, 3)
    assert values(certify(fewread, "--fault-map", "second/fault-map.json"), "stuck_cells") == [5]


def test_cells_and_whole_lines_of_a_screen_are_counted_apart(fewread):
    done = fewread("screen", "tile", "--fault-pattern", "rows", "--faults", 2, "--out", "s.jsonl", "--format", "json")
    found = certify(fewread, "--screens", "s.jsonl")
    assert values(found, "stuck_cells", "stuck_lines") == [0, 2]
    screened = json.loads(done.stdout)
    assert (screened["verdict"], screened["part"]) == ("stuck-cells", found["part"])


def test_a_file_in_the_place_of_the_record_is_sent_to_its_flag(fewread):
    fewread.refuses("certify", "gpu.xml", saying="--gpu-report")
    fewread.refuses("certify", "--screens", "a.jsonl", "b.jsonl", saying="commas")


def test_a_declared_result_may_be_in_capitals(fewread):
    assert values(certify(fewread, "--declare", "sanitization=PASS,burn_in=Failed"), "sanitization", "burn_in") == [
        "pass",
        "fail",
    ]


def test_the_report_of_a_ledger_lists_its_certificates(fewread, tmp_path):
    fewread.ok("certify", "--part", "tile <7>", "--declare", "burn_in=fail", "--append")
    fewread.ok("report", "--out", "page")
    assert "tile &#60;7&#62;</td><td>findings" in (tmp_path / "page" / "index.html").read_text()
    assert [(row["status"], row["entries"]) for row in fewread.rows("ledger", "verify")] == [("sound", "1")]


def test_the_text_names_a_failed_gate_before_the_tables(fewread):
    done = fewread("certify", "--declare", "authenticity=fail")
    assert "- Gate authenticity failed" in done.stdout.split("MEASURED")[0]
