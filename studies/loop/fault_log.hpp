#pragma once

#include <algorithm>
#include <map>

#include "decoders/fault_map.hpp"
#include "studies/loop/check_record.hpp"

namespace fewread::studies {

/// Follows each of a tile's visible faults from its arrival to its repair.
class FaultLog {
 public:
  const std::vector<FaultFate>& fates() const { return fates_; }

  void add(Cell cell, const FaultFate& fate) {
    live_[cell] = fates_.size();
    fates_.push_back(fate);
  }

  void note_found(const FaultMap& map, int check, float top) {
    const auto find = [&](size_t place, double deviation) {
      FaultFate& fate = fates_[place];
      if (std::isnan(fate.found_at_check))
        std::tie(fate.found_at_check, fate.found_deviation) = std::pair(check, deviation);
    };
    for (const Suspect& suspect : map.cells) {
      if (const auto own = live_.find(suspect.cell); own != live_.end()) find(own->second, suspect.deviation / top);
    }
    for (const Line line : map.lines) {
      for (const auto& [cell, place] : live_) {
        if (line.holds(cell)) find(place, NAN);
      }
    }
  }

  void note_repairs(double time, const auto& is_repaired) {
    std::erase_if(live_, [&](const auto& entry) {
      if (!is_repaired(entry.first)) return false;
      fates_[entry.second].repaired_at = time;
      return true;
    });
  }

  /// Into a record whose span began after `first_check`, and ends at `now`. Its counts are still sums.
  void add_to(CheckRecord& record, int first_check, double now) const {
    for (const FaultFate& fate : fates_) {
      const double found = std::isnan(fate.found_at_check) ? 0 : 1;
      const bool repaired = !std::isnan(fate.repaired_at);
      record.new_faults += fate.check > first_check ? 1 : 0;
      record.new_faults_found += fate.check > first_check ? found : 0;
      record.faults_so_far += 1;
      record.found_so_far += found;
      record.repaired_so_far += repaired ? 1 : 0;
      record.seconds_to_repair += repaired ? fate.repaired_at - fate.time : 0;
      record.seconds_live += (repaired ? fate.repaired_at : now) - fate.time;
    }
  }

 private:
  std::vector<FaultFate> fates_;
  std::map<Cell, size_t> live_;  ///< places among those
};

}  // namespace fewread::studies
