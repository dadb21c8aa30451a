// Probes and reads as files: forward-in.csv, forward-out.csv, transposed-in.csv and transposed-out.csv.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/reader.hpp"

namespace fewread::studies {

/// Where the probes and the reads of one direction are; both are empty if there are none.
struct ReadingsSource {
  std::string probes;
  std::string outputs;
};

ReadingsSource names_in(const std::filesystem::path& folder, Direction direction);
/// Those four names, and the two of a check's calibration reads.
std::vector<std::string> names_of_reads();
/// The folder's files of outputs, in any format, such as forward-out.npy.
std::vector<std::filesystem::path> files_of_reads(const std::filesystem::path& folder);

/// The files that a folder holds under the names above.
Both<ReadingsSource> readings_in(const std::filesystem::path& folder);

/// Refuses files that do not fit each other or a tile of this shape.
Readings read_readings(const Both<ReadingsSource>& sources, Shape shape);

/// Those of the folder's files that hold other values than write_readings would put there.
std::vector<std::filesystem::path> files_that_would_change(const std::filesystem::path& folder,
                                                           const Readings& readings);

/// Writes the matrices that have rows into `draft`, one probe or read a line. A file of `folder` that already holds the
/// same values stays as its owner wrote it.
void write_readings(const std::filesystem::path& draft, const std::filesystem::path& folder, const Readings& readings);

}  // namespace fewread::studies
