import copy
import json
import re
import subprocess
import sys

import numpy as np
import pytest
import torch
from PIL import Image
from torch import nn

import fewread
import fewread.torch
from fewread.torch._data import labelled_texts
from fewread.torch._layers import watching

torch.set_num_threads(1)
PCM = {"cell": "pcm", "encoding": "pair", "tile": 32}


class Conv1D(nn.Module):
    """As Hugging Face's, with inputs x outputs."""

    def __init__(self, outputs, inputs):
        super().__init__()
        self.weight, self.bias = nn.Parameter(torch.randn(inputs, outputs) / 6), nn.Parameter(torch.randn(outputs))

    def forward(self, x):
        return x @ self.weight + self.bias


class EveryKind(nn.Module):
    def __init__(self):
        super().__init__()
        self.head = nn.Linear(12, 40, bias=False)
        self.embedding = nn.Embedding(40, 12)
        self.head.weight = self.embedding.weight
        self.attention = nn.TransformerEncoderLayer(12, 2, 33, batch_first=True)
        self.line = nn.Conv1d(12, 6, 3, padding="same", padding_mode="circular", dilation=2)
        self.plane = nn.Conv2d(6, 8, 3, stride=2, padding=1, groups=2, bias=False)
        self.norm = nn.BatchNorm2d(8)
        self.up = nn.ConvTranspose2d(8, 3, 2, stride=2)
        self.space = nn.Conv3d(1, 2, 2)
        self.turned = Conv1D(12, 36)
        self.first, self.second = nn.Linear(12, 12), nn.Linear(12, 12)
        self.second.weight = self.first.weight

    def forward(self, tokens):
        x = self.line(self.attention(self.embedding(tokens)).mT).unflatten(2, (4, 4))
        x = self.space(self.up(self.norm(self.plane(x)).relu())[:, None])
        return self.head(self.second(self.first(self.turned(x.flatten(1))).tanh()))


@pytest.fixture
def kinds():
    torch.manual_seed(0)
    return EveryKind(), torch.randint(40, (8, 16))


@pytest.fixture(scope="module")
def network():
    """Its inputs lie near a few directions, and its score is each sample's distance from the digital output."""
    torch.manual_seed(1)
    model = nn.Sequential(nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 4))
    x, calibration = torch.randn(2, 200, 6) @ torch.randn(6, 64)
    exact = model(x).detach()
    return fewread.torch.Network(model, lambda m: (m(x) - exact).square().mean(1) / exact.var(), [calibration], False)


@pytest.mark.parametrize("analog", [None, ".*"])
@pytest.mark.parametrize("encoding", ["offset", "pair"])
def test_ideal_devices_give_pytorchs_outputs_for_every_kind_of_layer(kinds, analog, encoding):
    model, tokens = kinds
    before, seen = copy.deepcopy(model.state_dict()), []
    exact = copy.deepcopy(model).eval()(tokens).detach()
    own = fewread.torch.Network(model, lambda m: seen.append(m(tokens)) or seen[-1].square(), [tokens], analog=analog)
    table = fewread.loop(network=own, waves=0, methods="none", tile=16, encoding=encoding)
    assert len(seen) == 7
    for outputs in seen:
        torch.testing.assert_close(outputs, exact, atol=1e-4, rtol=1e-4)
    for name in ("score", "score_programmed", "score_digital"):
        assert table[name][0] == pytest.approx(exact.square().mean().item(), rel=1e-5)
    assert table.extras["network"] == own.layers(16)
    digital = {row["layer"]: row["digital"] for row in own.layers().rows if row["digital"]}
    assert digital == ({} if analog else {"head": "the last layer", "embedding": "an embedding"})
    assert "first = second" in own.layers()["layer"]
    assert model.training
    assert model.head.weight is model.embedding.weight
    torch.testing.assert_close(model.state_dict(), before, atol=0, rtol=0)


def test_the_chip_reaches_every_kind_of_layer(kinds):
    model, tokens = kinds
    own = fewread.torch.Network(model, calibration=[tokens])
    held = own.on_chip(**PCM, initial_density="2%", methods="bayes", repairs="partner+patch+rebalance")
    changed = {name for name, value in held.state_dict().items() if not value.equal(model.state_dict()[name])}
    assert changed == {name for name, value in model.state_dict().items() if value.ndim > 1} - {
        "head.weight",
        "embedding.weight",
    }
    assert held.first.weight is held.second.weight
    assert all(parameter.requires_grad for parameter in held.parameters())


def test_input_vectors_are_those_that_each_matrix_multiplies(kinds):
    model, tokens = kinds
    rows, outputs = {}, {}
    for name in ("line", "space", "turned", "attention.self_attn"):
        model.get_submodule(name).register_forward_hook(lambda _, __, y, name=name: outputs.update({name: y}))
    with watching(model.eval(), lambda name, x, _: rows.update({name: x})):
        model(tokens)
    outputs["attention.self_attn.out_proj"] = outputs.pop("attention.self_attn")[0]
    for name, output in outputs.items():
        layer = model.get_submodule(name)
        matrix = layer.weight if name == "turned" else layer.weight.flatten(1).T
        product = (rows[name] @ matrix + layer.bias).flatten()
        torch.testing.assert_close(product.sort().values, output.flatten().sort().values, atol=1e-4, rtol=1e-4)


def test_repairs_and_feedback_keep_the_score(network):
    repairs = ["none", "partner", "partner+rebalance"]
    table = fewread.loop(
        network=network,
        **PCM,
        initial_density="3%",
        waves=0,
        methods="bayes",
        repairs=repairs,
        programming=["plain", "feedback"],
    )
    score = {(row["repair"], row["programming"]): row for row in table.rows}
    plain = [score[repair, "plain"]["score"] for repair in repairs]
    assert plain[0] > 1.5 * plain[1] and plain[1] > 1.5 * plain[2]
    best = score["partner+rebalance", "feedback"]
    assert best["score"] < plain[2] / 2
    assert best["score_programmed"] < score["none", "plain"]["score_programmed"] / 2
    assert best["score_loss_low"] < best["score_loss"] < best["score_loss_high"]
    assert set(table.instances["chip"]) == {0, 1, 2}


def test_drift_takes_a_network(network):
    table = fewread.drift(network=network, tile=32, ages="1y")
    score = dict(zip(table["method"], table["score"], strict=True))
    assert list(score) == ["programmed", "none", "global-gain", "subspace"]
    assert score["subspace"] < score["none"] / 5
    assert table["score_digital"][0] == 0


def test_a_budget_opens_with_the_cheapest_policy_that_was_shown_to_serve(network):
    chip = {"network": network, "encoding": "pair", "tile": 32, "fault_rate": "1%"}
    sized = fewread.budget(**chip, margin=0.02)
    assert sized.text.startswith("Recommendation: check every")
    (policy,) = sized.extras["policies"].rows
    assert policy["worst_loss"] < policy["worst_loss_high"] <= 0.02
    assert not sized.extras["search"]["served"][0]  # doing nothing
    assert fewread.budget(**chip, margin=1000).text.startswith("Recommendation: the chip needs no checks.")
    assert fewread.budget(**chip | {"fault_rate": None}, margin=1e-9).text.startswith("No policy")
    assert set(fewread.budget(network=network, tile=32, faults=2, methods="bayes").extras["layers"]["layer"]) == {
        "0",
        "2",
    }


def test_reads_go_where_faults_do_harm():
    torch.manual_seed(2)

    class Branches(nn.Module):
        def __init__(self):
            super().__init__()
            self.loud, self.faint = nn.Linear(32, 32), nn.Linear(32, 32)

        def forward(self, x):
            return self.loud(x) + self.faint(x) / 100

    own = fewread.torch.Network(Branches(), calibration=[torch.randn(99, 32)], analog=".")
    layers = fewread.loop(network=own, waves=0, methods="bayes", reads=12, spending="harm").extras["layers"]
    assert list(layers["reads"]) == [18, 6]


def test_a_claim_freezes_the_weights(network, tmp_path):
    study = {"kind": "loop", "waves": ["1%"], "methods": ["none"], "tile": 32}
    clause = {"id": "s", "role": "pass", "metric": "score", "compare": ">", "threshold": 0}
    (tmp_path / "c.yaml").write_text(json.dumps({"id": "c", "claim": "Harmed.", "study": study, "clauses": [clause]}))
    fewread.register("c.yaml", network=network)
    other = fewread.torch.Network(copy.deepcopy(network.model), network.score, network.calibration, False)
    other.model[4].bias.data[0] += 1
    with pytest.raises(fewread.InputError, match="the model's weights has changed"):
        fewread.run("c.yaml", network=other)
    with pytest.raises(fewread.InputError, match="has changed"):
        fewread.run("c.yaml")
    assert fewread.run("c.yaml", network=network).verdict == "PASS"
    assert fewread.reproduce("c", network=network).outcome == "identical"


def test_an_interrupted_run_resumes_and_leaves_the_model_as_it_was(network):
    calls, weight = [], network.model[0].weight

    def score(model):
        calls.append(1)
        if len(calls) == 6:
            raise ZeroDivisionError
        return network.score(model)

    own = fewread.torch.Network(network.model, score, network.calibration, False)
    options = {"network": own, **PCM, "waves": "1%", "methods": "bayes"}
    with pytest.raises(ZeroDivisionError):
        fewread.loop(**options, out="life")
    assert network.model[0].weight is weight
    resumed = fewread.loop(**options, out="life")
    assert len(calls) == 8
    assert resumed == fewread.loop(**options)


def test_mistakes_are_named(network):
    with pytest.raises(fewread.InputError, match=r"fewread\.torch\.Network"):
        fewread.loop(network=network.model)
    with pytest.raises(fewread.InputError, match=r"analog='\.\*'"):
        fewread.torch.Network(nn.Linear(3, 3))
    with pytest.raises(fewread.InputError, match="without numbers"):
        fewread.loop(network=fewread.torch.Network(network.model, lambda model: None), waves=0)


@pytest.mark.parametrize(
    "text",
    [
        'a "good, film\t1\n# bad\t0\n',
        '\ufeffLabel\tsentence\r\nyes\t"a ""good, film"\r\n\r\nNo\t# bad\r\n',
        'id,text,label\n7,"a ""good, film",1.0\n8,# bad,0',
        'text;label\n"a ""good, film";1\n# bad;0\n',
    ],
)
def test_texts_are_read_as_people_save_them(tmp_path, text):
    (tmp_path / "t.csv").write_bytes(text.encode())
    assert labelled_texts(tmp_path / "t.csv", {0: "no", 1: "yes"}) == [('a "good, film', 1), ("# bad", 0)]


@pytest.fixture
def tiny_models(tmp_path):
    import tokenizers
    import transformers as hub

    words = tokenizers.Tokenizer(tokenizers.models.WordLevel({word: n for n, word in enumerate("?abcdefg")}, "?"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    random = np.random.default_rng(0)
    sentence = lambda length: " ".join(random.choice(list("abcdefg"), length))  # noqa: E731
    small = {"vocab_size": 8, "hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    hub.GPT2LMHeadModel(hub.GPT2Config(**small, n_positions=16, bos_token_id=0, eos_token_id=0)).save_pretrained(
        "language"
    )
    hub.BertForSequenceClassification(hub.BertConfig(**small, intermediate_size=16)).save_pretrained("text")
    hub.ViTForImageClassification(hub.ViTConfig(**small, intermediate_size=16, image_size=32)).save_pretrained("images")
    hub.ViTImageProcessor(size={"height": 32, "width": 32}).save_pretrained("images")
    for task in ("language", "text"):
        hub.PreTrainedTokenizerFast(tokenizer_object=words).save_pretrained(task)
    (tmp_path / "language.data").write_text(sentence(200))
    (tmp_path / "text.data").write_text("".join(f"{sentence(3 + n % 3)}\t{n % 2}\n" for n in range(20)))
    for n in range(10):
        (tmp_path / f"images.data/{n % 2}").mkdir(parents=True, exist_ok=True)
        Image.fromarray(random.integers(256, size=(40, 30), dtype=np.uint8)).save(f"images.data/{n % 2}/{n}.png")


def test_ready_tasks_run_from_a_folder_and_from_the_installed_command(tiny_models, python):
    for task, samples in {"language": 8, "text": 16, "images": 8}.items():
        table = fewread.loop(model=task, task=task, data=f"{task}.data", waves=0, methods="none", chips=1)
        assert table["score"][0] == pytest.approx(table["score_digital"][0], rel=1e-5)
        assert len(table.instances["sample_score"]) == samples
    language = fewread.torch.ready("language", "language", "language.data")
    assert np.exp(np.mean([loss.item() for loss in language.score(language.model)])) == pytest.approx(8, rel=0.1)
    with pytest.raises(fewread.InputError, match="was not made for --task text"):
        fewread.loop(model="language", task="text", data="text.data")
    words = ("-m", "fewread", "drift", "--model", "language", "--task", "language", "--data")
    assert "The perplexity" in python(*words, "language.data", "--ages", "1d")
    script = "import sys; sys.modules['torch'] = None; from fewread.__main__ import main; main()"
    done = subprocess.run([sys.executable, "-c", script, *words[2:], "."], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert "pip install 'fewread[tasks]'" in done.stderr


def test_the_page_takes_a_model_to_a_recommendation_in_under_20_lines(root, python):
    page = (root / "docs/topics/networks.md").read_text("utf-8")
    install, script = re.findall(r"```\w+\n(.*?)```", page, re.DOTALL)[:2]
    assert len((install + script).splitlines()) < 20
    assert python("-c", script).startswith("Recommendation:")
