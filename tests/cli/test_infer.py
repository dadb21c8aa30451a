import json
import os
import struct

import numpy as np
import pytest

LAYERS = ["conv1", "conv2", "res1.0", "res1.1", "conv3", "conv4", "res2.0", "res2.1"]
METADATA = {"mean": "0.5,0.4,0.45", "std": "0.25,0.2,0.3"}
SMALL = ("infer", "--data", "data", "--weights", "net.safetensors")
NO_GPU = os.environ | {"CUDA_VISIBLE_DEVICES": ""}


def random_checkpoint(classes=10):
    rng = np.random.default_rng(1)
    widths = [3, 4, 6, 5, 6, 7, 9, 11, 9]
    tensors = {"classifier.2.weight": rng.normal(0, 0.3, (classes, 9)), "classifier.2.bias": rng.normal(size=classes)}
    for name, inputs, outputs in zip(LAYERS, widths, widths[1:], strict=False):
        tensors[f"{name}.0.weight"] = rng.normal(0, 0.15, (outputs, inputs, 3, 3))
        for part in ("weight", "running_var"):
            tensors[f"{name}.1.{part}"] = rng.uniform(0.5, 1.5, outputs)
        for part in ("bias", "running_mean"):
            tensors[f"{name}.1.{part}"] = rng.normal(0, 0.2, outputs)
    return tensors


def save(path, tensors, metadata=METADATA):
    header, body = {"__metadata__": metadata}, b""
    for name, values in tensors.items():
        data = values.astype("<f4").tobytes()
        header[name] = {"dtype": "F32", "shape": values.shape, "data_offsets": [len(body), len(body) + len(data)]}
        body += data
    text = json.dumps(header).encode()
    path.write_bytes(struct.pack("<Q", len(text)) + text + body)


def unfolded_logits(tensors, pixels):
    """ResNet-9 with its batch norm as a step of its own."""

    def layer(name, x):
        padded = np.pad(x, ((0, 0), (0, 0), (1, 1), (1, 1)))
        windows = np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (2, 3))
        y = np.einsum("ncyxij,kcij->nyxk", windows, tensors[f"{name}.0.weight"]) + tensors.get(f"{name}.0.bias", 0)
        y = (y - tensors[f"{name}.1.running_mean"]) / np.sqrt(tensors[f"{name}.1.running_var"] + 1e-5)
        return np.maximum(y * tensors[f"{name}.1.weight"] + tensors[f"{name}.1.bias"], 0).transpose(0, 3, 1, 2)

    def pool(x):
        return x.reshape(*x.shape[:2], x.shape[2] // 2, 2, -1, 2).max((3, 5))

    mean, std = (np.array(METADATA[key].split(","), float)[:, None, None] for key in ("mean", "std"))
    x = pool(layer("conv2", layer("conv1", (pixels.reshape(-1, 3, 32, 32) / 255 - mean) / std)))
    x = pool(layer("conv4", pool(layer("conv3", x + layer("res1.1", layer("res1.0", x))))))
    x = x + layer("res2.1", layer("res2.0", x))
    return x.max((2, 3)) @ tensors["classifier.2.weight"].T + tensors["classifier.2.bias"]


def write_cifar(folder, labels, pixels, classes=10):
    folder.mkdir(parents=True, exist_ok=True)
    coarse = [np.zeros(len(labels))] if classes == 100 else []
    for name in ("test_batch.bin", "data_batch_1.bin") if classes == 10 else ("test.bin", "train.bin"):
        np.column_stack([*coarse, labels, pixels]).astype(np.uint8).tofile(folder / name)


@pytest.fixture
def pixels(tmp_path):
    """Writes a narrow network and 20 images into the test's folder."""
    values = np.random.default_rng(2).integers(0, 256, (20, 3072))
    save(tmp_path / "net.safetensors", random_checkpoint())
    write_cifar(tmp_path / "data", np.arange(20) % 10, values)
    return values


@pytest.mark.parametrize(("classes", "folder"), [(10, "cifar-10-batches-bin"), (100, "cifar-100-binary")])
def test_widths_and_classes_come_from_the_checkpoint(fewread, tmp_path, pixels, classes, folder):
    tensors = random_checkpoint(classes) | {"conv2.0.bias": np.linspace(-1, 1, 6)}
    save(tmp_path / "net.safetensors", tensors)
    expected = unfolded_logits(tensors, pixels)
    write_cifar(tmp_path / "all" / folder, (expected.argmax(1) + (np.arange(20) < 5)) % classes, pixels, classes)
    [row] = fewread.rows("infer", "--data", "all", "--weights", "net.safetensors", "--logits", "out/logits.npy")
    assert list(row)[:3] == ["images", "accuracy", "images_per_second"]
    assert (int(row["images"]), float(row["accuracy"]), row["mode"]) == (20, 75, "weight-space")
    np.testing.assert_allclose(np.load(tmp_path / "out/logits.npy"), expected, atol=1e-4)


@pytest.mark.parametrize("name", ["cifar10-seed1", "cifar10-seed2", "cifar100-seed1"])
def test_logits_are_pytorch_s(fewread, tmp_path, shared, name):
    image = pytest.importorskip("PIL.Image")
    data_set = name.split("-")[0]
    with image.open(shared / f"data/cifar/{data_set}-test.webp") as mosaic:
        planes = np.asarray(mosaic)[:64].reshape(2, 32, 100, 32, 3).transpose(0, 2, 4, 1, 3).reshape(200, 3072)
    write_cifar(tmp_path / "data", np.zeros(200), planes, int(data_set.removeprefix("cifar")))
    weights = [] if name == "cifar10-seed1" else ["--weights", shared / f"data/resnet9/{name}.safetensors"]
    fewread.ok("infer", "--data", "data", *weights, "--logits", "logits.npy")
    expected = np.load(shared / f"data/resnet9/logits-{name}.npy")
    np.testing.assert_allclose(np.load(tmp_path / "logits.npy"), expected, rtol=0, atol=1e-3)


def test_threads_and_the_image_count_change_no_logit(fewread, tmp_path, pixels):
    fewread.ok(*SMALL, "--threads", 1, "--logits", "all.npy")
    fewread.ok(*SMALL, "--threads", 3, "--images", 13, "--repeats", 2, "--logits", "some.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "some.npy"), np.load(tmp_path / "all.npy")[:13])


@pytest.mark.parametrize("flag", ["--dac-bits", "--adc-bits"])
def test_more_bits_come_closer_to_weight_space(fewread, tmp_path, pixels, flag):
    exact = unfolded_logits(random_checkpoint(), pixels)
    errors = []
    for bits in (4, 8, 12):
        [row] = fewread.rows(*SMALL, flag, bits, "--calibration-images", 20, "--logits", "logits.npy")
        assert row["mode"] == "converters"
        errors.append(np.std(np.load(tmp_path / "logits.npy") - exact))
    assert errors[0] > 5 * errors[1] > 25 * errors[2] > 0


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("res1.0.1.running_mean", None, "is missing"),
        ("conv3.0.weight", None, "is missing"),
        ("conv3.0.weight", np.ones((7, 6, 5, 5)), "[7, 6, 3, 3]"),
        ("res1.1.0.weight", np.ones((8, 5, 3, 3)), "[6, 5, 3, 3]"),
        ("conv1.0.weight", np.ones(()), "first size"),
        ("conv1.0.weight", np.ones((2049, 3, 3, 3)), "2048"),
        ("classifier.2.bias", np.full(10, np.nan), "not finite"),
        ("conv2.1.weight", np.full(6, np.inf), "not finite"),
        ("conv2.1.running_var", np.full(6, -1.0), "negative"),
        ("conv5.0.weight", np.ones(1), "no part of"),
    ],
)
def test_a_bad_tensor_is_named(fewread, tmp_path, pixels, name, values, cause):
    tensors = random_checkpoint() | {name: values}
    save(tmp_path / "net.safetensors", {key: value for key, value in tensors.items() if value is not None})
    fewread.refuses(*SMALL, "--logits", "logits.npy", saying=["net.safetensors", name, cause])


def test_a_checkpoint_that_cannot_be_used_is_refused(fewread, tmp_path, pixels):
    path = tmp_path / "net.safetensors"
    path.write_bytes(path.read_bytes()[:-7])
    fewread.refuses(*SMALL, saying="net.safetensors")
    for metadata in ({"mean": METADATA["mean"]}, METADATA | {"std": "0.2,0,0.2"}, METADATA | {"std": "0.2,nan,0.2"}):
        save(path, random_checkpoint(), metadata)
        fewread.refuses(*SMALL, saying=["net.safetensors", "'std'"])
    save(path, {name: values * (1e20 if values.ndim == 4 else 1) for name, values in random_checkpoint().items()})
    fewread.refuses(*SMALL, "--logits", "logits.npy", saying=["net.safetensors", "overflow"])
    save(path, random_checkpoint(100))
    fewread.refuses(*SMALL, saying=["CIFAR-10,", "100 classes"])
    save(path, random_checkpoint(7))
    fewread.refuses(*SMALL, saying="7 classes")


def test_a_bad_data_file_is_named(fewread, tmp_path, pixels):
    path = tmp_path / "data" / "test_batch.bin"
    whole = path.read_bytes()
    for contents, cause in [(whole[:-1], "cut"), (b"", "cut"), (b"\x0a" + whole[1:], "label 10")]:
        path.write_bytes(contents)
        fewread.refuses(*SMALL, "--images", 1, saying=["test_batch.bin", cause])
    path.unlink()
    fewread.refuses(*SMALL, saying=["test_batch.bin", "download_cifar.py"])


@pytest.mark.parametrize(
    ("words", "saying"),
    [
        (["--images", 21], "holds only 20 test images"),
        (["--images", 0], "--images"),
        (["--precision", "fp16"], "--backend cuda"),
        (["--calibration-images", 5], "--dac-bits"),
        (["--dac-bits", 1], "--dac-bits"),
        (["--dac-bits", 8, "--backend", "cuda", "--precision", "tf32"], "fp32 only"),
        (["--logits", "net.safetensors"], "--logits"),
        (["--logits", "net.safetensors/logits.npy"], "net.safetensors"),
        (["--backend", "cuda"], "or use --backend cpu"),
    ],
)
def test_bad_flags_are_refused(fewread, pixels, words, saying):
    fewread.refuses(*SMALL, *words, saying=saying, env=NO_GPU)


def test_data_is_required(fewread):
    fewread.refuses("infer", saying=["--data", "download_cifar.py"])
