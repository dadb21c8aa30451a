#include "studies/drift/plan.hpp"

#include <algorithm>

#include "core/quantities.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "nn/sweep.hpp"

namespace fewread::studies {
namespace {

constexpr std::string_view kRecalibrate = "recalibrate:";
/// The cosine fits spend up to 4 reads on the bias, and need one in each direction besides.
constexpr int kLeastCosineReads = 6;
constexpr double kMostDriftRows = 2e7;

DriftEntry entry_of(const DriftPlan& plan, const std::string& name) {
  if (name == kProgrammed || name == "none") return {name};
  const auto require_data = [&] {
    if (plan.network().calibrated) return;
    refuse_option(
        "methods", "{} needs {}, or leave it out.", name,
        plan.resnet() != nullptr ? "training images. Add --data" : "the network's inputs. Give calibration data");
  };
  if (name.starts_with(kRecalibrate)) {
    const auto count = parse_integer(name.substr(kRecalibrate.size()));
    if (!count || *count < 1 || *count > nn::kMaxSweepImages)
      refuse_option("methods", "{} needs 1 to {} images. Write it like recalibrate:32.", excerpt(name),
                    nn::kMaxSweepImages);
    if (plan.resnet() == nullptr)
      refuse_option("methods", "{} is for the built-in ResNet-9 alone. Leave it out.", name);
    require_data();
    return {.name = fmt::format("{}{}", kRecalibrate, *count),
            .training = nn::load_cifar(plan.resnet()->spec().data, nn::ImageSplit::Train,
                                       plan.resnet()->digital().classes(), static_cast<int>(*count))};
  }
  const drift::DriftMethod* found = drift::find_correction(name, plan.own);
  if (found == nullptr) {
    const auto valid = joined<std::string>(
        {{kProgrammed, "none", "recalibrate:N"}, each<std::string>(drift::drift_methods(), &drift::DriftMethod::name)});
    refuse_option("methods", "{} is not a method. {}", excerpt(name), suggest(name, valid));
  }
  if (found->needs_inputs) require_data();
  if (found->transposed && plan.setup.believed.forward_only)
    refuse_option("methods", "{} needs transposed reads. Leave out that or --forward-only.", name);
  if (name.starts_with("m4-") && plan.reads < kLeastCosineReads)
    refuse_option("reads", "{} needs at least {}. Raise this, or choose other --methods.", name, kLeastCosineReads);
  return {name, found};
}

Columns drift_columns() {
  using enum ColumnType;
  return {{"method", Text, "the correction"},
          {"scenario", Text, "how drift varies over a tile"},
          {"age_seconds", Real, "the time since programming", 0},
          {"accuracy", Real, "in percent", 2},
          {"reads_per_tile", Real, "the mean reads of one recalibration", 1},
          {"extra_passes", Integer, "the most analog passes that a tile adds to each product"},
          {"digital_fraction", Real, "digital multiplications added to an inference, over those of the tiles", 4},
          {"accuracy_change", Real, "points above programmed, on the same images and devices", 2},
          {"accuracy_change_low", Real, "its 95% interval over images", 2},
          {"accuracy_change_high", Real, "its 95% interval over images", 2},
          {"weight_error", Real, "the corrected weights' distance from the targets, over the targets' norm", 3},
          {"max_reads", Real, "the most reads of any tile in one recalibration", 0},
          {"programming_reads_per_tile", Real, "the mean reads right after programming", 1},
          {"oracle", Boolean, "the method sees the truth, or keeps the digital weights at inference"},
          {"mode", Text, "weight-space, or converters"},
          {"weight_space_accuracy", Real, "with no converters at inference", 2},
          {"accuracy_gap", Real, "accuracy less weight_space_accuracy", 2},
          {"images", Integer, "test images classified"},
          {"first_image", Integer, "the first of them"},
          {"phases_per_tile", Real, "operations of the array that reads_per_tile take", 1},
          {"design", Text, "of your own correction, as it was tuned on other devices"},
          {"score", Real, "the network's own"},
          {"score_programmed", Real, "of the same chips, just programmed"},
          {"score_digital", Real, "with the exact weights"},
          {"score_loss", Real, "how much worse score is than score_programmed"},
          {"score_loss_low", Real, "its paired 95% interval, over chips and samples; none with one chip"},
          {"score_loss_high", Real, "the same"},
          {"score_name", Text, "what the score is"}};
}

}  // namespace

std::vector<std::string> DriftPlan::usual_methods() const {
  std::vector<std::string> names{kProgrammed, "none"};
  for (const drift::DriftMethod& method : drift::drift_methods()) {
    if (method.on_request || (resnet() == nullptr && (method.oracle || method.transposed))) continue;
    if ((network().calibrated || !method.needs_inputs) && !(method.transposed && setup.believed.forward_only))
      names.push_back(method.name);
  }
  if (resnet() != nullptr && network().calibrated) names.emplace_back("recalibrate:32");
  return names;
}

void DriftPlan::add_method(const std::string& name) {
  DriftEntry entry = entry_of(*this, name);
  if (std::ranges::count(methods, entry.name, &DriftEntry::name) > 0)
    refuse_option("methods", "{} is listed twice. Remove one.", entry.name);
  methods.push_back(std::move(entry));
}

StudyLayout DriftPlan::layout() const {
  const double trials =
      static_cast<double>(methods.size() * scenarios.size() * ages.size()) * chips * network().samples;
  if (trials > kMostDriftRows) {
    refuse_option("images",
                  "this study classifies {:.0f} images in all, and the limit is {:.0f}. Split it into several.", trials,
                  kMostDriftRows);
  }
  StudyLayout layout{.summary = drift_columns(), .keys = {"method", "scenario", "age_seconds"}};
  layout.instances = Table(layout.summary)
                         .select({"method", "scenario", "age_seconds", "accuracy", "weight_space_accuracy"})
                         .columns();
  layout.instances.push_back({"instance", ColumnType::Integer, "the sample's number, which runs on from chip to chip"});
  layout.instances.push_back({"cluster", ColumnType::Integer, "the sample's number"});
  layout.instances.push_back({"chip", ColumnType::Integer, "from 0"});
  layout.instances.push_back({"sample_score", ColumnType::Real, "the sample's own part of the score"});
  for (const DriftEntry& method : methods) layout.labels["method"].push_back(method.name);
  for (const chip::Scenario& scenario : scenarios) layout.labels["scenario"].push_back(scenario.name());
  for (const double age : ages) layout.labels["age_seconds"].push_back(fmt::format("{}", age));
  layout.implied = {{"the list of methods", join(layout.labels["method"], ",")},
                    {"the number of images", std::to_string(network().samples)}};
  deployed->add_to(layout);
  std::ranges::copy(setup.inputs, std::back_inserter(layout.inputs));
  if (published) {
    layout.summary.push_back({"published_accuracy", ColumnType::Real, "the paper's mean over its 8 scenarios", 2});
    layout.inputs.push_back(published_drift_file());
  }
  return layout;
}

std::string published_drift_file() { return io::bundled_file("published-drift.csv"); }

}  // namespace fewread::studies
