#include "api/read_network.hpp"

#include "api/chip_options.hpp"
#include "api/own_parts.hpp"
#include "nn/sweep.hpp"
#include "studies/network/checkpoint.hpp"

namespace fewread::api {
namespace {

constexpr int kUsualChips = 3;

/// A verb that runs the ResNet-9 takes its checkpoint for that network.
bool names_checkpoint(const Settings& settings) {
  const size_t tensors = settings.declares("weights") ? studies::count_tensors(settings.text("weights")) : 0;
  if (tensors == 0) return false;
  // Where single tiles serve, a lone tensor is their matrix.
  if (!settings.declares("backend") || (settings.declares("tiles") && settings.changed("tiles"))) return tensors > 1;
  return !settings.has("data") && !studies::is_resnet9(settings.text("weights"));
}

std::shared_ptr<const studies::Network> read_task(const Settings& settings) {
  if (!settings.has("task")) settings.reject("model", "it needs --task images, text or language, and --data.");
  if (!settings.has("data")) settings.reject("model", "it needs --data, on which the model is scored.");
  if (!own_parts().load_task) {
    settings.reject("model",
                    "a PyTorch model runs through fewread's Python package, and this command was built without it. "
                    "Run pip install 'fewread[tasks]' and use the command that pip installs. For a checkpoint with no "
                    "score, give its safetensors file as --weights.");
  }
  return own_parts().load_task({settings.text("model"), settings.text("task"), settings.text("data"),
                                settings.text("analog"), settings.count_if("samples").value_or(0)});
}

}  // namespace

Options resnet_options() {
  using namespace option;
  return {input("data", "DIR", "CIFAR-10 or CIFAR-100 in the official binary layout; without it there is no accuracy"),
          input("weights", "FILE", "a ResNet-9 in safetensors (default: the bundled CIFAR-10 one)"),
          integer("images", "test images for each accuracy (default: 1000, or all if there are fewer)", 1, 1e6),
          integer("calibration-images", "training images that give the inputs' statistics and the converters' ranges",
                  1, nn::kMaxSweepImages)
              .by_default("256"),
          choice("backend", "where the network runs. Without a usable GPU, cuda is refused", {"cpu", "cuda"})
              .by_default("cpu"),
          choice("precision",
                 "the arithmetic of the convolutions. tf32 and fp16 are faster, and need --backend cuda and cuDNN",
                 {"fp32", "tf32", "fp16"})
              .by_default("fp32")};
}

studies::ResnetSpec read_resnet(const Settings& settings, const chip::Chip& chip, bool with_converters) {
  const nn::EngineSpec engine{settings.chosen<nn::Backend>("backend"), settings.chosen<nn::Precision>("precision")};
  if (with_converters && (chip.layout.sliced() || chip.inputs.splits(chip.shape.value_or(nn::kDefaultTile).cols)))
    settings.reject(
        "mode",
        "a network's products are converted once each, and this chip converts each slice or phase. Use weight-space.");
  if (with_converters && settings.changed("precision"))
    settings.reject("precision", "converters at inference are simulated in fp32 only. Leave it out.");
  if (engine.backend == nn::Backend::Cpu && engine.precision != nn::Precision::Fp32)
    settings.reject("precision", "the CPU computes in fp32 only. Add --backend cuda, or use fp32.");
  if (!settings.has("data"))
    settings.refuse_idle({"images", "calibration-images", "backend", "precision"}, "without --data");
  // A chip file's weights are those of single tiles, unless they are a whole checkpoint.
  const bool has_network = settings.changed("weights") || settings.text("weights").ends_with(".safetensors");
  return {.checkpoint = has_network ? settings.text("weights") : "",
          .data = settings.text("data"),
          .images = settings.count_if("images"),
          .calibration_images = settings.count("calibration-images"),
          .engine = engine,
          .converters = with_converters ? chip.converters : chip::Converters{}};
}

Options model_options() {
  using namespace option;
  return {
      text("model", "NAME|FOLDER", "a PyTorch model from the Hugging Face hub or a folder; needs --task and --data"),
      choice("task", "the model classifies images or text, or predicts text", {"images", "text", "language"}),
      input("data", "PATH", "what --model is scored on: a folder or zip of images, a table of texts, or a text file"),
      integer("samples",
              "the images, texts or windows of text that --model is scored on (default: up to 1000, or 16 windows)", 1,
              1e6),
      text("analog", "PATTERN",
           "a regular expression for the layers that go on tiles (default: all but embeddings and the last layer)")};
}

Options network_options() {
  using namespace option;
  Options all =
      resnet_options() + model_options() +
      Options{choice("programming", "tiles are written at once, or input by input with feedback from reads",
                     {"plain", "feedback"})
                  .by_default("plain"),
              integer("chips", "how many are simulated (default: 3 with your own score or --margin, otherwise 1)", 1,
                      1000)};
  all = amended(all, "weights", "", "a safetensors checkpoint (default: the bundled ResNet-9 for CIFAR-10)");
  all = amended(all, "data", "",
                "what the network is scored on: CIFAR in the official binary layout, or the data of --task");
  std::ranges::find(all, "data", &Option::name)->value_name = "PATH";
  return all;
}

bool has_own_network(const Settings& settings) {
  return (settings.declares("model") && (own_parts().network || settings.has("model"))) || names_checkpoint(settings);
}

std::shared_ptr<const studies::Network> read_own_network(const Settings& given) {
  const Settings settings = given.with(network_options());
  if (!has_own_network(given)) {
    settings.refuse_idle({"task", "samples"}, "without --model");
    settings.refuse_idle({"analog"}, "without --model, or a whole checkpoint as --weights");
    return nullptr;
  }
  settings.refuse_idle({"images", "calibration-images", "backend", "precision"}, "on any network but the ResNet-9");
  if (given.declares("model") && own_parts().network) {
    settings.refuse_idle({"model", "task", "data", "samples", "analog", "weights"}, "beside the network that you gave");
    return own_parts().network;
  }
  if (settings.has("model")) {
    settings.refuse_idle({"weights"}, "with --model");
    return read_task(settings);
  }
  settings.refuse_idle({"task", "data", "samples"}, "on a checkpoint alone, which has no score; give --model");
  return studies::read_checkpoint(settings.text("weights"), settings.text("analog"));
}

std::shared_ptr<const studies::DeployedNetwork> read_network(const Settings& settings, const chip::Chip& chip,
                                                             bool with_converters) {
  std::shared_ptr<const studies::Network> network = read_own_network(settings);
  if (network && with_converters)
    settings.reject("mode", "converters at inference are simulated for the ResNet-9 alone. Use weight-space.");
  if (!network) network = std::make_shared<studies::Resnet>(read_resnet(settings, chip, with_converters));
  return std::make_shared<studies::DeployedNetwork>(std::move(network), chip.shape.value_or(nn::kDefaultTile));
}

int read_chips(const Settings& settings, bool wanted) {
  return settings.count_if("chips").value_or(wanted ? kUsualChips : 1);
}

}  // namespace fewread::api
