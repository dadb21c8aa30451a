#include "studies/drift/plan.hpp"

#include <algorithm>

#include "core/quantities.hpp"
#include "core/text.hpp"
#include "io/files.hpp"
#include "nn/sweep.hpp"
#include "studies/setup/tile_options.hpp"

namespace fewread {
namespace {

constexpr std::string_view kRecalibrate = "recalibrate:";
/// The cosine fits spend up to 4 reads on the bias, and need one in each direction besides.
constexpr int kLeastCosineReads = 6;
constexpr double kMostDriftRows = 2e7;

int bits_of(const Settings& settings, const char* name) { return settings.has(name) ? settings.count(name) : 0; }

ConverterBits bits_at_inference(const Settings& settings) {
  if (!settings.has("data")) refuse_idle(settings, {"mode", "published"}, "without --data");
  if (!settings.has("adc-bits")) refuse_idle(settings, {"adc-range"}, "without --adc-bits");
  if (settings.text("mode") != "converters") return {};
  const ConverterBits bits{bits_of(settings, "dac-bits"), bits_of(settings, "adc-bits")};
  if (!bits.any()) settings.reject("mode", "there are no converters yet. Add --dac-bits, --adc-bits or both.");
  return bits;
}

std::vector<Scenario> scenarios_of(const Settings& settings) {
  std::vector<Scenario> scenarios;
  for (const std::string& text : settings.texts("scenarios")) {
    const Scenario scenario = read_scenario(settings, "scenarios", text);
    if (std::ranges::count(scenarios, scenario.name(), &Scenario::name) > 0)
      settings.reject("scenarios", "{} is listed twice. Remove one.", scenario.name());
    scenarios.push_back(scenario);
  }
  return scenarios;
}

/// Every method that can run with these settings.
std::vector<std::string> usual_methods(const Settings& settings) {
  std::vector<std::string> names{kProgrammed, "none"};
  for (const DriftMethod& method : drift_methods()) {
    if (method.on_request) continue;
    if ((settings.has("data") || !method.needs_inputs) && !(method.transposed && settings.flag("forward-only")))
      names.push_back(method.name);
  }
  if (settings.has("data")) names.emplace_back("recalibrate:32");
  return names;
}

DriftEntry entry_of(const Settings& settings, const std::string& name, int classes) {
  if (name == kProgrammed || name == "none") return {name};
  const auto require_data = [&] {
    if (!settings.has("data"))
      settings.reject("methods", "{} needs training images. Add --data, or leave it out.", name);
  };
  if (name.starts_with(kRecalibrate)) {
    const auto count = parse_integer(name.substr(kRecalibrate.size()));
    if (!count || *count < 1 || *count > kMaxSweepImages)
      settings.reject("methods", "{} needs 1 to {} images. Write it like recalibrate:32.", excerpt(name),
                      kMaxSweepImages);
    require_data();
    return {.name = fmt::format("{}{}", kRecalibrate, *count),
            .training = load_cifar(settings.text("data"), ImageSplit::Train, classes, static_cast<int>(*count))};
  }
  const auto found = std::ranges::find(drift_methods(), name, &DriftMethod::name);
  if (found == drift_methods().end()) {
    std::vector<std::string> valid{kProgrammed, "none", "recalibrate:N"};
    std::ranges::transform(drift_methods(), std::back_inserter(valid), &DriftMethod::name);
    settings.reject("methods", "{} is not a method. {}", excerpt(name), suggest(name, valid));
  }
  if (found->needs_inputs) require_data();
  if (found->transposed && settings.flag("forward-only"))
    settings.reject("methods", "{} needs transposed reads. Leave out that or --forward-only.", name);
  if (name.starts_with("m4-") && settings.count("reads") < kLeastCosineReads)
    settings.reject("reads", "{} needs at least {}. Raise this, or choose other --methods.", name, kLeastCosineReads);
  return {name, &*found};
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
          {"first_image", Integer, "the first of them"}};
}

}  // namespace

Options DriftPlan::options() {
  const Options own{{"methods", OptionKind::Text, "LIST",
                     "programmed, none, global-gain, b8, m4-ideal, m4-rank1, m4-full, subspace or recalibrate:N; on "
                     "request, b8-least-squares and m3 (default: all of the first that "
                     "can run, with N = 32)",
                     "", true},
                    {"scenarios", OptionKind::Text, "LIST", "iid, temperature, gradient:RHO, cosine:RHO or hotspot:RHO",
                     "iid,gradient:1,gradient:2,cosine:1,cosine:2,hotspot:1,hotspot:2,temperature", true},
                    {"ages", OptionKind::Duration, "LIST", "times since programming", "1h,1d,30d,1y", true, 0,
                     1000 * kSecondsPerYear},
                    {"reads", OptionKind::Integer, "N", "reads of a tile for one recalibration; b8 always takes 17",
                     "16", false, 1, 1024},
                    {"noise", OptionKind::Fraction, "X",
                     "noise that each cell adds to a probe, as a share of the largest weight", "2%", false, 0, 1},
                    {.name = "mode",
                     .kind = OptionKind::Choice,
                     .help = "converters act on the probes only, or also on each tile at inference, which is slower",
                     .fallback = "weight-space",
                     .choices = {"weight-space", "converters"}},
                    {.name = "published", .kind = OptionKind::Flag, .help = "set the study's figures beside ours"}};
  Options probes = read_options();
  // Inference has no wires, so they would mislead a correction that saw them in its probes.
  std::erase_if(probes, [](const Option& option) { return option.name == "ir-drop"; });
  return DeployedNetwork::options() + own + probes + layout_options() + pcm_options();
}

DriftPlan::DriftPlan(const Settings& given)
    : settings(given),
      scenarios(scenarios_of(given)),
      ages(given.numbers("ages")),
      cells(read_layout(given, Encoding::Pair)),
      pcm(read_pcm(given)),
      periphery{bits_of(given, "dac-bits"), bits_of(given, "adc-bits"),
                given.has("adc-range") ? given.number("adc-range") : 0},
      reads(read_read_options(given)),
      deployed(given, bits_at_inference(given)) {
  reads.noise = given.number("noise");
  for (const std::string& name : given.has("methods") ? given.texts("methods") : usual_methods(given)) {
    DriftEntry entry = entry_of(given, name, deployed.network().classes());
    if (std::ranges::count(methods, entry.name, &DriftEntry::name) > 0)
      given.reject("methods", "{} is listed twice. Remove one.", entry.name);
    methods.push_back(std::move(entry));
  }
  const double trials = static_cast<double>(methods.size() * scenarios.size() * ages.size()) * deployed.images();
  if (trials > kMostDriftRows) {
    given.reject("images",
                 "this study classifies {:.0f} images in all, and the limit is {:.0f}. Split it into several.", trials,
                 kMostDriftRows);
  }
}

StudyLayout DriftPlan::layout() const {
  StudyLayout layout{.summary = drift_columns(), .keys = {"method", "scenario", "age_seconds"}};
  layout.instances = Table(layout.summary)
                         .select({"method", "scenario", "age_seconds", "accuracy", "weight_space_accuracy"})
                         .columns();
  layout.instances.push_back({"instance", ColumnType::Integer, "the test image's number"});
  layout.instances.push_back({"cluster", ColumnType::Integer, "the same"});
  for (const DriftEntry& method : methods) layout.labels["method"].push_back(method.name);
  for (const Scenario& scenario : scenarios) layout.labels["scenario"].push_back(scenario.name());
  layout.labels["age_seconds"] = settings.texts("ages");
  layout.implied = {{"the list of methods", join(layout.labels["method"], ",")},
                    {"the number of images", std::to_string(deployed.images())}};
  layout.inputs = deployed.files();
  std::ranges::copy(pcm_files(settings), std::back_inserter(layout.inputs));
  if (settings.flag("published")) {
    layout.summary.push_back({"published_accuracy", ColumnType::Real, "the study's mean over its 8 scenarios", 2});
    layout.inputs.push_back(published_drift_file());
  }
  return layout;
}

std::string published_drift_file() { return bundled_file("published-drift.csv"); }

}  // namespace fewread
