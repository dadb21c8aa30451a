// One method on a Reader or on readings, against a Reference. The command serves every other form of `locate`.
#include "cli/command_line.hpp"
#include "python/bindings.hpp"
#include "python/own_methods.hpp"
#include "python/readers.hpp"
#include "report/localization_view.hpp"

namespace fewread {
namespace {

/// Counts the reads of one check, and takes the GIL for them, since other Python threads may hold the same Reader.
class CheckReader final : public Reader {
 public:
  explicit CheckReader(const ReaderHandle& inner)
      : Reader(inner.get().shape(), inner.get().forward_only()),
        inner_(inner),
        ranges_{inner.get().range(Direction::Forward), inner.get().range(Direction::Transposed)} {}

  OutputRange range(Direction direction) const override { return ranges_[direction]; }

 private:
  Matrix measure(Direction direction, const Matrix& probes, int repeats) override {
    const nb::gil_scoped_acquire gil;
    return inner_.get().read(direction, probes, repeats);
  }

  const ReaderHandle& inner_;
  Both<OutputRange> ranges_;
};

Settings settings_for_reference(const Words& words, const std::vector<Method>& offered) {
  const Options options = localization_options(offered);
  Settings settings = parse_command_line({.name = "locate", .options = options}, words).settings;
  constexpr std::array kUsed{"method",     "noise",     "reads",   "design",
                             "max-faults", "max-reads", "visible", "stuck-high-share"};
  for (const Option& option : options) {
    if (settings.given(option.name) && std::ranges::count(kUsed, option.name) == 0)
      settings.reject(option.name, "has no effect with a Reference. Leave it out, or give the reference as a matrix.");
  }
  return settings;
}

void require_shape(Shape of_reads, const Reference& reference) {
  if (of_reads == reference.shape()) return;
  refuse("the reads are of a {} x {} tile, but the reference is {} x {}. Its rows must be outputs.", of_reads.rows,
         of_reads.cols, reference.shape().rows, reference.shape().cols);
}

/// As JSON, and as --format asks.
std::pair<std::string, std::string> report(const Localization& result, const Settings& settings) {
  return {format_localization(result, "json"), format_localization(result, settings.text("format"))};
}

std::pair<std::string, std::string> locate_with_reader(const ReaderHandle& handle, const ReferenceHandle& known,
                                                       const Words& words, const nb::list& own) {
  const Reference& reference = known.get();
  CheckReader reader(handle);
  require_shape(reader.shape(), reference);
  const std::vector<Method> offered = methods_with(own);
  const Settings settings = settings_for_reference(words, offered);
  const PlannedCheck planned(
      settings, offered, {reference, reader.forward_only(), reader.range(Direction::Forward), handle.noisy_outputs});
  const nb::gil_scoped_release others_may_run;
  const CheckStreams streams{Stream(settings.integer("seed"))};
  return report({planned, reference, check(planned.plan, reader, reference, streams)}, settings);
}

Readings readings_of(nb::handle given) {
  Readings readings{.repeats = nb::cast<int>(given.attr("repeats"))};
  for (const Direction d : kDirections) {
    readings.probes[d] = matrix_of(nb::cast<Array<float>>(given.attr("probes")[name_of(d)]));
    readings.outputs[d] = matrix_of(nb::cast<Array<float>>(given.attr("outputs")[name_of(d)]));
    const auto [limit, step, input_step] = nb::cast<std::tuple<float, float, float>>(given.attr("ranges")[name_of(d)]);
    readings.range[d] = {limit, step, input_step};
  }
  return readings;
}

/// Python has checked that the readings' four matrices fit each other.
std::pair<std::string, std::string> locate_in_readings(nb::handle given, const ReferenceHandle& known,
                                                       const Words& words) {
  const Reference& reference = known.get();
  const Readings readings = readings_of(given);
  require_shape({readings.outputs.forward.cols(), readings.probes.forward.cols()}, reference);
  const Settings settings = settings_for_reference(words, builtin_methods());
  const PlannedCheck planned(
      settings, builtin_methods(),
      {.reference = reference, .range = readings.range.forward, .given_probes = "recorded reads"});
  const Method& method = *planned.plan.method;
  if (method.for_any_probes == nullptr)
    settings.reject("method", "{} needs probes of its own. Give a Reader, or use bayes.", method.name);
  if (planned.forward_only && readings.probes.transposed.rows() > 0)
    settings.reject("method", "{} takes no transposed reads. Use bayes or omp.", method.name);
  const nb::gil_scoped_release others_may_run;
  return report({planned, reference, check(planned.plan, readings, reference)}, settings);
}

}  // namespace

void bind_locate(nb::module_& module) {
  module.def("locate_with_reader", locate_with_reader);
  module.def("locate_in_readings", locate_in_readings);
}

}  // namespace fewread
