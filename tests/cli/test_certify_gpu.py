"""The measured track of a GPU: reports and kernel logs."""

import gzip
import hashlib

import pytest
from certificates import SAMPLES, UUIDS, certify, report, values

NONE = (None, None)
# GPUs, architecture, VBIOS, volatile and aggregate ECC, pages, rows, and banks with every spare.
REAL = {
    "a100": (1, "Ampere", "92.00.45.00.03", (0, 0), (0, 0), NONE, (0, 0), 640),
    "a100-mig": (1, "Ampere", "92.00.36.00.02", (0, 0), (0, 0), NONE, NONE, None),
    "a10g": (1, "Ampere", "94.02.75.00.01", (0, 0), (0, 0), NONE, (0, 0), 192),
    "gb200x4": (4, "Blackwell", "97.00.B9.00.69", (0, 0), (0, 0), NONE, (0, 0), 3968),
    "h100x8": (8, "Hopper", "96.00.99.00.01", (0, 0), (0, 0), NONE, (0, 0), 2560),
    "l40s": (1, "Ada Lovelace", "95.02.66.00.15", (0, 0), (0, 0), NONE, (0, 0), 192),
    "p400": (1, None, "86.07.3B.00.4A", NONE, NONE, NONE, NONE, None),
    "rtx3060": (1, "Ampere", "94.04.71.00.69", NONE, NONE, NONE, NONE, None),
    "t4": (1, "Turing", "90.04.96.00.02", (0, 0), (1, 0), (0, 0), NONE, None),
}
XIDS = ("xid_events", "xid_memory_events", "xid_hardware_events")


@pytest.mark.parametrize("name", REAL)
def test_real_reports_give_the_listed_values(fewread, shared, name):
    count, architecture, vbios, volatile, aggregate, pages, rows, banks = REAL[name]
    folder = shared / "data" / "gpu-reports"
    assert {path.stem for path in folder.glob("*.xml")} == set(REAL)
    whole = certify(fewread, "--gpu-report", folder / f"{name}.xml")
    parts = whole.get("parts", [whole])
    assert len({part["part"] for part in parts}) == count
    for part in [*parts, whole]:
        assert values(part, "architecture", "vbios_version") == [architecture, vbios]
        assert values(part, "ecc_correctable_volatile", "ecc_uncorrectable_volatile") == list(volatile)
        assert values(part, "ecc_correctable", "ecc_uncorrectable") == list(aggregate)
        assert values(part, "retired_pages_single_bit", "retired_pages_double_bit", "retired_pages") == [
            *pages,
            pages[0],
        ]
        assert values(part, "remapped_rows_correctable", "remapped_rows_uncorrectable", "remapped_rows") == [
            *rows,
            rows[0],
        ]
        assert all(flag is (None if rows == NONE else False) for flag in values(part, "remap_failure", "remap_pending"))
        assert values(part, "retirement_pending")[0] is (None if pages == NONE else False)
        assert values(part, *(f"banks_spares_{n}" for n in ("high", "partial", "low", "none"))) == [banks and 0] * 4
        assert part["findings"] == []
    assert [values(part, "banks_spares_max") for part in parts] == [[banks]] * count
    assert whole["verdict"] == "no-findings" or aggregate == NONE


def test_each_fact_names_its_source_and_hash(fewread, tmp_path):
    found = certify(fewread, "--gpu-report", report(tmp_path))
    digest = hashlib.sha256((tmp_path / "gpu.xml").read_bytes()).hexdigest()
    kinds = {
        (fact["value"] is None, fact["source"], fact["sha256"], fact["basis"]) for fact in found["measured"].values()
    }
    assert kinds == {(False, "gpu.xml", digest, "read"), (True, "not assessed", None, "not assessed")}
    assert "attestation is not verified" in found["scope"]
    assert found["gates"]["authenticity"]["status"] == "not assessed"


def test_totals_add_every_term(fewread, tmp_path):
    pages = (
        "<multiple_single_bit_retirement><retired_count>3</retired_count></multiple_single_bit_retirement>"
        "<double_bit_retirement><retired_count>4</retired_count></double_bit_retirement>"
    )
    terms = {"sram_uncorrectable_parity": 1, "sram_uncorrectable_secded": 2, "dram_uncorrectable": 4}
    name = report(tmp_path, **terms, remapped_row_corr=5, remapped_row_unc=6, retired_pages=pages)
    found = certify(fewread, "--gpu-report", name)
    assert values(found, "ecc_uncorrectable", "ecc_uncorrectable_volatile", "remapped_rows", "retired_pages") == [
        7,
        0,
        11,
        7,
    ]
    assert found["verdict"] == "findings"


@pytest.mark.parametrize(
    "layout",
    [
        "<single_bit><l2_cache>N/A</l2_cache><total>9</total></single_bit><double_bit><total>3</total></double_bit>",
        (
            "<sram_correctable>4</sram_correctable><sram_uncorrectable>1</sram_uncorrectable>"
            "<dram_correctable>5</dram_correctable><dram_uncorrectable>2</dram_uncorrectable>"
        ),
    ],
)
def test_older_layouts_are_read(fewread, tmp_path, layout):
    found = certify(fewread, "--gpu-report", report(tmp_path, aggregate=layout))
    assert values(found, "ecc_correctable", "ecc_uncorrectable") == [9, 3]


@pytest.mark.parametrize("missing", ["N/A", "", "Unknown Error", "[GPU requires reset]"])
@pytest.mark.parametrize(
    ("tag", "facts"),
    [
        ("ecc_errors", ["ecc_uncorrectable", "ecc_correctable_volatile"]),
        ("sram_uncorrectable_secded", ["ecc_uncorrectable"]),
        ("remapped_rows", ["remapped_rows", "remap_failure", "banks_spares_none"]),
        ("remapped_row_corr", ["remapped_rows"]),
    ],
)
def test_what_is_unavailable_is_never_zero(fewread, tmp_path, tag, facts, missing):
    found = certify(fewread, "--gpu-report", report(tmp_path, both=True, **{tag: missing}))
    assert values(found, *facts) == values(found["parts"][1], *facts) == [None] * len(facts)


def test_a_missing_term_does_not_hide_the_others(fewread, tmp_path):
    name = report(tmp_path, sram_uncorrectable_parity="N/A", dram_uncorrectable=5)
    found = certify(fewread, "--gpu-report", name, "--declare", "ecc_uncorrectable=0")
    fact = found["measured"]["ecc_uncorrectable"]
    assert (fact["value"], fact["at_least"], fact["outside_limit"], fact["declared_value"]) == (None, 5, True, 0)
    assert len(found["findings"]) == 2


@pytest.mark.parametrize(("rows", "flag", "status"), [(9, "Yes", 1), (511, "No", 0)])
def test_the_flag_decides_and_512_is_no_pool(fewread, tmp_path, rows, flag, status):
    name = report(tmp_path, remapped_row_unc=rows, remapped_row_failure=flag)
    found = certify(fewread, "--gpu-report", name, status=status)
    assert found["gates"]["remap_failure"]["status"] == ("failed" if status else "passed")
    assert values(found, "spares", "spares_left") == [None, None]


def test_one_failing_gpu_among_several_is_not_hidden(fewread, tmp_path):
    name = report(tmp_path, both=True, remapped_row_failure="Yes", dram_uncorrectable=3)
    found = certify(fewread, "--gpu-report", name, status=1)
    assert values(found, "remap_failure", "ecc_uncorrectable", "identity") == [True, 5, None]
    assert [part["verdict"] for part in found["parts"]] == ["findings", "disqualified"]
    assert found["gates"]["remap_failure"]["detail"].startswith("GPU 1: ")
    assert found["modeled"]["of_index"] == 1
    for form in ("text", "csv", "markdown"):
        assert "disqualified" in fewread("certify", "--gpu-report", name, "--format", form).stdout


@pytest.mark.parametrize("which", ["1", UUIDS[1].lower(), "0000000000002", "00000000:5E:00.0"])
def test_a_gpu_can_be_chosen(fewread, which):
    found = certify(fewread, "--gpu-report", SAMPLES / "synthetic-gpus.xml", "--gpu", which)
    assert (found["part"], found["index"], *values(found, "remapped_rows")) == (UUIDS[1], 1, 2)
    assert "1 of the report's 2 GPUs" in found["notes"][0]


def test_a_shared_serial_means_both_and_zeros_mean_none(fewread, tmp_path):
    name = report(tmp_path, both=True, serial="0000000000002")
    assert len(certify(fewread, "--gpu-report", name, "--gpu", "0000000000002")["parts"]) == 2
    found = certify(fewread, "--gpu-report", report(tmp_path, serial="0000"), "--part", "0000", status=1)
    assert (values(found, "serial"), found["gates"]["identity"]["status"]) == ([None], "failed")


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: data.decode().replace("\n", "\r\n").encode("utf-16")])
def test_a_report_may_be_packed_or_saved_by_powershell(fewread, tmp_path, pack):
    path = tmp_path / report(tmp_path, dram_uncorrectable=6)
    path.write_bytes(pack(path.read_bytes()))
    assert values(certify(fewread, "--gpu-report", path), "ecc_uncorrectable") == [6]


@pytest.mark.parametrize(
    ("change", "saying"),
    [
        (lambda text: text[:900], "not whole XML"),
        (lambda text: "", "gpu.xml:1: this is not whole XML"),
        (lambda text: "<html/>", "no <nvidia_smi_log>"),
        (lambda text: "<nvidia_smi_log/>", "holds no <gpu>"),
        (lambda text: text + text, "a second report begins"),
        (lambda text: text.replace("_unc>0<", "_unc>-1<"), "gpu.xml:34: <remapped_row_unc> is '-1'"),
        (lambda text: text.replace("_failure>No<", "_failure>Maybe<"), "not yes or no"),
        (lambda text: text.replace("<pci>", "<a>" * 100000 + "</a>" * 100000 + "<pci>"), "nested over 64"),
        (lambda text: text.replace("<gpu ", "<gpu/>" * 300 + "<gpu "), "over 256 GPUs"),
        (lambda text: text + " " * 2**25, "32 MiB"),
        (lambda text: text.replace("<nvidia_smi_log>", '<!DOCTYPE a [<!ENTITY b "c">]><nvidia_smi_log>'), "entities"),
    ],
)
def test_bad_reports_are_refused(fewread, tmp_path, change, saying):
    path = tmp_path / report(tmp_path)
    path.write_text(change(path.read_text()))
    fewread.refuses("certify", "--gpu-report", "gpu.xml", "--out", "out", "--append", saying=saying)


def test_a_dtd_is_not_opened(fewread, tmp_path):
    (tmp_path / "own.dtd").write_text('<!ENTITY name "expanded">')
    path = tmp_path / report(tmp_path, product_name="&name;")
    path.write_text(path.read_text().replace("<nvidia_smi_log>", '<!DOCTYPE a SYSTEM "own.dtd"><nvidia_smi_log>'))
    assert values(certify(fewread, "--gpu-report", path), "product") == ["&name;"]


def logged(fewread, tmp_path, log):
    (tmp_path / "log").write_bytes(log.encode("latin-1"))
    return certify(fewread, "--gpu-report", SAMPLES / "synthetic-gpus.xml", "--kernel-log", "log")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "start",
    [
        "[  12.345678] ",
        "[Fri Jan  2 03:04:05 2026] ",
        "Jan  2 03:04:05 node kernel: [ 1.5] ",
        "2026-01-02T03:04:05+0000 node kernel: ",
        "",
    ],
)
def test_xid_events_go_to_their_gpu(fewread, tmp_path, start, end):
    lines = [
        "NVRM: Xid (PCI:0000:3b:00): 79, pid=48, GPU has fallen off the bus.",
        "NVRM: Xid (PCI:0000:5e:00 GPU-I:05): 94, pid='<unknown>', name=\xff\x00",
        "NVRM: Xid (0000:5E:00): 13, Graphics Exception",
        "message repeated 3 times: [ NVRM: Xid (PCI:0000:5e:00.0): 48]",
        "last message repeated 2 times",
        "nvidia-nvswitch0: SXid (PCI:0000:3b:00.0): 48, Fatal",
        "last message repeated 7 times",
        "NVRM: Xid (PCI:0001:3b:00): 62, another domain",
    ]
    found = logged(fewread, tmp_path, "".join(start + line + end for line in lines))
    assert [values(part, *XIDS) for part in found["parts"]] == [[1, 0, 1], [7, 6, 0]]
    assert found["notes"] == ["The kernel log has 1 of Xid 62 for a GPU at 0001:3b:00, which is not in the report."]


def test_events_follow_a_card_that_moved(fewread, tmp_path):
    log = f"NVRM: GPU at PCI:0000:3b:00: {UUIDS[1]}\nNVRM: Xid (PCI:0000:3b:00): 48, text\n"
    assert [values(part, "xid_events") for part in logged(fewread, tmp_path, log)["parts"]] == [[None], [1]]


@pytest.mark.parametrize(
    ("log", "events"), [("[ 0.1] usb 1-1: new device\n", 0), ("", None), ("dmesg: read kernel buffer failed\n", None)]
)
def test_only_a_kernel_log_can_show_no_events(fewread, tmp_path, log, events):
    assert values(logged(fewread, tmp_path, log), *XIDS) == [events] * 3


def test_a_damaged_xid_line_is_refused(fewread, tmp_path):
    (tmp_path / "log").write_text("[ 0.1] start\n[ 0.2] NVRM: Xid (PCI:0000:3b")
    fewread.refuses("certify", "--gpu-report", report(tmp_path), "--kernel-log", "log", saying="log:2:")


@pytest.mark.parametrize(
    ("lines", "counts"),
    [
        *(([f"Xid (PCI:0000:3b:00): {xid}, pid=1"], [1, 0, 1]) for xid in (109, 143, 147, 150, 157, 158, 999)),
        (["Xid (PCI:0000:3b:00): 161, pid=1"], [1, 1, 0]),
        (["Xid (PCI:0000:3b:00): 31, pid=1"], [1, 0, 0]),
        (["GPU 0000:3b:00.0: GPU has fallen off the bus."], [1, 0, 1]),
        (["GPU at 0000:3b:00.0 has fallen off the bus."], [1, 0, 1]),
        (["The NVIDIA GPU 0000:3b:00.0", "(PCI ID: 10de:2330) in this system has", "fallen off the bus"], [1, 0, 1]),
        (["Xid (PCI:0000:3b:00): 79, x", "GPU 0000:3b:00.0: GPU has fallen off the bus."], [1, 0, 1]),
    ],
)
def test_only_a_programs_own_xid_leaves_a_clean_bill(fewread, tmp_path, lines, counts):
    (tmp_path / "log").write_text("".join(f"[ 1.0] NVRM: {line}\n" for line in lines))
    found = certify(fewread, "--gpu-report", report(tmp_path), "--kernel-log", "log")
    assert values(found, *XIDS) == counts
    assert found["verdict"] == ("findings" if sum(counts[1:]) else "no-findings")


@pytest.mark.parametrize(
    ("parent", "name", "sound", "failing"),
    [
        ("ecc_errors", "channel_repair_pending", "No", "Yes"),
        ("ecc_errors", "tpc_repair_pending", "N/A", "Yes"),
        ("gpu", "gpu_recovery_action", "None", "Drain and Reset"),
        ("gpu", "gpu_recovery_action", "None", "A word of next year"),
        ("gpu", "fan_speed", "N/A", "GPU requires reset"),
    ],
)
def test_a_repair_or_reset_that_is_due_is_a_finding(fewread, tmp_path, parent, name, sound, failing):
    path = tmp_path / report(tmp_path)
    plain = path.read_text()
    for text, verdict in {sound: "no-findings", failing: "findings"}.items():
        path.write_text(plain.replace(f"</{parent}>", f"<{name}>{text}</{name}></{parent}>"))
        found = certify(fewread, "--gpu-report", path)
        assert found["verdict"] == verdict
    assert name in found["findings"][0]
