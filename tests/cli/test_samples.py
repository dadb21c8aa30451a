"""The files of release 1 must stay usable. tests/samples/v1 is frozen: change the product, never the samples."""

import csv
import hashlib
import json
import shutil

import h5py
import pytest

LEDGER = "ledger/ledger.jsonl"
SCREENS = [f"screens/{name}.jsonl" for name in ("compute", "memory-self-test", "tile-self-test", "tile")]
STUCK = [(0, 17), (16, 19), (16, 26)]
REPLAY = ("certify", "--replay", "certificate/certificate.json")


def check(outputs):
    """The words for the sample's probes, with the reads in this folder."""
    words = ["locate", "--reference", "out/locate/reference.npy"]
    for way in ("forward", "transposed"):
        words += [f"--{way}-in", f"out/locate/{way}-in.csv", f"--{way}-out", f"{outputs}/{way}-out.csv"]
    return words


@pytest.fixture(autouse=True)
def samples(repository, tmp_path):
    shutil.copytree(repository / "tests" / "samples" / "v1", tmp_path, dirs_exist_ok=True)


def cells(found):
    return [(cell["row"], cell["col"]) for cell in found["cells"]]


def stored_rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def write_ledger(folder, lines):
    """Lines without their hashes, each of which follows the one before as it did."""
    hashes = [hashlib.sha256(line).hexdigest() for line in lines]
    (folder / LEDGER).write_bytes(
        b"".join(b'%b,"hash":"%b"}\n' % (x, h.encode()) for x, h in zip(lines, hashes, strict=True))
    )
    (folder / f"{LEDGER}.head").write_text(f"{len(lines)} {hashes[-1]}\n")


def ledger_lines(folder):
    return [line[:-75] for line in (folder / LEDGER).read_bytes().splitlines()]


def test_the_ledger_verifies_with_every_kind_of_entry(fewread, tmp_path):
    entries = [json.loads(line) for line in (tmp_path / LEDGER).read_text().splitlines()]
    assert {entry["kind"] for entry in entries} == {"registration", "start", "result", "certificate"}
    audit = fewread.json("ledger", "verify", "--authority", "authority.pem")
    assert (audit["status"], audit["entries"], audit["head"]) == ("sound", 13, entries[-1]["hash"])
    assert "test-signer" in audit["notes"][0]
    assert "entry 2 " in audit["notes"][1]
    shown = [(claim["id"], claim["verdict"], claim["replications"]) for claim in fewread.rows("ledger", "show")]
    assert shown == [("few", "PASS", "PASS"), ("fewer", "KILL", ""), ("own", "PASS", "")]


@pytest.mark.parametrize(("claim", "verdict"), [("few", "PASS"), ("fewer", "KILL")])
def test_a_claim_reproduces_and_its_ledger_takes_more(fewread, claim, verdict):
    [again] = fewread.rows("ledger", "reproduce", claim)
    assert (again["recorded"], again["now"]) == (verdict, verdict)
    done = fewread.json("run", f"criteria/{claim}.yaml")
    assert (done["verdict"], done["counted"], done["entry"]) == (verdict, False, 15)
    assert fewread.json("ledger", "verify")["status"] == "sound"


def test_reproduce_names_the_methods_that_changed_since_the_run(fewread, repository, tmp_path):
    assert fewread.rows("ledger", "reproduce", "few")[0]["changed_methods"] == ""
    shutil.rmtree(tmp_path / "ledger")
    shutil.copytree(repository / "tests" / "samples" / "first-bayes", tmp_path, dirs_exist_ok=True)
    assert "first-bayes ran before a change to bayes" in fewread("ledger", "reproduce").stderr
    again = fewread.json("run", "claim.yaml")
    assert "doubt=0.01" in (tmp_path / again["folder"] / "summary.csv").read_text()
    changed = [fewread.rows("ledger", "reproduce", entry)[0]["changed_methods"] for entry in (3, 5)]
    assert changed == ["bayes adaptive", ""]


def test_criteria_grade_a_stored_summary(fewread, tmp_path):
    [summary] = tmp_path.glob("runs/fewer-*/summary.csv")
    graded = fewread.json("grade", "criteria/fewer.yaml", "--metrics", summary)
    assert (graded["verdict"], graded["clauses"][0]["value"]) == ("KILL", float(stored_rows(summary)[0]["f1"]))


def test_criteria_grade_stored_instances(fewread, tmp_path):
    recorded = json.loads((tmp_path / LEDGER).read_text().splitlines()[3])["payload"]
    graded = fewread.json("grade", "criteria/few.yaml", "--metrics", f"runs/{recorded['folder']}/results.h5")
    assert [clause["status"] for clause in graded["clauses"]] == ["PASS", "PASS", "CLEAR", "REPORTED"]
    bound, share, fired, calibration = (clause["value"] for clause in graded["clauses"])
    assert bound == pytest.approx(recorded["grade"]["clauses"][0]["value"])
    assert (share, fired, calibration) == (16 / 64, 0, 8)


def test_the_ledger_makes_a_report(fewread, tmp_path):
    [made] = fewread.json("report", "--out", "page")
    assert (made["status"], made["claims"]) == ("sound", 3)
    assert "Two reads are enough for eight stuck cells." in (tmp_path / "page" / "index.html").read_text()


@pytest.mark.parametrize(
    ("verb", "shown"),
    [("table", "(0.98)"), ("budget", "0.984"), ("drift", "0.140"), ("loop", "68.5"), ("locate", "1.727")],
)
def test_an_out_folder_makes_a_report(fewread, tmp_path, verb, shown):
    [made] = fewread.json("report", f"out/{verb}", "--ledger", "none.jsonl", "--out", "page")
    assert (made["status"], made["other_runs"]) == ("unregistered", 1)
    page = (tmp_path / "page" / "index.html").read_text()
    assert f">{shown}<" in page
    assert f"fewread {verb} " in page


def test_a_journal_of_another_build_is_passed_over(fewread, tmp_path):
    """tests/studies/journal.test.cpp reads its units."""
    write_ledger(tmp_path, ledger_lines(tmp_path)[:2])
    [journal] = tmp_path.glob("journal/*.journal")
    done = fewread("run", "criteria/few.yaml", "--runs", "journal", "--format", "json")
    assert (done.returncode, done.stderr, json.loads(done.stdout)["verdict"]) == (0, "", "PASS")
    assert journal.exists()


def test_a_config_file_gives_the_stored_table(fewread, tmp_path):
    stored, fresh = stored_rows(tmp_path / "out/table/summary.csv"), fewread.rows("table", "--config", "config.yaml")
    assert [row["reads"] for row in fresh] == ["16", "16", "64", "64"]
    for old, new in zip(stored, fresh, strict=True):
        assert set(old) <= set(new)
        assert (new["method"], new["faults"]) == (old["method"], old["faults"])
        assert float(new["f1"]) == pytest.approx(float(old["f1"]), abs=0.05)


def test_a_device_file_sets_the_drift(fewread):
    words = ("drift", "--methods", "none", "--scenarios", "iid", "--ages", "1y", "--device", "device.yaml")
    [row] = fewread.json(*words, "--programming-error=false", "--clamp=false")
    assert row["weight_error"] == pytest.approx(1 - (365 * 24 * 60 + 1) ** -0.05, rel=1e-3)


def test_saved_reads_decode_again_and_serve_the_next_check(fewread):
    assert cells(fewread.json(*check("out/locate"))) == STUCK
    assert cells(fewread.json(*check("next-check"), "--previous", "out/locate")) == [(5, 6)]


@pytest.mark.parametrize("known", ["fault-map.csv", "out/locate/faults.csv"])
def test_a_fault_map_is_not_found_again(fewread, known):
    assert cells(fewread.json(*check("next-check"), "--known", known)) == [(5, 6)]


@pytest.mark.parametrize("fault_map", ["fault-map.csv", "fault-map.json", "out/locate/fault-map.json"])
def test_a_fault_map_enters_a_certificate(fewread, fault_map):
    assert fewread.json("certify", "--fault-map", fault_map)["measured"]["stuck_cells"]["value"] == len(STUCK)


def test_screen_streams_make_a_summary(fewread):
    rows = fewread.json("screen", "summary", *SCREENS)
    assert [(row["probe"], row["verdict"], row["findings"], row["publishable"]) for row in rows] == [
        ("compute", "no-silent-errors", 0, False),
        ("memory", "injection-self-test-pass", 6, True),
        ("tile", "injection-self-test-pass", 2, True),
        ("tile", "stuck-cells", 3, True),
    ]


def test_a_wear_export_is_fitted(fewread):
    fit = fewread.json("wear", "out/loop/wear-oracle.csv", "--threshold", 21)
    assert (fit["units"], fit["increments"]) == (24, 144)
    assert fit["quantiles"]["0.5"] == pytest.approx(21 / 5.25, rel=0.1)  # 31.5 spares a tile in 6 years


def test_a_certificate_replays_and_is_found_in_the_ledger(fewread, tmp_path):
    stored = (tmp_path / "certificate" / "certificate.json").read_text()
    assert fewread.ok(*REPLAY).startswith("identical")
    [filed] = fewread.json("certify", "--find", json.loads(stored)["part"], "--out", "found")
    assert (filed["entry"], filed["verdict"]) == (13, "findings")
    assert (tmp_path / "found" / "certificate-13.json").read_text() == stored


def test_a_record_and_its_profile_make_a_certificate(fewread):
    measured = fewread.json("certify", "certificate/record.yaml")["measured"]
    names = ("stuck_cells", "spares_left", "screen_tile", "service_years")
    assert [measured[name]["value"] for name in names] == [3, 28, "fail", 2.5]


YAML = ("format: 1", "format: 2\nnew_key: 1")
RUN = ('"format": "1"', '"format": "2"')
JSON = ('"format": 1', '"format": 2')


@pytest.mark.parametrize(
    ("file", "edit", "words"),
    [
        ("criteria/few.yaml", YAML, ("register", "criteria/few.yaml")),
        ("device.yaml", YAML, ("table", "--cell", "pcm", "--device", "device.yaml")),
        ("certificate/record.yaml", YAML, ("certify", "certificate/record.yaml")),
        ("certificate/profile.yaml", YAML, ("certify", "certificate/record.yaml")),
        ("certificate/certificate.json", JSON, REPLAY),
        ("fault-map.json", JSON, ("certify", "--fault-map", "fault-map.json")),
        ("out/table/run.json", RUN, ("report", "out/table", "--out", "page")),
        ("out/locate/run.json", RUN, (*check("next-check"), "--previous", "out/locate")),
        (SCREENS[0], ('"major":2', '"major":3'), ("screen", "summary", SCREENS[0])),
    ],
)
def test_a_later_format_is_refused(fewread, tmp_path, file, edit, words):
    text = (tmp_path / file).read_text()
    assert edit[0] in text
    (tmp_path / file).write_text(text.replace(*edit, 1))
    fewread.refuses(*words, saying=[file, "format", "release"])


def test_later_tables_are_refused(fewread, tmp_path):
    with h5py.File(tmp_path / "out/table/results.h5", "r+") as tables:
        assert tables.attrs["format"] == "1"
        tables.attrs["format"] = "2"
    for words in [
        ("grade", "criteria/few.yaml", "--metrics", "out/table/results.h5"),
        ("report", "out/table", "--out", "page"),
    ]:
        fewread.refuses(*words, saying="results.h5: its format is unknown")


def test_a_later_ledger_is_neither_trusted_nor_written(fewread, tmp_path):
    *earlier, last = ledger_lines(tmp_path)
    write_ledger(tmp_path, [*earlier, last.replace(b'{"format":1', b'{"format":3', 1)])
    for action in ("verify", "show"):
        done = fewread("ledger", action)
        assert done.returncode == 1
        assert "entry 13 has an unknown format. Use a newer fewread." in done.stdout + done.stderr
    for words in [
        ("register", "criteria/few.yaml"),
        ("run", "criteria/few.yaml"),
        ("certify", "certificate/record.yaml", "--append"),
        ("certify", "--find", "any"),
    ]:
        fewread.refuses(*words, saying="Use a newer fewread")
