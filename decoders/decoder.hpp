#pragma once

#include <functional>
#include <optional>

#include "core/random.hpp"
#include "core/reference.hpp"
#include "decoders/fault_map.hpp"
#include "decoders/noise.hpp"

namespace fewread {

/// What a decoder is asked to find, and the hints that its Method declares.
struct Request {
  double visible = 0.1;               ///< the least deviation that counts, in units of the largest weight
  std::optional<int> max_faults;      ///< hint: a bound on the number of faults
  std::optional<Noise> noise;         ///< hint: from calibration reads or from the user
  const Readings* earlier = nullptr;  ///< reads that another job took at this check, which a decoder may use too
  bool chip_known = false;            ///< what the reads show of the chip is already in them and in the reference
};

/// The chance that a decoder lists a lone fault in this cell, with this deviation in the units of the weights.
using ListingChance = std::function<double(Cell cell, double deviation)>;

/// One method at one design. It holds no state, so threads may share it.
class Decoder {
 public:
  virtual ~Decoder() = default;
  virtual FaultMap locate(Reader& reader, const Reference& reference, const Request& request, Stream stream) const = 0;
  /// For a decoder whose own rule finds much less than its reads hold. Without one, a check takes it to find what a
  /// matched filter would. The request has the noise.
  virtual ListingChance listing_chance(const Reference& /*reference*/, const Request& /*request*/) const { return {}; }
};

/// A decoder whose probes do not depend on the reads, so that it also serves for recorded ones.
class FixedDecoder : public Decoder {
 public:
  virtual Probes design(Shape shape, Stream stream) const = 0;
  virtual int repeats() const { return 1; }
  virtual FaultMap decode(const Readings& readings, const Reference& reference, const Request& request) const = 0;

  FaultMap locate(Reader& reader, const Reference& reference, const Request& request, Stream stream) const final {
    return decode(read_all(reader, design(reader.shape(), stream), repeats()), reference, request);
  }
};

}  // namespace fewread
