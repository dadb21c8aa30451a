"""fewread report: what the page says, what it refuses, and how a browser takes it."""

import csv
import html
import json
import re
import shutil
import subprocess
import xml.etree.ElementTree as ET

import pytest
from conftest import Command

HOSTILE = '=1+1 <script>alert(1)</script> costs 5%_& "more" \\input{x}'
SMALL = ["--tile", "32", "--weights", "normal:0.3", "--threads", "1"]


def claim(name, threshold, role="pass", **more):
    study = {"kind": "table", "methods": ["omp"], "faults": [1, 2], "noise": [0.01], "instances": 24}
    study |= {"tile": 32, "weights": "normal:0.3", "reads": 12}
    test = {"id": "f1", "role": role, "metric": "f1", "aggregate": "min", "compare": ">=", "threshold": threshold}
    return json.dumps({"format": 1, "id": name, "claim": f"About {name}.", "study": study, "clauses": [test]} | more)


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", markup, flags=re.S)).split())


def section(page, anchor):
    return re.search(rf'<section id="{anchor}">.*?</section>', page, re.S)[0]


def commands(markup):
    return [html.unescape(line) for line in re.findall(r'<pre class="command"><code>(.*?)</code>', markup, re.S)]


def report(fewread, *words, status=0):
    done = fewread("report", *words, "--out", "page")
    assert done.returncode == status, done.stderr
    assert ("does not verify" in done.stderr) == (status == 1)
    return (fewread.folder / "page" / "index.html").read_text("utf-8")


@pytest.fixture(scope="module")
def made(binary, tmp_path_factory):
    """A ledger with a claim in every state, and an --out folder of every verb that needs no images."""
    fewread = Command(binary, tmp_path_factory.mktemp("made"))
    claims = {
        "holds": claim("holds", 0.5, claim=HOSTILE, replicates=HOSTILE),
        "dies": claim("dies", 0, role="kill"),
        "open": claim("open", 2),
        "waits": claim("waits", 0.5, supersedes="open"),
        "stops": claim("stops", 0.5),
    }
    for name, text in claims.items():
        (fewread.folder / f"{name}.yaml").write_text(text)
        fewread.ok("register", f"{name}.yaml")
    for name in ["holds", "dies", "open", "holds", "stops"]:
        fewread.ok("run", f"{name}.yaml", "--threads", "1")
    ledger = fewread.folder / "ledger" / "ledger.jsonl"
    lines = ledger.read_text().splitlines(keepends=True)[:-1]  # as if the last run had been killed
    ledger.write_text("".join(lines))
    ledger.with_suffix(".jsonl.head").write_text(f"{len(lines)} {json.loads(lines[-1])['hash']}\n")

    (fewread.folder / "it's $(my) <w>.csv").write_text("\n".join(",".join([f"{r % 5 - 2}"] * 16) for r in range(16)))
    own = ["--weights", "it's $(my) <w>.csv", "--tile", "16", "--reads", "12", "--charge-calibration"]
    fewread.ok(
        "table", *own, "--methods", "omp", "--faults", "1,2", "--instances", "8", "--seed", "7", "--out", "table"
    )
    fewread.ok("budget", *SMALL, "--methods", "omp", "--faults", "1,2", "--noise", "1%", "--out", "budget")
    fewread.ok("loop", "--tiles", "4", "--fault-rate", "1%", "--years", "0.5", *SMALL, "--out", "loop")
    fewread.ok("locate", *SMALL, "--faults", "6", "--method", "omp", "--reads", "4", "--out", "locate")
    return fewread.folder


@pytest.fixture
def work(fewread, made):
    shutil.copytree(made, fewread.folder, dirs_exist_ok=True)
    return fewread


@pytest.fixture(scope="module")
def own_report(binary, repository, tmp_path_factory):
    """The report of this project's ledger."""
    folder = tmp_path_factory.mktemp("own")
    Command(binary, repository).ok("report", "--out", folder, "--figures")
    return folder


def test_the_summary_gives_every_state_of_a_claim(work):
    page = report(work)
    top = text_of(page[: page.index("<section")])
    assert "VERIFIED The ledger's chain is whole up to entry 14." in top
    assert "1 PASS 1 KILL 0 INCONCLUSIVE 2 NO RESULT Superseded, and not counted above: 1 in all" in top
    for line in [
        "KILL dies About dies.",
        "NOT RUN waits",
        "UNFINISHED stops",
        "superseded by waits",
        "replications: PASS",
    ]:
        assert line in top
    assert "Superseded by waits NOT RUN" in text_of(section(page, "claim-open"))
    assert "Started and never finished entry 14" in text_of(section(page, "claim-stops"))
    assert "Replication 1 PASS" in text_of(section(page, "claim-holds"))


def test_a_clause_has_the_value_and_interval_of_the_stored_row(work):
    folder = next((work.folder / "runs").glob("open-*"))
    row = min(csv.DictReader((folder / "summary.csv").open()), key=lambda row: float(row["f1"]))
    shown = text_of(section(report(work, "open"), "claim-open"))
    found = re.search(r"NOT_MET f1 min of f1 at .* faults=(\d) (\S+) (?:(\S+) to (\S+) )?needs >= 2", shown)
    assert found[1] == row["faults"]
    assert float(found[2]) == pytest.approx(float(row["f1"]), abs=1e-4)
    assert float(found[3] or found[2]) == pytest.approx(float(row["f1_low"]), abs=1e-4)
    assert json.loads((folder / "run.json").read_text())["seed"] in shown


def test_chosen_claims_come_with_the_tally_of_all(work):
    shutil.copytree(next((work.folder / "runs").glob("dies-*")), work.folder / "renamed")
    page = report(work, "holds", "renamed/", "holds")
    assert re.findall(r'<section id="(.*?)"', page) == ["claim-holds", "claim-dies"]
    assert "2 of the ledger's 5 claims. The whole ledger has 1 PASS, 1 KILL, 0 INCONCLUSIVE, 2 without" in text_of(page)


def test_the_same_input_gives_the_same_bytes(work, made, binary, tmp_path):
    words = ["holds", "table", "budget", "loop", "locate"]
    Command(binary, made).ok("report", *words, "--out", tmp_path / "elsewhere", "--threads", "2", "--seed", "9")
    assert report(work, *words) == (tmp_path / "elsewhere" / "index.html").read_text("utf-8")
    assert [path.name for path in (tmp_path / "page").iterdir()] == ["index.html"]


@pytest.mark.parametrize("name", ["table", "budget", "loop", "locate", "dies"])
def test_the_pasted_command_gives_the_run_again(work, binary, name):
    line = next(line for line in commands(report(work, name)) if not line.startswith("fewread ledger"))
    subprocess.run(["/bin/sh", "-c", f"{line} --out again"], cwd=work.folder, env={"PATH": binary.parent}, check=True)
    first = next((work.folder / "runs").glob("dies-*")) if name == "dies" else work.folder / name
    assert (work.folder / "again" / "summary.csv").read_text() == (first / "summary.csv").read_text()


def test_ledger_commands_name_the_ledger(work):
    (work.folder / "ledger").rename(work.folder / "my ledger")
    page = report(work, "dies", "--ledger", "my ledger/ledger.jsonl")
    assert "fewread ledger reproduce 9 --ledger 'my ledger/ledger.jsonl'" in commands(page)


def test_a_located_tile_has_its_map(work):
    page = report(work, "locate", "--figures")
    stored = (work.folder / "locate" / "fault-map.svg").read_text()
    assert stored in page
    assert (work.folder / "page" / "figures" / "locate.fault-map.svg").read_text() == stored
    printed = work.ok("locate", *SMALL, "--faults", "6", "--method", "omp", "--reads", "4").splitlines()
    assert printed[0] in text_of(page)
    assert printed[-1] in text_of(page)


def test_every_changed_run_is_marked_and_loses_its_tables(work):
    next((work.folder / "runs").glob("dies-*/summary.csv")).write_text("changed")
    next((work.folder / "runs").glob("open-*/results.h5")).unlink()
    page = report(work, status=1)
    assert "<title>UNVERIFIED" in page
    assert "Do not rely on this report" in text_of(page[: page.index("<nav")])
    for name, cause in [("dies", "summary.csv was changed"), ("open", "results.h5 is missing")]:
        part = section(page, f"claim-{name}")
        assert cause in part
        assert "UNVERIFIED" in part
        assert "<svg" not in part
    assert "UNVERIFIED" not in section(page, "claim-holds")


def test_a_changed_copy_of_a_run_does_not_verify(work):
    shutil.copytree(next((work.folder / "runs").glob("dies-*")), work.folder / "copy")
    (work.folder / "copy" / "summary.csv").write_text("changed")
    assert "copy/summary.csv was changed" in report(work, "copy", status=1)


@pytest.mark.parametrize("names", [[], ["holds"], ["stops"]])
def test_a_changed_ledger_is_said_first(work, names):
    ledger = work.folder / "ledger" / "ledger.jsonl"
    ledger.write_text(ledger.read_text().replace("About dies", "About lies"))
    page = text_of(report(work, *names, status=1))
    assert "Do not rely on this report: its records do not verify entry 2" in page
    assert "About lies" not in page
    assert " VERIFIED" not in page


def test_a_run_of_a_claim_has_no_verdict_without_its_ledger(work):
    shutil.rmtree(work.folder / "ledger")
    page = text_of(report(work, next((work.folder / "runs").glob("dies-*")), status=1))
    assert "Name its ledger with --ledger" in page
    assert "KILL" not in page


def test_bad_input_is_refused(work):
    out = ["--out", "page"]
    work.refuses("report", saying="--out DIR")
    work.refuses("report", "holsd", *out, saying="Did you mean 'holds'?")
    work.refuses("report", "holds.yaml", *out, saying="is a file")
    work.refuses("report", "table", "runs", *out, saying="has no run.json")
    work.refuses("report", "--ledger", "none.jsonl", *out, saying="none.jsonl")
    work.refuses("report", "table", "--out", "holds.yaml", saying="holds.yaml")
    shutil.copy(work.folder / "loop" / "results.h5", work.folder / "table")
    work.refuses("report", "table", *out, saying="does not hold the tables of 'table'")
    (work.folder / "loop" / "results.h5").write_text("cut")
    work.refuses("report", "loop", *out, saying=["results.h5", "damaged"])
    for text in ["", "[]", '{"format": "1"}', "[" * 100_000]:
        (work.folder / "budget" / "run.json").write_text(text)
        work.refuses("report", "budget", *out, saying="budget/run.json")


def test_a_claim_stays_text_in_csv_and_latex(work):
    assert work.rows("ledger", "show")[0]["claim"] == "'" + HOSTILE
    escaped = r"=1+1 \textless{}script\textgreater{}alert(1)\textless{}/script\textgreater{} costs 5\%\_\& "
    summary = next((work.folder / "runs").glob("holds-*/summary.csv"))
    for words in [["ledger", "show"], ["grade", "holds.yaml", "--metrics", summary]]:
        latex = work.ok(*words, "--format", "latex")
        assert escaped in latex
        assert r"\textbackslash{}input\{x\}" in latex
        assert r"\input" not in latex


LATEX_COMMANDS = [
    ["table", *SMALL, "--methods", "omp", "--faults", "1,8", "--noise", "1%,2%", "--reads", "6", "--instances", "24"],
    ["loop", "--tiles", "4", "--fault-rate", "1%", "--years", "0.5", *SMALL],
    ["locate", *SMALL, "--faults", "6", "--method", "omp", "--reads", "4"],
    ["probes", "--tile", "8", "--forward", "2", "--out", "my_probes"],
    ["register", "holds.yaml", "--check"],
    ["ledger", "show"],
    ["run", "holds.yaml"],
]


@pytest.mark.parametrize("words", LATEX_COMMANDS, ids=lambda words: words[0])
def test_latex_is_whole_tabulars_and_comments(work, words):
    latex = work.ok(*words, "--format", "latex")
    tables = re.findall(r"\\begin\{tabular\}\{(\S+)\}\n\\toprule\n(.*?)\\bottomrule\n\\end\{tabular\}\n", latex, re.S)
    assert tables
    for columns, body in tables:
        for row in body.replace("\\midrule\n", "").splitlines():
            spans = sum(int(span) - 1 for span in re.findall(r"\\multicolumn\{(\d+)", row))
            assert len(re.split(r"(?<!\\)&", row)) + spans == len(re.findall("[lr]", columns)), row
            assert not re.search(r"(?<!\\)[%_#]", row)
    if shutil.which("pdflatex"):
        document = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{table.tex}\end{document}"
        (work.folder / "table.tex").write_text(latex)
        subprocess.run(["pdflatex", "-halt-on-error", "-jobname=all", document], cwd=work.folder, check=True)


def test_the_projects_ledger_is_whole_and_small(own_report, repository):
    page = (own_report / "index.html").read_text("utf-8")
    entries = [json.loads(line) for line in (repository / "ledger" / "ledger.jsonl").read_text("utf-8").splitlines()]
    ids = [entry["payload"]["id"] for entry in entries if entry["kind"] == "registration"]
    assert re.findall(r' id="(.*?)"', page) == [f"claim-{name}" for name in ids]
    assert len(page) < 50_000 * len(ids)
    for figure in (own_report / "figures").iterdir():
        assert ET.parse(figure).getroot().tag.endswith("svg")


def test_the_readmes_figure_is_current(own_report, repository):
    name = "figures/few-reads-bundled-v2.reads-against-faults.svg"
    advice = f"run: fewread report few-reads-bundled-v2 --out DIR --figures; cp DIR/{name} docs/reads.svg"
    assert (repository / "docs" / "reads.svg").read_text("utf-8") == (own_report / name).read_text("utf-8"), advice


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


def visit(browser, file):
    """Opens the page with everything unfolded, and checks that it is quiet, offline and no wider than any screen."""
    page = browser.new_page(viewport={"width": 320, "height": 640})
    events = []
    for kind in ["console", "pageerror", "dialog"]:
        page.on(kind, lambda event: events.append(event))
    page.on("request", lambda request: events.append(request.url))
    page.goto(file.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    for width, media in [(320, "screen"), (1280, "screen"), (688, "print")]:  # A4 within the margins
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 640})
        assert page.evaluate("document.documentElement.scrollWidth") <= width, media
    assert events == [file.as_uri()]
    assert page.evaluate("document.scripts.length") == 0
    assert page.evaluate("[...document.links].every(a => document.getElementById(a.getAttribute('href').slice(1)))")
    return page


def test_a_browser_takes_the_projects_ledger(browser, own_report):
    assert visit(browser, own_report / "index.html").locator(".panels > svg").count() > 27


def test_a_browser_shows_a_users_text_as_text(browser, work):
    (work.folder / "locate").rename(work.folder / "<img src=x>")
    report(work, "holds", "waits", "table", "budget", "loop", "<img src=x>")
    page = visit(browser, work.folder / "page" / "index.html")
    assert page.locator("#claim-holds .claim").text_content() == HOSTILE
    assert page.locator("#run-4 h2").text_content().startswith("<img src=x>")
    assert page.locator("img").count() == 0
