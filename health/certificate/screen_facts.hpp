// What screen streams establish about one part.
#pragma once

#include "health/certificate/fact.hpp"
#include "health/screen/screen_record.hpp"

namespace fewread::health {

struct ScreenStreams {
  std::vector<ScreenRecord> records;
  std::vector<Source> sources;  ///< of each record

  /// Sets the screen_ facts and burn_in_seconds from the streams of `identities`, and the stuck cells of a tile screen
  /// where a map has not given more. Any failure counts. A pass needs a complete run and a passed self-test.
  /// Returns findings that are no fact's.
  std::vector<std::string> read_into(const std::vector<std::string>& identities, FactSheet& facts) const;
};

bool is_screen_of(const ScreenRecord& record, const std::vector<std::string>& identities);

}  // namespace fewread::health
