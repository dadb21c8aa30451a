// The wear records of a set of like units.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fewread::health {

/// All that a model needs of a unit's history. The default is a new unit, or one that was seen once.
struct WearState {
  double age = 0;   ///< from the first reading to the last
  double wear = 0;  ///< gained in that time

  auto operator<=>(const WearState&) const = default;
};

struct WearRecord {
  std::string unit;
  std::vector<WearState> readings;  ///< counted from the first, which is {0, 0}; ages rise and wear never falls
  double first_time = 0;            ///< the first reading on the file's own scales
  double first_wear = 0;
  size_t pinned = 0;  ///< readings at the end that a full counter held back, which a fit leaves out

  /// The last reading no later than `age`.
  WearState at(double age) const;
  /// The same record without its later readings.
  WearRecord until(double age) const;
};

struct Fleet {
  std::string name;                ///< for messages
  std::vector<WearRecord> units;   ///< in the order of their names
  std::string time_unit;           ///< "days" where the file has dates or durations; empty where none is known
  double step = 0;                 ///< of a counter that stands still at times; 0 where wear always rises
  std::vector<std::string> notes;  ///< sentences on what was done with awkward records

  /// Refuses a name that the fleet lacks.
  const WearRecord& unit(std::string_view unit_name) const;
  Fleet without(std::string_view unit_name) const;
};

/// A fleet of these records, with `step` and `pinned` found from them, and notes on both.
Fleet make_fleet(std::string name, std::vector<WearRecord> units);

/// wear >= threshold, forgiving the rounding of a subtraction.
inline bool reaches(double wear, double threshold) { return wear >= threshold * (1 - 1e-9); }

}  // namespace fewread::health
