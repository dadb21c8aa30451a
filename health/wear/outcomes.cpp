#include "health/wear/outcomes.hpp"

#include <algorithm>

namespace fewread::health {

std::vector<WearOutcome> wear_outcomes(const Fleet& fleet, double threshold, double age) {
  double file_end = -HUGE_VAL;
  for (const WearRecord& record : fleet.units)
    file_end = std::max(file_end, record.first_time + record.readings.back().age);

  std::vector<WearOutcome> outcomes;
  double longest = 0;
  double first_survivor = HUGE_VAL;
  for (const WearRecord& record : fleet.units) {
    WearOutcome& outcome = outcomes.emplace_back(WearOutcome{.state = record.at(age)});
    const double start = outcome.state.age;
    if (reaches(outcome.state.wear, threshold) || start == record.readings.back().age) continue;
    const auto crossing =
        std::ranges::find_if(record.readings, [&](WearState reading) { return reaches(reading.wear, threshold); });
    outcome.survived = std::prev(crossing)->age - start;
    outcome.censoring = record.readings.back().age - start;
    longest = std::max(longest, outcome.censoring);
    if (crossing == record.readings.end()) {
      first_survivor = std::min(first_survivor, outcome.censoring);
      continue;
    }
    outcome.crossed = crossing->age - start;
    if (std::next(crossing) == record.readings.end())
      outcome.censoring = std::max(outcome.censoring, file_end - record.first_time - start);
  }
  for (WearOutcome& outcome : outcomes) {
    if (outcome.failed()) outcome.censoring = std::clamp(first_survivor, std::min(outcome.censoring, longest), longest);
  }
  return outcomes;
}

double usual_horizon(const std::vector<WearOutcome>& outcomes, const std::vector<size_t>& units, size_t needed) {
  std::vector<double> watched;
  for (const size_t unit : units) {
    if (outcomes[unit].counts()) watched.push_back(outcomes[unit].censoring);
  }
  if (watched.empty()) return 0;
  std::ranges::sort(watched, std::greater());
  return watched[std::min(std::max(needed, (watched.size() + 1) / 2), watched.size()) - 1];
}

}  // namespace fewread::health
