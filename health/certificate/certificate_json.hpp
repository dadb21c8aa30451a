// A certificate as it is stored, and the check of a stored one against its inputs.
#pragma once

#include "core/table.hpp"
#include "health/certificate/certificate.hpp"

namespace fewread::health {

/// Holds no time of its own, so the same inputs give the same bytes.
std::string certificate_json(const Certificate& certificate);

struct Replay {
  /// `item`, `stored` and `now` of each input that changed, or if none did, of each value that differs.
  Table differences;
  std::string verdict;  ///< as stored
};

/// Makes a stored certificate again from the files that it names. The release that made it may differ.
Replay replay_certificate(const std::string& path);

}  // namespace fewread::health
