#pragma once

#include <cstdint>
#include <string>

#include "core/options.hpp"
#include "core/random.hpp"
#include "core/reader.hpp"

namespace fewread::decoders {

/// Whether a method reads in both directions or forward only.
enum class Sides : std::uint8_t { Both, Forward };

/// The `probes` option of a design.
Option probe_family_option(std::string fallback);

/// A number of fixed probes of one family, shared between the directions.
class ProbePlan {
 public:
  ProbePlan(Both<int> counts, std::string family, InputLimits limits = {})
      : counts_(counts), family_(std::move(family)), limits_(limits) {}
  /// From a design's `reads` and `probes`. Forward gets the odd read, and phased reads go by the groups of lines.
  ProbePlan(const Settings& design, Sides sides, InputLimits limits);

  Probes draw(Shape shape, Stream stream) const;

 private:
  Both<int> counts_;
  std::string family_;
  InputLimits limits_;
  bool by_groups_ = false;
};

}  // namespace fewread::decoders
