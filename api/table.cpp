#include <algorithm>

#include "api/study_verb.hpp"
#include "core/text.hpp"
#include "studies/table/study.hpp"

namespace fewread::api {
namespace {

Options table_options(const std::vector<Method>& offered) {
  using namespace option;
  const Option methods =
      methods_option(offered).by_default("omp,omp-forward,wei-roth,wei-roth-line,x-abft,full-readout,bayes,adaptive");
  return Options{
             methods,
             faults_option().by_default("1,4,16,64").listed(),
             noise_option().by_default("1%,2%,4%").listed(),
             integer("instances",
                     "fault draws for each case of the table, in each split (default: 240, and more below 16 faults, "
                     "up to 3840)",
                     1, studies::kMostTrials),
             integer(
                 "reads",
                 "skip selection for the methods that take a read count: N dense probes, or at most N adaptive ones", 1,
                 kMaxLines),
             text("design", "TEXT",
                  "skip selection and use this design, such as 'r=4 M=2 R=16'; 'adaptive:doubt=0.1' is for one method"),
             fraction("calibration-f1",
                      "choose the cheapest design that reaches this F1 on the calibration split (default: 0.93 for the "
                      "published methods, 0.92 for the others)")
                 .shown_as("F"),
             flag("one-design", "choose one design for each method that serves every case of the table"),
             flag("charge-calibration", "count the reads that measure the noise as reads"),
             choice("relative-to", "add paired read ratios and F1 differences to this method", methods.choices)
                 .shown_as("METHOD"),
             flag("published", "set the paper's figures beside ours, on normal:0.3 tiles like its own"),
             weights_option()} +
         tile_options();
}

/// --published stands for the paper's tiles, so nothing else may describe a tile.
void require_published_tile(const Settings& settings) {
  const Settings usual(Options{weights_option()} + options_without(tile_options(), {"chip", "noise"}));
  for (const Option& option : usual.options()) {
    const std::string text = settings.text(option.name);
    if (text == usual.text(option.name) || text == "normal:0.3" || text == "256x256" || text == "programmed") continue;
    settings.reject(
        option.name,
        "the published figures are for ideal normal:0.3 tiles of 256 x 256. Leave out this option or --published.");
  }
}

studies::TablePlan read_table(const Settings& settings, const std::vector<Method>& offered) {
  const bool published = settings.flag("published");
  if (published) require_published_tile(settings);
  studies::TileSetup setup = read_setup(settings);
  studies::TablePlan plan{
      {published ? studies::WeightSource("normal:0.3") : read_weights(settings, setup), setup,
       read_methods(settings, offered, setup), settings.counts("faults"), settings.numbers("noise")},
      {settings.text("design"), settings.count_if("reads")},
      settings.count_if("instances"),
      settings.number_if("calibration-f1"),
      settings.flag("one-design"),
      settings.flag("charge-calibration"),
      published};
  setup.require_room(std::ranges::max(plan.faults), plan.weights.shape());
  plan.design.require_among(each<std::string>(plan.methods, &Method::name));
  const auto fixed = std::ranges::count_if(
      plan.methods, [&](const Method& method) { return plan.design.fixed_for(method).has_value(); });
  if (fixed == 0 && plan.design.reads)
    settings.reject("reads", "none of these methods takes a read count. Use --design.");
  for (const char* name : {"calibration-f1", "one-design"}) {
    if (fixed == std::ssize(plan.methods) && settings.changed(name))
      settings.reject(name, "every design is fixed, so this has no effect. Leave it out.");
  }
  if (settings.has("relative-to")) {
    const std::string name =
        studies::find_method(settings.text("relative-to"), offered, setup.believed.forward_only).name;
    plan.yardstick = std::ranges::find(plan.methods, name, &Method::name) - plan.methods.begin();
    if (plan.yardstick == plan.methods.size())
      settings.reject("relative-to", "{} is not among the methods. Add it to --methods.", name);
  }
  return plan;
}

/// A claim keeps the doubt that was the default when it was registered.
void keep_registered_doubt(Settings& settings, const TextMap& registered) {
  constexpr std::string_view kDesignOf = "the design of ";
  std::string design = settings.text("design");
  for (const auto& [key, value] : registered) {
    if (!key.starts_with(fmt::format("{}adaptive", kDesignOf)) || design.find("doubt=") != std::string::npos) continue;
    const std::string method = key.substr(kDesignOf.size(), key.find(',') - kDesignOf.size());
    if (const size_t doubt = value.find("doubt="); doubt != std::string::npos) {
      design += fmt::format(" {}:{}", method, value.substr(doubt));
      settings.set("design", design, "the ledger");
    }
  }
}

}  // namespace

Verb table_verb(const std::vector<Method>& methods) {
  Verb verb = study_verb(
      {.summary = "Count the reads that each method needs to locate stuck cells",
       .description = "For each method, fault count and noise level, chooses the cheapest design that reaches the "
                      "calibration F1 on one set of tiles, then evaluates it once on other tiles, with the same "
                      "faults for every method. A read count is printed where the F1 is at least 0.9.",
       .examples = {"fewread table", "fewread table --published",
                    "fewread table --methods omp,omp-forward --relative-to omp-forward --noise 2%",
                    "fewread table --methods bayes --faults 16 --noise 2% --adc-bits 4,6,8 --out bits",
                    "fewread table --methods x-abft --design 'r=4 M=2 R=16' --format csv"},
       .study = study_of(
           "table", table_options(methods),
           [methods](const Settings& settings) { return read_table(settings, methods); }, studies::run_table,
           studies::table_view())});
  verb.study.upgrade = keep_registered_doubt;
  return verb;
}

}  // namespace fewread::api
