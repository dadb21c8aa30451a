// The one way to run a method on a tile: hints, reads, the map, and a review of the map against the reads.
#pragma once

#include "decoders/answer.hpp"
#include "decoders/method.hpp"

namespace fewread::decoders {

/// The reads that measure_noise takes.
inline constexpr int kCalibrationReads = 8;

struct CheckPlan {
  const Method* method = nullptr;
  std::shared_ptr<const Decoder> decoder;
  /// A hint that the method does not declare is withheld from it. The noise is measured if it is needed and not here.
  Request request;
  bool noisy_outputs = false;  ///< as in DesignContext
  double high_share = 0.5;     ///< of faults, those that are believed to stick at the high rail

  /// A read past this many is refused. Calibration reads do not count.
  std::optional<int> most_reads;
  /// While more reads would help to decide, the check takes them, up to the cost of two full readouts.
  bool reads_on = false;
  /// It also reads on until a later check could decide against these reads, which double its noise variance.
  bool serves_later_check = false;
  std::optional<Probes> probes;  ///< in place of the decoder's own, which must then be a FixedDecoder

  enum class Depth : std::uint8_t {
    ListOnly,  ///< the method's own word, for a search among designs that needs no status
    Status,    ///< all of the Answer but smallest_deviation and half_deviation
    Whole,
  };
  Depth depth = Depth::Whole;
};

struct CheckStreams {
  /// The usual two children of one stream.
  explicit CheckStreams(Stream stream)
      : probes(stream.child("probes")), calibration(stream.child("calibration probes")) {}
  CheckStreams(Stream of_probes, Stream of_calibration) : probes(of_probes), calibration(of_calibration) {}

  Stream probes;
  Stream calibration;
};

/// The calibration reads come first, through `calibration_reader` if there is one.
Answer check(const CheckPlan& given, Reader& reader, const Reference& reference, CheckStreams streams,
             Reader* calibration_reader = nullptr);

/// The same on recorded reads, for a FixedDecoder.
Answer check(const CheckPlan& given, const Readings& readings, const Reference& reference);

/// The same on a tile whose every weight has been measured, in one direction or both, for a plan that reads the columns
/// one by one. The chip is learned first, so that its fields and channels are not taken for faults.
Answer check_measured_weights(const CheckPlan& given, const Both<Matrix>& weights, const Reference& reference);

}  // namespace fewread::decoders
