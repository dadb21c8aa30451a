#include "studies/locate/saving.hpp"

#include <algorithm>

#include "io/files.hpp"
#include "studies/chip/readings_files.hpp"
#include "studies/output_folder.hpp"

namespace fewread {
namespace {

namespace fs = std::filesystem;

/// A simulated check's reads can be made again, unless someone has since saved others in their place.
std::optional<fs::path> measured_reads_in(const fs::path& folder) {
  const bool simulated = described_in(folder, "study") == "locate" && described_in(folder, "settings/faults");
  for (const fs::path& file : files_of_reads(folder)) {
    if (!simulated || file.extension() != ".csv" || last_write_time(file) > last_write_time(folder / "run.json"))
      return file;
  }
  return std::nullopt;
}

void refuse_measured_reads(const fs::path& folder, const Settings& settings) {
  if (settings.flag("overwrite")) return;
  if (const auto file = measured_reads_in(folder)) {
    settings.reject("out", "{} holds measured reads, in {}. Give another folder, or add --overwrite to replace them.",
                    excerpt(folder.string()), excerpt(file->filename().string()));
  }
}

}  // namespace

const std::vector<std::string>& files_of_check() {
  static const std::vector<std::string> names{"summary.csv", "faults.csv", "outcome.csv",    "truth.csv",
                                              "results.h5",  "run.json",   "fault-map.json", "fault-map.svg"};
  return names;
}

std::vector<fs::path> inputs_of_check(const Settings& settings) {
  std::vector<fs::path> inputs = input_files(settings);
  if (!settings.has("previous")) return inputs;
  for (const Direction d : kDirections) {
    const ReadingsSource names = names_in(settings.text("previous"), d);
    inputs.insert(inputs.end(), {names.probes, names.outputs});
  }
  return inputs;
}

void refuse_folder_for_check(const fs::path& folder, const Settings& settings, bool recorded) {
  for (const std::string& name : files_of_check()) refuse_to_replace_input(folder / name);
  if (settings.has("previous") && same_file(folder, settings.text("previous")))
    settings.reject("out", "it would replace the reads of --previous, which this check needs. Give another folder.");
  if (!recorded) {
    for (const std::string& name : names_of_reads()) refuse_to_replace_input(folder / name);
    refuse_measured_reads(folder, settings);
  }
  refuse_other_result(folder, "locate", settings);
}

void refuse_to_replace_reads(const fs::path& folder, const Readings& readings, const Settings& settings) {
  if (!files_that_would_change(folder, readings).empty()) refuse_measured_reads(folder, settings);
}

}  // namespace fewread
