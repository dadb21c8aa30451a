#include "studies/own_tile/readings_files.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/matrix_file.hpp"

namespace fewread::studies {
namespace {

using NamedMatrix = std::pair<std::filesystem::path, const Matrix*>;

/// The matrices that have rows, with their files' names.
std::vector<NamedMatrix> files_for(const Readings& readings) {
  std::vector<NamedMatrix> files;
  for (const Direction d : kDirections) {
    if (readings.probes[d].rows() > 0) files.emplace_back(names_in("", d).probes, &readings.probes[d]);
    if (readings.outputs[d].rows() > 0) files.emplace_back(names_in("", d).outputs, &readings.outputs[d]);
  }
  return files;
}

bool already_holds(const std::filesystem::path& file, const Matrix& matrix) {
  try {
    return std::ranges::equal(read_matrix(file, matrix.shape()).values(), matrix.values());
  } catch (const InputError&) {
    return false;
  }
}

/// One vector a line, each with an entry for every line that `sensed` senses.
Matrix read_vectors(const std::string& source, int count, Shape shape, Direction sensed, const std::string& what) {
  const int width = shape.outputs(sensed);
  Matrix vectors = read_matrix(source, {count, width});
  if (vectors.cols() == width) return vectors;
  if (vectors.shape() == Shape{width, 1}) return vectors.transposed();
  std::string cure = "Check that the files are of the same tile.";
  if (vectors.rows() == width) cure = fmt::format("The file looks transposed: save one {} a line.", what);
  if (vectors.cols() == shape.inputs(sensed)) {
    cure = "The reference looks transposed (its rows must be outputs), or the files of probes and reads are swapped.";
  }
  refuse("{}: is {} x {}, but a {} has {} values, one for each {} of the {} x {} reference. {}", source, vectors.rows(),
         vectors.cols(), what, width, sensed == Direction::Forward ? "row" : "column", shape.rows, shape.cols, cure);
}

}  // namespace

ReadingsSource names_in(const std::filesystem::path& folder, Direction direction) {
  return {folder / fmt::format("{}-in.csv", name_of(direction)),
          folder / fmt::format("{}-out.csv", name_of(direction))};
}

std::vector<std::string> names_of_reads() {
  std::vector<std::string> names{"calibration-in.csv", "calibration-out.csv"};
  for (const Direction d : kDirections) names.insert(names.end(), {names_in("", d).probes, names_in("", d).outputs});
  return names;
}

std::vector<std::filesystem::path> files_of_reads(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code absent;
  for (const auto& file : std::filesystem::directory_iterator(folder, absent)) {
    const std::string name = file.path().filename();
    if ((name.starts_with("forward-out.") || name.starts_with("transposed-out.")) && file.is_regular_file() &&
        file.file_size() > 0)
      files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

Both<ReadingsSource> readings_in(const std::filesystem::path& folder) {
  Both<ReadingsSource> sources;
  std::error_code absent;
  for (const Direction d : kDirections) {
    if (std::filesystem::exists(names_in(folder, d).outputs, absent)) sources[d] = names_in(folder, d);
  }
  return sources;
}

Readings read_readings(const Both<ReadingsSource>& sources, Shape shape) {
  Readings readings;
  for (const Direction d : kDirections) {
    const auto& [probes, outputs] = sources[d];
    if (probes.empty()) continue;
    readings.probes[d] = read_vectors(probes, 0, shape, opposite(d), fmt::format("{} probe", name_of(d)));
    const int count = readings.probes[d].rows();
    if (count > kMaxLines) refuse("{}: has {} probes. Give {} at most.", probes, count, kMaxLines);
    if (readings.probes[d].max_abs() == 0) refuse("{}: every entry is 0. Give the probes that were applied.", probes);
    readings.outputs[d] = read_vectors(outputs, count, shape, d, fmt::format("{} read", name_of(d)));
    if (readings.outputs[d].rows() != count) {
      refuse("{}: has {} reads, but {} has {} probes. Give one read for each probe, in the same order.", outputs,
             readings.outputs[d].rows(), probes, count);
    }
  }
  return readings;
}

std::vector<std::filesystem::path> files_that_would_change(const std::filesystem::path& folder,
                                                           const Readings& readings) {
  std::vector<std::filesystem::path> files;
  for (const auto& [name, matrix] : files_for(readings)) {
    if (exists(folder / name) && !already_holds(folder / name, *matrix)) files.push_back(folder / name);
  }
  return files;
}

void write_readings(const std::filesystem::path& draft, const std::filesystem::path& folder, const Readings& readings) {
  for (const auto& [name, matrix] : files_for(readings)) {
    if (!already_holds(folder / name, *matrix)) write_matrix(draft / name, *matrix);
  }
}

}  // namespace fewread::studies
