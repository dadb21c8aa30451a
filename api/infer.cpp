#include <algorithm>
#include <cmath>

#include "api/read_chip.hpp"
#include "api/read_network.hpp"
#include "api/verbs.hpp"
#include "io/files.hpp"
#include "io/npy.hpp"
#include "studies/infer/inference.hpp"

namespace fewread::api {
namespace {

namespace fs = std::filesystem;

Options infer_options() {
  Options network =
      amended(resnet_options(), "data", "", "CIFAR-10 or CIFAR-100 in the official binary layout. Required");
  network = amended(network, "images", "", "classify only the first N test images");
  return network +
         Options{
             option::text("logits", "OUT.npy", "write the logits, images x classes, as float32"),
             option::integer("repeats",
                             "run N times and report the fastest. A GPU's first run also loads its libraries", 1, 1000)
                 .by_default("1")} +
         array_options() + age_options();
}

void check_logits_file(const Settings& settings) {
  if (!settings.has("logits")) return;
  const fs::path path = settings.text("logits");
  std::error_code missing;
  if (path.extension() != ".npy" || fs::is_directory(path, missing)) {
    settings.reject("logits", "{} is not the name of an npy file. Use one such as logits.npy.", excerpt(path.string()));
  }
  io::check_output_folder(fs::absolute(path).parent_path());
}

Reply run_infer(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  if (!settings.has("data"))
    settings.reject("data",
                    "infer needs the folder of CIFAR-10 or CIFAR-100. Fetch it with scripts/download_cifar.py.");
  const chip::Chip chip = read_setup(settings).built;
  // A network's products are converted once each, which is not how slices are read.
  if (chip.layout.sliced()) settings.refuse_idle({"dac-bits", "adc-bits"}, "on sliced weights at inference");
  studies::ResnetSpec spec = read_resnet(settings, chip, chip.converters.any() && !chip.layout.sliced());
  spec.usual_images = std::numeric_limits<int>::max();
  spec.engine.threads = settings.count("threads");
  if (!spec.converters.any()) {
    settings.refuse_idle({"calibration-images"}, "without --dac-bits or --adc-bits");
    spec.calibration_images = 0;
  }
  check_logits_file(settings);
  const studies::DeployedNetwork deployed(std::make_shared<studies::Resnet>(spec),
                                          chip.shape.value_or(nn::kDefaultTile));
  const studies::Inference done = studies::infer(deployed, chip, invocation.seed(), settings.count("repeats"));
  const Matrix& logits = done.logits;
  if (!std::ranges::all_of(logits.values(), [](float logit) { return std::isfinite(logit); }))
    refuse("{}: the network's values overflow {}. Check the scale of its weights.", deployed.network().files[0],
           settings.text("precision"));
  if (settings.has("logits")) io::write_npy(settings.text("logits"), {logits.rows(), logits.cols()}, logits.values());

  Table table({{"images", ColumnType::Integer, "test images classified"},
               {"accuracy", ColumnType::Real, "in percent", 2},
               {"images_per_second", ColumnType::Real, "including the preparation of the weights", 0},
               {"mode", ColumnType::Text, "weight-space, or converters"},
               {"precision", ColumnType::Text, "of the convolutions"},
               {"device", ColumnType::Text, "the GPU's name, or the CPU's vector level"}});
  table.add_row({logits.rows(), done.accuracy, logits.rows() / done.seconds,
                 spec.converters.any() ? "converters" : "weight-space", settings.text("precision"), done.device});
  return reply_of(table);
}

}  // namespace

Verb infer_verb() {
  return {.name = "infer",
          .summary = "Classify CIFAR's test images with a ResNet-9, on the CPU or a GPU",
          .description =
              "Folds the checkpoint's batch norm into its convolutions, programs them onto the chip's tiles, and "
              "prints the accuracy and the speed. The default chip is ideal. Converters make it slower.",
          .examples = {"fewread infer --data cifar-10-batches-bin --images 1000",
                       "fewread infer --data cifar-10-batches-bin --backend cuda --precision fp16 --logits logits.npy",
                       "fewread infer --data cifar-10-batches-bin --dac-bits 8 --adc-bits 8"},
          .options = infer_options(),
          .run = run_infer};
}

}  // namespace fewread::api
