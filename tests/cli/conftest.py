"""Fixtures for tests that run the command. FEWREAD_BINARY names another build than build/fewread."""

import csv
import io
import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


class Command:
    """Runs the binary in a test's own empty folder, so that relative paths never touch the repository."""

    def __init__(self, binary, folder):
        self.binary = binary
        self.folder = folder

    def __call__(self, *words, **options):
        """The completed process, whatever its status. Keywords go to subprocess.run."""
        defaults = {"cwd": self.folder, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        defaults |= {"timeout": 600} | ({} if "input" in options else {"stdin": subprocess.DEVNULL})
        return subprocess.run([self.binary, *map(str, words)], check=False, **(defaults | options))

    def ok(self, *words, **options):
        """The stdout of a run that must succeed."""
        done = self(*words, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def rows(self, *words, **options):
        """The rows that --format csv prints, as dictionaries of text."""
        return list(csv.DictReader(io.StringIO(self.ok(*words, "--format", "csv", **options))))

    def json(self, *words, **options):
        return json.loads(self.ok(*words, "--format", "json", **options))

    def answer(self, *words, **options):
        """The JSON of a check, whose exit status must be 1 exactly where it is not decided."""
        done = self(*words, "--format", "json", **options)
        assert done.stdout, done.stderr
        result = json.loads(done.stdout)
        assert done.returncode == (result["status"] not in {"clean", "located"})
        return result

    def refuses(self, *words, saying=(), **options):
        """Asserts exit 2, one message that holds `saying` (a text or several), and nothing printed or written."""
        before = self._files()
        done = self(*words, **options)
        assert done.returncode == 2, f"exit {done.returncode}: {done.stderr}"
        assert done.stdout == ""
        assert done.stderr.startswith("fewread: ")
        assert done.stderr.count("\n") == 1, done.stderr
        for part in [saying] if isinstance(saying, str) else saying:
            assert part in done.stderr
        assert self._files() == before
        return done.stderr

    def _files(self):
        return {path: path.is_file() and path.stat().st_mtime_ns for path in self.folder.rglob("*")}


@pytest.fixture(scope="session")
def repository():
    return ROOT


@pytest.fixture(scope="session")
def binary():
    path = Path(os.environ.get("FEWREAD_BINARY", ROOT / "build" / "fewread")).resolve()
    assert path.is_file(), f"{path} is not built. Run scripts/test.sh."
    return path


@pytest.fixture
def fewread(binary, tmp_path):
    return Command(binary, tmp_path)


@pytest.fixture
def stand_in(binary, tmp_path, monkeypatch):
    """The command whose CUDA libraries are the stand-ins of tests/stand_in."""
    folder = binary.parent / "stand-in"
    if not (folder / "fewread").is_file():
        pytest.skip("the stand-ins need the headers of the CUDA toolkit and of cuDNN")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(folder), prepend=":")
    return Command(folder / "fewread", tmp_path)


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data beside the repository."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the reference data is not beside the repository")
    return folder
