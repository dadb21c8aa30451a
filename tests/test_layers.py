"""The rules of docs/architecture.md. Static linking would accept a cycle, so the build cannot check them."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
# A folder may use those on earlier lines, and none on its own line.
LAYERS = [
    {"core"},
    {"io", "gpu"},
    {"chip", "report"},
    {"sim", "decoders", "drift", "repair", "watch", "nn"},
    {"studies"},
    {"claims"},
    {"api"},
    {"health"},
    {"cli", "python"},
]
NARROWER = {
    "sim": {"core", "chip"},
    "decoders": {"core"},  # so a decoder can name neither the truth nor the chip as built
    "drift": {"core"},
    "watch": {"core"},
    "repair": {"core", "chip"},  # it is given the chip as believed, and cannot name the truth
    "cli": {"core", "api"},
    "python": {"core", "api"},
}
LIST_OF_VERBS = "api/catalogue.cpp"
OUTSIDE_THE_PRODUCT = {"tests", "bench", "examples"}
FOLDERS = sorted({path.parent.name for path in ROOT.glob("*/CMakeLists.txt")} - OUTSIDE_THE_PRODUCT)
# These declare the names that docs/topics/cpp.md promises in the namespace fewread.
PROMISED = (
    r"core/|api/library/|io/(matrix_file|table_text)\."
    r"|decoders/(answer|decoder|fault_map|learned_chip|method|noise|probes)\."
)
# These hand whole Settings on, to record, sweep or send them. A method's design is Settings too.
HANDLES_SETTINGS = r"core/options|io/yaml_document|decoders/|studies/harness/|claims/"
ABOVE_THE_EDGE = (
    r"api/|cli/|python/|health/(verbs|screen/tile/tile_probe|screen/verb|certificate/|wear/|tensor_cores/verb)"
)


def sources_in(folder):
    """Each file's text, by its path."""
    paths = [path for path in (ROOT / folder).rglob("*") if path.suffix in {".cpp", ".hpp", ".cu", ".cuh"}]
    assert paths
    return {str(path.relative_to(ROOT)): path.read_text("utf-8") for path in paths}


def may_use(path):
    folder = path.split("/")[0]
    depth = next(i for i, layer in enumerate(LAYERS) if folder in layer)
    below = NARROWER.get(folder, set().union(*LAYERS[:depth]))
    return {folder} | below | ({"health"} if path == LIST_OF_VERBS else set())


def test_every_folder_has_a_layer():
    assert set(FOLDERS) == set().union(*LAYERS)


@pytest.mark.parametrize("folder", FOLDERS)
def test_includes_point_one_way(folder):
    wrong = []
    for path, text in sources_in(folder).items():
        for bracket, name in re.findall(r'^\s*#\s*include\s*(["<])(.+?)[">]', text, re.MULTILINE):
            ours = bracket == '"' or (ROOT / name).is_file()
            if ours and (name.split("/")[0] not in may_use(path) or ".." in name):
                wrong.append(f"{path} includes {name}")
    assert wrong == []


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_has_a_namespace_of_its_own(folder):
    wrong = []
    for path, text in sources_in(folder).items():
        for inner in re.findall(r"^namespace fewread(?:::([a-z]+))?\b", text, re.MULTILINE):
            if inner != ("" if re.match(PROMISED, path) else folder):
                wrong.append(path)
    assert wrong == []


def test_the_watcher_is_given_no_weights():
    for path, text in sources_in("watch").items():
        assert not re.search(r"core/reference|Reference[&*]|Blueprint", text), path


def test_the_harness_knows_no_study():
    for path, text in sources_in("studies/harness").items():
        assert not re.search(r'#include "studies/(?!harness/)', text), path


def test_no_option_of_a_chip_is_looked_up_below_the_edge():
    declared = (ROOT / "api" / "chip_options.cpp").read_text("utf-8")
    names = set(re.findall(r'[({]\s*"([a-z][a-z-]+)",\s*(?:"[^"]* |"[A-Z]|OptionKind|"\w+put")', declared))
    assert {"tile", "adc-bits", "ir-drop", "noise", "device", "read-energy", "spares"} <= names
    lookup = re.compile(rf'settings\w*(?:\.|->)\w+\(\s*"({"|".join(names)})"')
    found = set()
    for folder in FOLDERS:
        for path, text in sources_in(folder).items():
            if re.match(ABOVE_THE_EDGE, path):
                continue
            found |= {(path, name) for name in lookup.findall(text)}
            if not re.match(HANDLES_SETTINGS + r"|health/screen/(\w+_probe|device|screen)\.", path):
                assert not re.search(r"\bSettings\b(?!::)", text), path
    assert found == set()


def test_a_verb_prints_nothing_and_python_starts_no_process():
    for folder in ("api", "health", "claims", "studies"):
        for path, text in sources_in(folder).items():
            assert not re.search(r"fmt::print\(\s*\"|std::cout|\bstdout\b", text), path
    for path in (ROOT / "python" / "fewread").rglob("*.py"):
        assert not re.search(r"subprocess|tempfile|os\.system|os\.popen", path.read_text("utf-8")), path
