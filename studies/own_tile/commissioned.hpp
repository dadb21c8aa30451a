#pragma once

#include <filesystem>

#include "chip/commissioning.hpp"
#include "decoders/fault_map.hpp"
#include "studies/harness/study.hpp"

namespace fewread::studies {

/// What `commission` stores of a tile, in working units.
struct CommissionedTile {
  chip::Commissioning measured;
  double age = 0;  ///< in seconds since programming
  /// The reads hold only for these two, and for this scaling.
  double amplitude = 1;
  double gain = 1;
  bool scales_outputs = false;

  /// Its entries of run.json.
  TextMap description() const;
  /// Its matrices.
  void write(const std::filesystem::path& folder) const;
};

/// The names that `write` may use.
std::vector<std::string> names_of_commissioning();

/// The file of a commissioning's target weights. Refuses any other folder.
std::filesystem::path commissioned_reference(const std::filesystem::path& folder);

/// Refuses a folder that is not a whole commissioning of a tile with these target weights.
CommissionedTile read_commissioned(const std::filesystem::path& folder, const Matrix& weights);

}  // namespace fewread::studies
