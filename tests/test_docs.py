import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def figures(root, *flags):
    script = ROOT / "scripts" / "ledger_figures.py"
    return subprocess.run([sys.executable, script, "--root", root, *flags], capture_output=True, text=True, check=False)


def test_no_ledger_figure_in_the_docs_is_stale():
    done = figures(ROOT, "--check")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_a_stale_figure_is_named_and_rewritten(tmp_path):
    for folder in ("ledger", "runs"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    fresh = (ROOT / "README.md").read_text("utf-8")
    (tmp_path / "README.md").write_text(fresh.replace("ledger:bayes-reads -->", "ledger:bayes-reads -->9"), "utf-8")
    done = figures(tmp_path, "--check")
    assert done.returncode == 1
    assert done.stdout.startswith("README.md: bayes-reads is stale")
    assert figures(tmp_path).returncode == 0
    assert (tmp_path / "README.md").read_text("utf-8") == fresh


def test_the_results_name_every_claim_that_is_not_superseded():
    entries = map(json.loads, (ROOT / "ledger" / "ledger.jsonl").read_text("utf-8").splitlines())
    graded = {entry["payload"]["id"] for entry in entries if entry["kind"] == "result"}
    criteria = "".join(path.read_text("utf-8") for path in (ROOT / "criteria").iterdir())
    superseded = set(re.findall(r"^supersedes: (\S+)", criteria, re.MULTILINE))
    named = set(re.findall(r"`([\w-]+)`", (ROOT / "docs" / "results.md").read_text("utf-8")))
    assert graded - superseded <= named


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], name
