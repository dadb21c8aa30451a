#pragma once

#include "decoders/method.hpp"
#include "studies/setup/tile_arithmetic.hpp"
#include "studies/setup/tile_options.hpp"

namespace fewread {

/// What is subtracted from a tile's reads.
enum class Baseline : std::uint8_t { Programmed, DriftModel, LastCheck };

/// Everything about a simulated tile but its weights, its number of faults and its read noise.
struct TileSetup {
  /// Every group of tile_options.hpp, with the encoding, the kind of cell, one age, one scenario and the baseline.
  static Options options();
  explicit TileSetup(const Settings& settings);
  TileSetup() = default;

  /// "offset encoding", and whatever else differs from the published tile.
  std::string describe() const;

  std::shared_ptr<const Blueprint> blueprint(const Matrix& weights) const;
  /// The baseline's Reference. Under last-check, the model that a LastCheck takes.
  std::shared_ptr<const Reference> model(const std::shared_ptr<const Blueprint>& blueprint) const;
  /// How far each healthy cell may lie from the baseline, as departure_variances() gives it, with the reference's
  /// rounding.
  Matrix variances(const Blueprint& blueprint, const Reference& model) const;

  /// The same tile at another age, which the baseline misjudges by the same factor.
  TileSetup at_age(double other_age) const;

  /// Refuses a tile on which no fault can be visible, for a study that sizes something.
  void require_visible_faults(const Settings& settings) const;
  /// Refuses a method that the baseline cannot serve.
  void require_usable(const Method& method) const;
  /// The methods of --methods. Those that the baseline cannot serve are refused, or left out of the default list.
  std::vector<Method> usable(const Settings& settings, std::vector<Method> methods) const;
  /// Refuses more dead lines in --faults than the tile has lines.
  void check_faults(const Settings& settings, Shape shape) const;

  CellLayout layout;
  std::optional<Pcm> pcm;
  Scenario scenario;
  Periphery periphery;
  ReadOptions reads;
  FaultModel faults;
  double visible = 0.1;
  Baseline baseline = Baseline::Programmed;
  std::optional<ReferenceUnit> arithmetic;  ///< none for fp32
  double age = 0;                           ///< in seconds, like the next two
  double assumed_age = 0;
  double check_interval = 0;
  std::vector<std::string> inputs;  ///< the files that were read
};

}  // namespace fewread
