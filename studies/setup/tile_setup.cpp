#include "studies/setup/tile_setup.hpp"

#include "core/quantities.hpp"
#include "core/text.hpp"
#include "sim/drift_model.hpp"
#include "studies/setup/check_cost.hpp"

namespace fewread {
namespace {

constexpr double kOldest = 1000 * kSecondsPerYear;

Baseline read_baseline(const Settings& settings) {
  if (settings.has("baseline")) return chosen<Baseline>(settings, "baseline");
  return settings.number("age") > 0 || settings.has("assumed-age") ? Baseline::DriftModel : Baseline::Programmed;
}

void refuse_idle_physics(const Settings& settings, const TileSetup& setup) {
  if (!setup.pcm) {
    refuse_idle(settings,
                {"device", "programming-error", "drift", "clamp", "flicker-noise", "age", "scenario", "assumed-age"},
                "without --cell pcm");
    if (setup.baseline == Baseline::DriftModel) refuse_idle(settings, {"baseline"}, "without --cell pcm");
    return;
  }
  if (!setup.pcm->drift) refuse_idle(settings, {"scenario"}, "with --drift=false");
  if (!setup.pcm->drift && !setup.pcm->flicker)
    refuse_idle(settings, {"age", "assumed-age"}, "without drift or --flicker-noise");
  if (setup.age == 0) refuse_idle(settings, {"scenario"}, "at --age 0");
  if (setup.baseline == Baseline::Programmed) refuse_idle(settings, {"assumed-age"}, "under --baseline programmed");
}

void refuse_idle_arithmetic(const Settings& settings, Baseline baseline) {
  if (baseline == Baseline::LastCheck)
    refuse_idle(settings, {"reference-arithmetic"}, "under --baseline last-check, which subtracts stored reads");
  // The loop describes its tile apart from its reads, and keeps a reference of its own.
  if (!settings.declares("noise"))
    settings.reject("reference-arithmetic", "the loop computes its reference in fp32. Use table or budget.");
}

/// The time since the last check, where that matters to the tile; otherwise 0.
double read_check_interval(const Settings& settings, const TileSetup& setup) {
  if (setup.baseline != Baseline::LastCheck || !setup.pcm || !(setup.pcm->drift || setup.pcm->flicker)) {
    // A study that costs a chip's checks has its own use for the interval.
    if (!settings.declares("read-time"))
      refuse_idle(settings, {"check-interval"}, "without --baseline last-check on PCM cells that change with time");
    return 0;
  }
  if (!settings.has("check-interval"))
    settings.reject("baseline", "last-check needs the time since that check. Give --check-interval, such as 7d.");
  if (settings.number("check-interval") > setup.age) {
    settings.reject("check-interval", "the last check would be before programming. Give an --age of at least {}.",
                    format_duration(settings.number("check-interval")));
  }
  return settings.number("check-interval");
}

void describe_cells(const TileSetup& setup, std::vector<std::string>& parts) {
  if (setup.layout.devices > 1)
    parts.push_back(
        fmt::format("{} {} devices a cell", setup.layout.devices, setup.layout.binary ? "binary" : "equal"));
  if (!setup.pcm) return;
  parts.push_back(setup.age > 0 ? "PCM aged " + format_duration(setup.age) : "PCM just programmed");
  if (setup.inputs.size() > 1) parts.push_back("constants from " + setup.inputs.back());
  if (!setup.pcm->programming_error) parts.emplace_back("no programming error");
  if (!setup.pcm->drift) parts.emplace_back("no drift");
  if (!setup.pcm->clamp) parts.emplace_back("no clamp");
  if (setup.pcm->flicker) parts.emplace_back("1/f noise");
  if (setup.scenario.kind != Scenario::Kind::Iid) parts.push_back("scenario " + setup.scenario.name());
}

void describe_reads(const TileSetup& setup, std::vector<std::string>& parts) {
  const Periphery& periphery = setup.periphery;
  if (setup.reads.forward_only) parts.emplace_back("forward reads only");
  if (setup.reads.output_noise > 0) parts.push_back("output noise " + format_percent(setup.reads.output_noise));
  if (periphery.dac_bits > 0) parts.push_back(fmt::format("{}-bit DAC", periphery.dac_bits));
  if (periphery.adc_bits > 0) parts.push_back(fmt::format("{}-bit ADC", periphery.adc_bits));
  if (periphery.adc_range > 0) parts.push_back(fmt::format("ADC range {}", periphery.adc_range));
  if (periphery.ir_drop > 0) parts.push_back(fmt::format("IR drop {}", periphery.ir_drop));
}

std::optional<double> assumed_last_check(const TileSetup& setup) {
  if (setup.baseline != Baseline::LastCheck) return std::nullopt;
  return std::max(0.0, setup.assumed_age - setup.check_interval);
}

bool serves(Baseline baseline, const Method& method) { return baseline != Baseline::LastCheck || !method.adaptive; }

}  // namespace

Options TileSetup::options() {
  const Options cells{{.name = "encoding",
                       .kind = OptionKind::Choice,
                       .help = "one device against a fixed reference, or the difference of two",
                       .fallback = "offset",
                       .choices = {"offset", "pair"}},
                      {.name = "cell",
                       .kind = OptionKind::Choice,
                       .help = "exact devices, or phase-change memory with programming error and drift",
                       .fallback = "ideal",
                       .choices = {"ideal", "pcm"}}};
  const Options time{{.name = "age",
                      .kind = OptionKind::Duration,
                      .value_name = "T",
                      .help = "the time since programming, such as 1y",
                      .fallback = "0",
                      .max = kOldest},
                     {.name = "scenario",
                      .value_name = "NAME",
                      .help = "how drift varies over a tile: iid, gradient:RHO, cosine:RHO, hotspot:RHO or temperature",
                      .fallback = "iid"}};
  const Options baselines{{.name = "baseline",
                           .kind = OptionKind::Choice,
                           .help = "subtract the target weights, their expected values at this age, or the last "
                                   "check's reads (default: drift-model where an age is given, otherwise programmed)",
                           .choices = {"programmed", "drift-model", "last-check"}},
                          {.name = "assumed-age",
                           .kind = OptionKind::Duration,
                           .value_name = "T",
                           .help = "the age that the baseline believes (default: --age)",
                           .max = kOldest},
                          check_interval_option(),
                          reference_arithmetic_option()};
  return cells + layout_options() + pcm_options() + time + read_options() + fault_options() + baselines;
}

TileSetup::TileSetup(const Settings& settings)
    : layout(read_layout(settings, chosen<Encoding>(settings, "encoding"))),
      scenario(read_scenario(settings, "scenario", settings.text("scenario"))),
      periphery(read_periphery(settings)),
      reads(read_read_options(settings)),
      faults(read_fault_model(settings)),
      visible(settings.number("visible")),
      baseline(read_baseline(settings)),
      arithmetic(read_reference_arithmetic(settings)),
      age(settings.number("age")),
      assumed_age(settings.has("assumed-age") ? settings.number("assumed-age") : age) {
  if (settings.text("cell") == "pcm") {
    pcm = read_pcm(settings);
    inputs = pcm_files(settings);
  }
  refuse_idle_physics(settings, *this);
  if (arithmetic) refuse_idle_arithmetic(settings, baseline);
  check_interval = read_check_interval(settings, *this);
}

std::string TileSetup::describe() const {
  constexpr std::array kPatterns{"", "clustered faults", "dead rows", "dead columns"};
  std::vector<std::string> parts{layout.encoding == Encoding::Pair ? "pair encoding" : "offset encoding"};
  describe_cells(*this, parts);
  describe_reads(*this, parts);
  if (faults.pattern != FaultPattern::Random) parts.emplace_back(kPatterns.at(static_cast<size_t>(faults.pattern)));
  if (faults.high_share != FaultModel{}.high_share) parts.push_back(format_percent(faults.high_share) + " stuck high");
  if (baseline == Baseline::DriftModel) parts.emplace_back("against the drift model");
  if (baseline == Baseline::LastCheck) {
    parts.push_back(check_interval > 0 ? "against a check " + format_duration(check_interval) + " earlier"
                                       : "against the last check");
  }
  if (assumed_age != age) parts.push_back("assumed age " + format_duration(assumed_age));
  if (arithmetic) parts.push_back(fmt::format("reference in {} ({})", arithmetic->core.input.name, arithmetic->gpu));
  return join(parts, ", ");
}

std::shared_ptr<const Blueprint> TileSetup::blueprint(const Matrix& weights) const {
  return std::make_shared<Blueprint>(weights, layout, pcm, periphery);
}

std::shared_ptr<const Reference> TileSetup::model(const std::shared_ptr<const Blueprint>& blueprint) const {
  std::shared_ptr<const Reference> exact = blueprint;
  if (pcm && baseline != Baseline::Programmed)
    exact = std::make_shared<DriftModel>(blueprint, assumed_age, assumed_last_check(*this));
  return arithmetic ? reference_on(arithmetic->core, *exact, blueprint) : exact;
}

Matrix TileSetup::variances(const Blueprint& blueprint, const Reference& model) const {
  Matrix sum = departure_variances(blueprint, assumed_age, assumed_last_check(*this), baseline == Baseline::DriftModel);
  if (arithmetic) sum += rounding_variances(arithmetic->core, cell_values(model.cells()), model.top());
  return sum;
}

TileSetup TileSetup::at_age(double other_age) const {
  TileSetup other = *this;
  other.age = other_age;
  other.assumed_age = age > 0 ? assumed_age * other_age / age : assumed_age;
  return other;
}

void TileSetup::require_visible_faults(const Settings& settings) const {
  const Rails rails = layout.rails(1);
  const double largest = layout.scale(0, 0) * (rails.high - rails.low);
  if (largest >= visible) return;
  settings.reject(
      "visible",
      "a stuck device moves its cell by at most {:.3g} of the largest weight, so no fault would be visible at "
      "{:g}, and any design would seem to serve. Lower it.",
      largest, visible);
}

void TileSetup::require_usable(const Method& method) const {
  if (serves(baseline, method)) return;
  refuse(
      "--baseline last-check: {} chooses its probes as it reads, so the last check has no reads of them. Use bayes, or "
      "--baseline drift-model.",
      method.name);
}

std::vector<Method> TileSetup::usable(const Settings& settings, std::vector<Method> methods) const {
  if (!settings.changed("methods"))
    std::erase_if(methods, [&](const Method& method) { return !serves(baseline, method); });
  for (const Method& method : methods) require_usable(method);
  return methods;
}

void TileSetup::check_faults(const Settings& settings, Shape shape) const {
  const std::optional<Direction> sensed = faults.lines();
  if (!sensed) return;
  const int most = std::ranges::max(settings.counts("faults"));
  if (most > shape.outputs(*sensed)) {
    settings.reject("faults", "{} is more than the tile's {} {}. Give fewer faults or a larger tile.", most,
                    shape.outputs(*sensed), settings.text("fault-pattern"));
  }
}

}  // namespace fewread
