#include "studies/fit_device/measurements.hpp"

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cmath>
#include <map>

#include "core/error.hpp"
#include "core/quantities.hpp"
#include "core/text.hpp"
#include "io/csv_table.hpp"
#include "io/field_number.hpp"
#include "io/matrix_file.hpp"

namespace fewread::studies {
namespace {

using Words = std::vector<std::string>;

/// A negative factor marks a resistance, whose conductance is the factor's size over the number.
constexpr std::array<PhysicalUnit, 6> kResistances{
    {{"ohm", -1e6}, {"kohm", -1e3}, {"Mohm", -1}, {"Ω", -1e6}, {"kΩ", -1e3}, {"MΩ", -1}}};

/// "Target_G (uS)" gives target, g and us.
Words words_of(const std::string& heading) {
  Words words;
  boost::split(words, boost::to_lower_copy(heading), boost::is_any_of(" _-()[]/=@,"), boost::token_compress_on);
  std::erase(words, "");
  return words;
}

std::optional<double> factor_among(const std::string& word, std::span<const PhysicalUnit> units) {
  const auto found = std::ranges::find_if(units, [&](const PhysicalUnit& unit) {
    return boost::iequals(word, unit.name) ||
           (unit.name.size() > 2 && boost::iequals(word, std::string(unit.name) + "s"));
  });
  return found == units.end() ? std::nullopt : std::optional(found->factor);
}

std::optional<double> conductance_factor(const std::string& word) {
  if (word == "siemens") return 1e6;
  const auto factor = factor_among(word, kMicrosiemens);
  return factor ? factor : factor_among(word, kResistances);
}

std::optional<double> time_factor(const std::string& word) {
  static constexpr std::array<PhysicalUnit, 6> kSpelt{
      {{"sec"}, {"second"}, {"minute", 60}, {"hour", 3600}, {"hr", 3600}, {"day", kSecondsPerDay}}};
  const auto factor = factor_among(word, kTimeUnits);
  return factor ? factor : factor_among(word, kSpelt);
}

double microsiemens(double number, double factor) { return factor > 0 ? number * factor : -factor / number; }

/// The unit that ends a heading. One in brackets must be known.
std::optional<double> unit_of(const io::CsvFile& file, const std::string& heading, const auto& factor_of) {
  const Words words = words_of(heading);
  const std::optional<double> factor = words.size() > 1 ? factor_of(words.back()) : std::nullopt;
  if (!factor && (heading.ends_with(')') || heading.ends_with(']')))
    refuse("{}: the unit of the column {} is unknown. Give it in uS or in s.", file.name, excerpt(heading));
  return factor;
}

/// The time that heads a column, as in "1 d", "t=1s" or "g_100ms".
std::optional<double> time_in(const std::string& heading) {
  const std::string name(trim(heading.substr(0, heading.find_first_of("(["))));
  return parse_quantity(name.substr(name.find_last_of("_=@") + 1), kTimeUnits);
}

class TableReader {
 public:
  TableReader(const std::string& path, const MeasurementFiles& given)
      : file_(io::read_csv_file(path)), left_(file_.table.column_names()) {
    target_ =
        take(given.target_column, "target-column", {"target", "targets", "intended", "desired", "goal", "gtarget"});
    if (target_.empty())
      refuse_option("target-column",
                    "{} has no column called target, only {}. Name it, or give --targets for a matrix.", path,
                    join(left_, ", "));
    for (const std::string& heading : given.value_column.empty() && given.time_column.empty() ? left_ : Words()) {
      if (const auto time = time_in(heading)) values_.emplace_back(heading, time);
    }
    if (!values_.empty()) return;
    time_ = take(given.time_column, "time-column", {"time", "times", "t", "age", "delay", "elapsed"});
    if (given.value_column != "device") device_ = take("", nullptr, {"device", "cell", "address", "addr", "id"});
    std::string value = take(given.value_column, "value-column",
                             {"value", "values", "conductance", "g", "measured", "read", "resistance", "r"});
    if (value.empty() && left_.size() == 1) value = left_[0];
    if (value.empty())
      refuse_option("value-column", "{} has no column called value or conductance. Name the measured one.", path);
    values_.emplace_back(value, std::nullopt);
  }

  /// Returns whether the conductances had a unit.
  bool read(std::optional<double> time, std::optional<double> unit, std::vector<MeasuredDevice>& all,
            std::map<std::string, std::int64_t>& devices) const {
    const bool timed = !time_.empty() || values_[0].second;
    if (timed && time) refuse_option("times", "{} has its own. Leave this out.", file_.name);
    const std::optional<double> of_target = unit_of(file_, target_, conductance_factor);
    const double seconds = time_.empty() ? 1 : unit_of(file_, time_, time_factor).value_or(1);
    bool has_unit = of_target || unit;
    for (const auto& [column, own_time] : values_) {
      const bool may_have_unit = !own_time || column.find_first_of("([") != std::string::npos;
      const std::optional<double> of_value = unit_of(file_, may_have_unit ? column : "", conductance_factor);
      has_unit = has_unit || of_value || file_.table.column(column).type == ColumnType::Text;
      const double usual = unit.value_or(of_value.value_or(of_target.value_or(1)));
      for (size_t row = 0; row < file_.table.size(); ++row) {
        MeasuredDevice one{entry(row, target_, of_target.value_or(usual), kMicrosiemens),
                           time_.empty() ? own_time.value_or(time.value_or(0)) : entry(row, time_, seconds, kTimeUnits),
                           entry(row, column, of_value.value_or(usual), kMicrosiemens)};
        if (std::isnan(one.value)) continue;
        if (!(one.target >= 0 && one.time >= 0) || !(std::abs(one.value) + one.target < 1e9) || std::isinf(one.time))
          refuse("{}: a target and a time must be 0 or more, and a conductance below 1000 S. Mend or remove this row.",
                 file_.where(row));
        if (own_time) one.device = static_cast<std::int64_t>(row);
        if (!device_.empty())
          one.device = devices.try_emplace(file_.table.text(row, device_), std::ssize(devices)).first->second;
        all.push_back(one);
      }
    }
    return has_unit;
  }

 private:
  /// The one heading that is left with one of these words; empty for none. Several are refused, if an option can
  /// choose.
  std::string take(const std::string& named, const char* option, const Words& marks) {
    if (!named.empty()) file_.require_column(named);
    Words found;
    for (const std::string& heading : left_) {
      const Words words = words_of(heading);
      if (named.empty() ? std::ranges::find_first_of(words, marks) != words.end() : heading == named)
        found.push_back(heading);
    }
    if (option == nullptr)
      std::erase_if(found, [](const std::string& heading) {
        return std::ranges::any_of(words_of(heading), [](const std::string& word) {
          return word == "conductance" || word == "value" || word == "resistance";
        });
      });
    if (found.size() > 1 && option != nullptr)
      refuse_option(option, "in {}, it could be {}. Name one.", file_.name, join(found, " or "));
    if (found.size() != 1) return "";
    std::erase(left_, found[0]);
    return found[0];
  }

  double entry(size_t row, const std::string& column, double factor, std::span<const PhysicalUnit> units) const {
    if (file_.table.column(column).type != ColumnType::Text) return microsiemens(file_.number(row, column), factor);
    const std::string text(trim(file_.table.text(row, column)));
    if (const auto number = text.empty() ? NAN : io::parse_field<double>(text)) return microsiemens(*number, factor);
    if (const auto quantity = parse_quantity(text, units)) return *quantity;
    refuse("{}: {}: cannot read {}. Give a number, with or without a unit.", file_.where(row), column, excerpt(text));
  }

  io::CsvFile file_;
  Words left_;
  std::string target_;
  std::string time_;
  std::string device_;
  std::vector<std::pair<std::string, std::optional<double>>> values_;  ///< each with the time that heads it
};

void read_maps(const MeasurementFiles& given, double factor, std::vector<MeasuredDevice>& all) {
  if (given.times.empty())
    refuse_option("times", "a matrix does not say when it was measured. Give a time for each file.");
  const Matrix targets = read_matrix(given.targets);
  if (const float least = std::ranges::min(targets.values()); least < 0 || (least == 0 && factor < 0))
    refuse("{}: holds {:g}, which is no conductance. Give the devices' own values, and not weights.", given.targets,
           least);
  for (size_t f = 0; f < given.files.size(); ++f) {
    const Matrix map = read_matrix(given.files[f], targets.shape());
    if (map.shape() != targets.shape()) {
      refuse("{}: is {} x {}, and the targets are {} x {}. Give maps of the same devices.", given.files[f], map.rows(),
             map.cols(), targets.rows(), targets.cols());
    }
    if (factor < 0 && std::ranges::min(map.values()) <= 0)
      refuse("{}: holds a resistance of 0 or less. Check --unit.", given.files[f]);
    for (std::int64_t c = 0; c < std::ssize(map.values()); ++c)
      all.push_back(
          {microsiemens(targets.values()[c], factor), given.times[f], microsiemens(map.values()[c], factor), c});
  }
}

}  // namespace

std::vector<std::string> measurement_units() { return {"nS", "uS", "mS", "S", "ohm", "kohm", "Mohm"}; }

std::vector<MeasuredDevice> read_measurements(const MeasurementFiles& given) {
  if (!given.times.empty() && given.times.size() != given.files.size())
    refuse_option("times", "there are {} files and {} times. Give one for each.", given.files.size(),
                  given.times.size());
  const std::optional<double> unit = conductance_factor(given.unit);
  std::vector<MeasuredDevice> all;
  std::map<std::string, std::int64_t> devices;
  bool has_unit = unit.has_value();
  if (!given.targets.empty()) read_maps(given, unit.value_or(1), all);
  for (size_t f = 0; f < given.files.size() && given.targets.empty(); ++f)
    has_unit |= TableReader(given.files[f], given)
                    .read(given.times.empty() ? std::nullopt : std::optional(given.times[f]), unit, all, devices);
  if (all.empty()) refuse("{}: holds no measurement. Give rows with a target, a time and a value.", given.files[0]);
  // No array is built of devices beyond these, so such numbers are in another unit.
  if (const double largest = std::ranges::max(all, {}, &MeasuredDevice::target).target;
      !has_unit && (largest < 0.01 || largest > 5000))
    refuse_option("unit", "the largest target is {:g}, which is unlikely in uS. Give the unit.", largest);
  return all;
}

}  // namespace fewread::studies
