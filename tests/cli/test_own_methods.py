import pytest

OWN = "bayes,bayes-forward,adaptive,adaptive-forward"


def test_clean_tiles_raise_few_false_alarms(fewread):
    for reads in (4, 12):
        flags = ("--faults", 0, "--noise", "1%,4%", "--reads", reads, "--instances", 300)
        for row in fewread.rows("table", "--methods", OWN, *flags):
            assert float(row["false_alarms"]) <= 0.05, row
            assert row["calibration_reads"] == "0"


@pytest.mark.parametrize("method", OWN.split(","))
def test_a_tenth_of_the_cells_stuck_is_not_sparse(fewread, method):
    done = fewread("locate", "--faults", 6554, "--method", method, "--reads", 16)
    assert done.returncode == 1
    assert done.stdout.startswith("not-sparse")
    assert "full-readout" in done.stdout
    assert fewread.json("locate", "--faults", 6554, "--method", method)["f1"] > 0.99


def test_forward_only_picks_the_forward_forms(fewread):
    flags = ("--faults", 4, "--noise", "2%", "--reads", 12, "--instances", 24)
    picked = fewread.rows("table", "--methods", "omp,bayes,adaptive", "--forward-only", *flags)
    assert picked == fewread.rows("table", "--methods", "omp-forward,bayes-forward,adaptive-forward", *flags)


def test_adaptive_stops_early_keeps_its_limit_and_is_timed_on_request(fewread):
    flags = ("table", "--methods", "adaptive", "--faults", 4, "--noise", "1%,4%", "--reads", 6, "--instances", 24)
    easy, hard = fewread.rows(*flags, "--timing")
    assert float(easy["reads"]) < 5
    assert hard["max_reads"] == "6"
    assert float(easy["decoder_seconds_per_read"]) > 0
    assert "decoder_seconds" not in fewread.rows(*flags)[0]


def test_noise_at_the_outputs_costs_adaptive_reads(fewread):
    flags = ("table", "--methods", "adaptive", "--faults", 16, "--design", "doubt=0.1", "--instances", 48)
    (in_cells,) = fewread.rows(*flags, "--noise", "2%")
    (at_outputs,) = fewread.rows(*flags, "--noise", 0, "--output-noise", 0.32)
    assert float(at_outputs["reads"]) > 1.3 * float(in_cells["reads"])
    assert float(at_outputs["f1"]) > 0.85


def test_suspects_that_are_not_reported_keep_their_probability(fewread):
    result = fewread.answer("locate", "--faults", 16, "--noise", "4%", "--reads", 8)
    doubtful = [cell["probability"] for cell in result["doubtful"]]
    assert 0.01 <= min(doubtful) <= max(doubtful) <= min(cell["probability"] for cell in result["cells"])
