#include <algorithm>

#include "api/own_parts.hpp"
#include "api/read_network.hpp"
#include "api/study_verb.hpp"
#include "core/quantities.hpp"
#include "core/text.hpp"
#include "studies/drift/study.hpp"

namespace fewread::api {
namespace {

constexpr const char* kPublishedScenarios =
    "iid,gradient:1,gradient:2,cosine:1,cosine:2,hotspot:1,hotspot:2,temperature";

Options drift_options() {
  using namespace option;
  const Options own{
      text("methods", "LIST",
           "programmed, none, global-gain, b8, m4-ideal, m4-rank1, m4-full, subspace or recalibrate:N; on request, "
           "b8-least-squares and m3 (default: all of the first that can run, with N = 32)")
          .listed(),
      text("scenarios", "LIST",
           fmt::format("iid, temperature, gradient:RHO, cosine:RHO or hotspot:RHO (default: iid for your own network, "
                       "otherwise {})",
                       kPublishedScenarios))
          .listed(),
      duration("ages", "times since programming", 0, 1000 * kSecondsPerYear)
          .shown_as("LIST")
          .by_default("1h,1d,30d,1y")
          .listed(),
      integer("reads", "reads of a tile for one recalibration; b8 always takes 17", 1, 1024).by_default("16"),
      choice("mode", "converters act on the probes only, or also on each tile at inference, which is slower",
             {"weight-space", "converters"})
          .by_default("weight-space"),
      flag("published", "set the paper's figures beside ours")};
  return network_options() + own + amended(amended(array_options(), "encoding", "pair"), "cell", "pcm") +
         options_without(read_options(), {"slice-outputs"});
}

studies::DriftPlan read_drift(const Settings& settings) {
  studies::DriftPlan plan{.setup = read_setup(settings, {.ages_further = true, .sums_slices = true}),
                          .ages = settings.numbers("ages"),
                          .reads = settings.count("reads"),
                          .published = settings.flag("published"),
                          .own = own_parts().corrections};
  plan.setup.shares_tiles = false;
  plan.feedback = settings.text("programming") == "feedback";
  const bool own = has_own_network(settings);
  for (const std::string& text :
       settings.has("scenarios") ? settings.texts("scenarios") : split(own ? "iid" : kPublishedScenarios, ',')) {
    const chip::Scenario scenario = read_scenario(settings, "scenarios", text);
    if (std::ranges::count(plan.scenarios, scenario.name(), &chip::Scenario::name) > 0)
      settings.reject("scenarios", "{} is listed twice. Remove one.", scenario.name());
    plan.scenarios.push_back(scenario);
  }
  if (own) settings.refuse_idle({"published"}, "on any network but the ResNet-9");
  if (!own && !settings.has("data")) settings.refuse_idle({"mode", "published"}, "without --data");
  const bool with_converters = settings.text("mode") == "converters";
  if (with_converters && !plan.setup.built.converters.any())
    settings.reject("mode", "there are no converters yet. Add --dac-bits, --adc-bits or both.");
  plan.deployed = read_network(settings, plan.setup.built, with_converters);
  plan.chips = read_chips(settings, own && plan.deployed->scored());
  for (const std::string& name : settings.has("methods") ? settings.texts("methods") : plan.usual_methods())
    plan.add_method(name);
  return plan;
}

}  // namespace

Verb drift_verb() {
  return study_verb(
      {.summary = "Age a network's tiles, correct them with few reads, and measure the accuracy",
       .description = "Programs a network onto PCM tiles, for each scenario: the ResNet-9, a --model or a checkpoint. "
                      "At each age, each "
                      "method reads the same devices and corrects them. Prints the accuracy, its paired difference "
                      "from the newly programmed network, the weight error and each method's costs. Without --data "
                      "there is no accuracy.",
       .examples =
           {"fewread drift --scenarios hotspot:2 --ages 1y",
            "fewread drift --data cifar-10-batches-bin --images 100 --published --out drift",
            "fewread drift --model distilbert/distilgpt2 --task language --data book.txt --programming feedback",
            "fewread drift --data cifar-10-batches-bin --methods subspace --scenarios hotspot:2 --ages 1y "
            "--mode converters --dac-bits 8 --adc-bits 8"},
       .study = study_of("drift", drift_options(), read_drift, studies::run_drift, studies::drift_view())});
}

}  // namespace fewread::api
