#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/options.hpp"
#include "decoders/decoder.hpp"

namespace fewread {

/// What a method's list of designs may depend on.
struct DesignContext {
  Shape shape;
  int max_faults = 0;  ///< 0 for a method that takes no such hint
  bool forward_only = false;
  bool noisy_outputs = false;  ///< the outputs have noise or converters of their own, so a weaker probe loses signal
  InputLimits inputs;
};

/// Designs such as "r=4 M=2 R=16", from the cheapest up. In a long ladder, each rung must be better than the last.
using Ladder = std::vector<std::string>;

/// A family of decoders, and all that a study must know to tune and charge it.
struct Method {
  std::string name;
  std::string summary;
  std::string forward_form;      ///< the method to use without transposed reads; empty if this one takes none
  bool needs_noise = false;      ///< takes the noise hint, and is charged the calibration reads
  bool needs_bound = false;      ///< takes the hint on the number of faults
  bool names_rows = false;       ///< reports rows, not cells, and is scored on rows
  bool adaptive = false;         ///< its probes depend on its reads
  double calibration_f1 = 0.93;  ///< the cheapest design that reaches this on the calibration split is used
  Options design_options;
  std::function<std::vector<Ladder>(const DesignContext&)> ladders;
  std::function<std::shared_ptr<const Decoder>(const Settings& design, const DesignContext&)> make;
  /// It weighs each cell against the rails and gives probabilities, which a check may lower.
  bool weighs_rails = false;
  /// Decodes the reads of any probes. With it, a check can mend faulty reads and take more of them.
  std::shared_ptr<const FixedDecoder> for_any_probes;
  /// Raised when a release changes its answers, so that a rerun of an older claim can say so. Release 1.0 has 1.
  int revision = 1;

  bool callers_own = false;  ///< set when a caller offers it; its decoders then get a stream that leads nowhere

  /// Checks text such as "reads=8 probes=dense". A word alone, such as "dense", is the value of the choice that has it.
  Settings parse_design(const std::string& text) const;
  /// The same with these `reads`, and with the `usual` value for each of the method's options that the text leaves out.
  std::string complete_design(const std::string& text, std::optional<int> reads, const TextMap& usual) const;
};

/// The calibration F1 of our own methods. They may take any read count, so they need less margin than the paper's.
inline constexpr double kOwnCalibrationF1 = 0.92;

/// The inverse of Method::parse_design.
std::string format_design(const Settings& design);

/// "reads=N" followed by `rest`, for each whole N from 2 to `most`.
Ladder every_read_count(int most, const std::string& rest = "");
/// The same for a family of probes, in steps of 5% past 40 reads.
Ladder ladder_of_family(int most, const std::string& family, const std::string& rest = "");

/// Adds a ladder of `phased` probes, on a chip where a dense probe takes several phases.
std::vector<Ladder> with_phased(std::vector<Ladder> ladders, const DesignContext& context, bool forward_only);

/// The `reads` option of a design.
Option reads_option(std::string fallback);

/// Every method that fewread has, in the order of its tables.
const std::vector<Method>& builtin_methods();

}  // namespace fewread
