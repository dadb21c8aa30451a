"""The criteria syntax, through `grade` and `new`. JSON is YAML, so the schema and the parser see the same files."""

import json

import jsonschema
import numpy as np
import pytest

TABLE = """method,noise,faults,reads,f1,meets_bar,accuracy,age_seconds
a,0.01,1,10,0.99,true,92.1,86400
a,0.01,4,20,0.95,true,91,86400
a,0.02,1,12,0.97,true,90,31536000
a,0.02,4,8,0.5,false,,31536000
b,0.01,1,40,0.98,true,90.1,86400
b,0.01,4,25,0.96,true,90,86400
b,0.02,1,48,0.6,false,89,31536000
b,0.02,4,64,0.4,false,88,31536000
"""
F1 = {"metric": "f1", "where": {"method": "a"}, "aggregate": "min", "compare": ">=", "threshold": 0.4}
PAIR = {"metric": "reads", "where": {"method": "a"}, "relative_to": {"method": "b"}, "match_on": ["noise", "faults"]}
HALF = PAIR | {"compare": "<=", "threshold": 0.5}
FAILS = F1 | {"threshold": 0.9}
ROWS = {"metric": "f1", "where": {"method": "a"}, "compare": ">=", "threshold": 0.9}
FEW = {"metric": "reads", "where": {"method": "a"}, "compare": "<=", "threshold": 12, "below_bar": "as-is"}
UNKNOWN = F1 | {"where": {"method": "c"}}
QUIET = {"where": {"method": "a", "noise": "1%"}}
DIFFERENCE = {"metric": "f1", "where": {"method": "a"}, "minus": {"method": "b"}, "match_on": ["faults"]}


def claim(*tests, role="pass"):
    clauses = [{"id": f"c{i}", "role": role} | test for i, test in enumerate(tests)]
    return {"format": 1, "id": "x", "claim": "A claim.", "clauses": clauses}


@pytest.fixture
def files(tmp_path):
    def write(document, table=TABLE):
        (tmp_path / "c.yaml").write_text(json.dumps(document, indent=1))
        (tmp_path / "m.csv").write_text(table)
        return "grade", "c.yaml", "--metrics", "m.csv"

    return write


@pytest.fixture(scope="module")
def schema(repository):
    return jsonschema.Draft7Validator(json.loads((repository / "docs" / "criteria.schema.json").read_text()))


@pytest.mark.parametrize(
    ("test", "holds", "value"),
    [
        (F1, True, 0.5),
        (F1 | {"aggregate": "median"}, True, 0.96),
        (F1 | {"aggregate": "count", "where": {"faults": {">=": 4}}}, True, 4),
        (F1 | {"aggregate": "sum", "where": {"method": "a", "age_seconds": "1y"}}, True, 1.47),
        (F1 | {"in_every": ["noise"], "threshold": "90%"}, False, 0.5),
        (F1 | {"in_any": ["noise"], "threshold": "9e-1"}, True, 0.95),
        (HALF | QUIET | {"aggregate": "max"}, False, 0.8),
        (HALF | QUIET | {"at_least": 1}, True, 1),
        (HALF | {"aggregate": "min", "below_bar": "as-is"}, True, 0.125),
        (HALF | {"aggregate": "mean", "below_bar": "skip"}, False, 0.525),
        (HALF | {"at_least": 1, "in_every": "noise", "below_bar": "infinite"}, True, 1),
        (HALF | {"where": {"method": "a", "noise": 0.02, "faults": 1}, "below_bar": "infinite"}, True, 0),
        ({"any_of": [UNKNOWN, F1]}, True, 1),
        ({"all_of": [UNKNOWN, FAILS]}, False, 0),
        ({"all_of": [F1, FAILS], "in_any": ["noise"]}, True, 2),
        (FAILS | {"in_groups": ["noise", "faults"], "at_least_groups": 3}, True, 3),
        (FAILS | {"in_groups": "noise", "at_least_groups": "51%"}, False, 1),
        (ROWS | {"at_least": "75%"}, True, 3),
        (ROWS | {"at_least": "76%"}, False, 3),
        ({"all_of": [FAILS, FEW], "in_groups": ["noise", "faults"], "at_least_groups": 3, "note": "Both."}, False, 2),
    ],
)
def test_values(fewread, files, schema, test, holds, value):
    schema.validate(claim(test))
    passed = fewread.json(*files(claim(test)))
    assert passed["clauses"][0]["value"] == pytest.approx(value)
    assert passed["verdict"] == ("PASS" if holds else "INCONCLUSIVE")
    assert passed["clauses"][0]["status"] == ("PASS" if holds else "NOT_MET")
    killed = fewread.json(*files(claim(test, role="kill")))
    assert killed["verdict"] == ("KILL" if holds else "INCONCLUSIVE")
    assert killed["clauses"][0]["status"] == ("KILL" if holds else "CLEAR")


@pytest.mark.parametrize(
    "test",
    [
        UNKNOWN,
        UNKNOWN | {"aggregate": "count", "compare": "<"},
        UNKNOWN | {"in_every": "noise"},
        F1 | {"where": {"faults": [1, 4, 16]}},
        F1 | {"where": {"noise": [0.01, 0.04]}, "in_any": "noise"},
        F1 | {"where": {"faults": {">": 4}}},
        F1 | {"where": {"accuracy": {">": 50}}},
        F1 | {"where": {"reads": {"<": 9}}},
        F1 | {"metric": "accuracy"},
        HALF,
        HALF | {"aggregate": "min"},
        HALF | {"at_least": 2},
        HALF | QUIET | {"at_least": 3},
        HALF | QUIET | {"aggregate": "min", "match_on": ["faults"]},
        HALF | QUIET | {"aggregate": "min", "relative_to": {"method": "b", "faults": 1}},
        HALF | {"aggregate": "min", "below_bar": "infinite"},
        HALF | {"aggregate": "min", "below_bar": "skip", "in_every": "noise", "threshold": 1},
        {"all_of": [UNKNOWN, F1]},
        {"any_of": [UNKNOWN, FAILS]},
    ],
)
@pytest.mark.parametrize("role", ["pass", "kill"])
def test_missing_data_neither_passes_nor_clears(fewread, files, test, role):
    result = fewread.json(*files(claim(test | {"role": role}, F1)))
    assert [clause["status"] for clause in result["clauses"]] == ["NO_DATA", "PASS"]
    assert result["verdict"] == "INCONCLUSIVE"


def test_no_listed_row_or_number_can_be_lost_quietly(fewread, files):
    document = claim(F1 | {"where": {"method": ["a", "b"], "noise": [0.01, 0.02], "faults": [1, 4]}})
    assert fewread(*files(document), "--require-pass").returncode == 0
    lines = TABLE.splitlines()
    tables = [lines[:1]]
    for i in range(1, len(lines)):
        fields = lines[i].split(",")
        tables.append(lines[:i] + lines[i + 1 :])
        for word in ["", "nan", "inf", "failed"]:
            tables.append([*lines[:i], ",".join([*fields[:4], word, *fields[5:]]), *lines[i + 1 :]])
    for table in tables:
        assert fewread(*files(document, "\n".join(table)), "--require-pass").returncode == 1, table


@pytest.mark.parametrize(
    ("test", "saying"),
    [
        (F1 | {"treshold": 1}, "Did you mean 'threshold'"),
        (F1 | {"aggregate": "maen"}, "Did you mean 'mean'"),
        (F1 | {"at_least": 1}, "exclude"),
        (F1 | {"in_every": "noise", "in_any": "faults"}, "exclude"),
        (F1 | {"threshold": "nan"}, "finite"),
        (F1 | {"where": {"method": []}}, "empty"),
        (F1 | {"match_on": ["noise"]}, "second row"),
        (F1 | {"cluster": "layer"}, "no effect"),
        (F1 | {"bound": "lower", "aggregate": "median"}, "no such interval"),
        (F1 | {"bound": "lower", "confidence": 95}, "less than 1"),
        (F1 | {"any_of": [F1]}, "nested"),
        (HALF | {"within": 1}, "both ends"),
        (HALF | {"at_least": 0}, "from 1"),
        (PAIR, "'compare' is missing"),
        ({"all_of": []}, "empty"),
        ({"all_of": [F1 | {"role": "kill"}]}, "whole clause"),
    ],
)
def test_parser_and_schema_refuse_alike(fewread, files, schema, test, saying):
    fewread.refuses(*files(claim(test)), saying=["c.yaml:", saying])
    assert not schema.is_valid(claim(test))


@pytest.mark.parametrize(
    ("test", "saying"),
    [
        (F1 | {"metric": "raeds"}, "Did you mean 'reads'"),
        (F1 | {"metric": "accuracy", "threshold": "90%"}, "percent already"),
        (F1 | {"where": {"noise": ["1%", 0.01]}}, "listed twice"),
        (F1 | {"bound": "upper"}, "wider interval"),
        (F1 | {"bound": "lower"}, "--instances"),
    ],
)
def test_refusals_beyond_the_schema(fewread, files, test, saying):
    fewread.refuses(*files(claim(test)), saying=["c.yaml:", saying])


def test_accuracy_stays_in_percent_and_rounding_decides_nothing(fewread, files):
    test = DIFFERENCE | {"metric": "accuracy", "compare": ">=", "threshold": 0.2}
    for table in ["a,1,90.3\nb,1,90.1\n", "a,1,90.3%\r\nb,1,90.1%\r\n"]:
        assert fewread.json(*files(claim(test), "method,faults,accuracy\n" + table))["verdict"] == "PASS"


def paired_trials(folder, values):
    """Writes values[faults, method, cluster, repeat] as instances, and returns their summary."""
    rows = [f"{'ab'[m]},{k},tile{c},{value}" for (k, m, c, _), value in np.ndenumerate(values)]
    (folder / "i.csv").write_text("\n".join(["method,faults,cluster,f1", *rows]))
    means = [f"{'ab'[m]},{k},{value}" for (k, m), value in np.ndenumerate(values.mean(axis=(2, 3)))]
    return "\n".join(["method,faults,f1", *means])


def test_bounds_equal_the_paired_t_interval(fewread, files, tmp_path):
    values = np.random.default_rng(1).normal(size=(3, 2, 12, 4))
    by_cluster = (values[:, 0] - values[:, 1]).mean(axis=2)

    def ends(x):
        return x.mean() + np.array([-1, 1]) * 2.200985160 * x.std(ddof=1) / np.sqrt(12)

    document = claim(
        DIFFERENCE | {"aggregate": "mean", "bound": "lower"},
        DIFFERENCE | {"aggregate": "sum", "bound": "upper"},
        DIFFERENCE | {"aggregate": "min", "bound": "lower"},
        DIFFERENCE | {"aggregate": "max", "within": 1},
        role="report",
    )
    table = paired_trials(tmp_path, values)
    result = fewread.json(*files(document, table), "--instances", "i.csv")
    each = np.array([ends(x) for x in by_cluster])
    expected = [ends(by_cluster.mean(axis=0))[0], ends(by_cluster.sum(axis=0))[1], each.min(), abs(each).max()]
    assert [clause["value"] for clause in result["clauses"]] == pytest.approx(expected)
    document["clauses"][0]["cluster"] = "clutser"
    fewread.refuses(*files(document, table), "--instances", "i.csv", saying="Did you mean 'cluster'")


def test_interval_covers_paired_nulls(fewread, files, tmp_path):
    random = np.random.default_rng(2)
    shared, own, trial = (random.normal(size=(2000, *shape)) for shape in [(1, 12, 1), (2, 12, 1), (2, 12, 3)])
    above = DIFFERENCE | {"at_least": 1, "bound": "lower", "compare": ">", "threshold": 0}
    document = claim(above, above | {"bound": "upper", "compare": "<"})
    result = fewread.json(*files(document, paired_trials(tmp_path, 3 * shared + own + trial)), "--instances", "i.csv")
    coverage = 1 - sum(clause["value"] for clause in result["clauses"]) / 2000
    assert 0.93 <= coverage <= 0.97


def test_claim_text_stays_text(fewread, files):
    words = files(claim(F1 | {"id": "=1+1"}) | {"claim": "<b>bold</b>"})
    assert "<b>" not in fewread.ok(*words, "--format", "markdown")
    assert fewread.rows(*words)[0]["id"] == "'=1+1"


def test_new_writes_a_file_that_parses_and_never_overwrites(fewread, files, tmp_path):
    fewread.ok("new", "my claim.yaml")
    assert 'id: "my-claim"' in (tmp_path / "my claim.yaml").read_text()
    fewread.refuses("new", "my claim.yaml", saying="already exists")
    rows = ["omp,0.01,4,10,1", "omp-forward,0.01,4,20,1"]
    files({}, "\n".join(["method,noise,faults,reads,f1", *rows]))
    trials = [f"{row},{cluster}" for row in rows for cluster in range(2)]
    (tmp_path / "i.csv").write_text("\n".join(["method,noise,faults,reads,f1,cluster", *trials]))
    assert fewread.json("grade", "my claim.yaml", "--metrics", "m.csv", "--instances", "i.csv")["verdict"] == "PASS"


@pytest.mark.parametrize(("run", "verdict"), [("second-direction-8dc42705", "KILL"), ("loop-year-2d2adcbe", "PASS")])
def test_a_stored_run_is_graded_from_its_hdf5_file_as_the_ledger_graded_it(fewread, repository, run, verdict):
    folder = repository / "runs" / run
    graded = fewread.json("grade", folder / "criteria.yaml", "--metrics", folder / "results.h5")
    assert graded["verdict"] == verdict


def test_an_interval_is_graded_from_the_output_folder_of_a_study(fewread):
    (row,) = fewread.rows("table", "--methods", "omp", "--faults", 4, "--noise", "1%", "--tile", 32, "--out", "t")
    clause = F1 | {"where": {"method": "omp"}, "bound": "lower"}
    (fewread.folder / "c.yaml").write_text(json.dumps(claim(clause)))
    (graded,) = fewread.json("grade", "c.yaml", "--metrics", "t/results.h5")["clauses"]
    assert graded["status"] == "PASS"
    assert float(row["f1"]) - 0.1 < graded["value"] < float(row["f1"])
    fewread.refuses("grade", "c.yaml", "--metrics", "t/summary.csv", saying="results.h5")


@pytest.mark.parametrize(("needed", "status"), [(2, "PASS"), (3, "NO_DATA"), (4, "NOT_MET"), (5, "NO_DATA")])
def test_groups_without_data_decide_nothing(fewread, files, needed, status):
    test = ROWS | {"metric": "accuracy", "threshold": 91, "in_groups": ["noise", "faults"], "at_least_groups": needed}
    (clause,) = fewread.json(*files(claim(test | {"note": "As in the paper."})))["clauses"]
    assert clause["status"] == status
    assert clause["detail"].endswith("Note: As in the paper.")


@pytest.mark.parametrize(
    "keys",
    [
        {"in_groups": "noise"},
        {"at_least_groups": 1},
        {"in_groups": "noise", "at_least_groups": "120%"},
        {"in_groups": "noise", "at_least_groups": 1, "in_any": "faults"},
    ],
)
def test_a_count_of_groups_must_be_whole(fewread, files, schema, keys):
    assert not schema.is_valid(claim(F1 | keys))
    fewread.refuses(*files(claim(F1 | keys)), saying="groups")
