#include "studies/locate/saving.hpp"

#include <algorithm>

#include "io/file_set.hpp"
#include "io/files.hpp"
#include "io/matrix_file.hpp"
#include "io/source.hpp"
#include "studies/harness/result_files.hpp"
#include "studies/locate/learned_view.hpp"
#include "studies/locate/view.hpp"
#include "studies/own_tile/readings_files.hpp"

namespace fewread::studies {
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

void refuse_measured_reads(const fs::path& folder, bool overwrite) {
  if (overwrite) return;
  if (const auto file = measured_reads_in(folder)) {
    refuse_option("out", "{} holds measured reads, in {}. Give another folder, or add --overwrite to replace them.",
                  excerpt(folder.string()), excerpt(file->filename().string()));
  }
}

/// The files that a check writes beside its reads, apart from reference.npy. It removes those that it does not write.
const std::vector<std::string> kFilesOfCheck{"summary.csv", "faults.csv",   "outcome.csv",    "truth.csv",
                                             "results.h5",  "run.json",     "fault-map.json", "fault-map.svg",
                                             "field.csv",   "channels.csv", "chip.svg"};

}  // namespace

void CheckFolder::check_before() const {
  if (!io::same_file(folder / "reference.npy", io::file_of(reference)))
    io::refuse_to_replace_input(folder / "reference.npy");
  for (const std::string& name : kFilesOfCheck) io::refuse_to_replace_input(folder / name);
  if (io::same_file(folder, previous))
    refuse_option("out", "it would replace the reads of --previous, which this check needs. Give another folder.");
  if (io::same_file(folder, commissioned))
    refuse_option("out", "it would replace the commissioning, which every later check needs. Give another folder.");
  if (!recorded) {
    for (const std::string& name : names_of_reads()) io::refuse_to_replace_input(folder / name);
    refuse_measured_reads(folder, overwrite);
  }
  if (!overwrite) refuse_other_result(folder, kind);
}

void CheckFolder::refuse_to_replace_reads(const Readings& readings) const {
  if (!files_that_would_change(folder, readings).empty()) refuse_measured_reads(folder, overwrite);
}

void CheckFolder::save(const Localization& result, TextMap description) const {
  io::FileSet files(folder);
  const std::filesystem::path& draft = files.draft();
  std::vector<std::string> stale = kFilesOfCheck;
  // Reads of an earlier check must not pass for this one's. Recorded reads are their owner's to keep.
  if (!recorded) std::ranges::copy(names_of_reads(), std::back_inserter(stale));
  write_readings(draft, recorded ? folder : draft, result.answer.readings);
  if (result.calibration.count() > 0) {
    write_matrix(draft / "calibration-in.csv", result.calibration.probes.forward);
    write_matrix(draft / "calibration-out.csv", result.calibration.outputs.forward);
  }
  if (!io::same_file(folder / "reference.npy", io::file_of(reference)))
    write_matrix(draft / "reference.npy", result.reference);

  const StudyResult tables = localization_tables(result);
  io::write_file(draft / "fault-map.json", format_localization(result, "json"));
  io::write_file(draft / "fault-map.svg", draw_localization(tables));
  if (const std::string figure = draw_learned_chip(result.answer.map.chip, result.shape); !figure.empty())
    io::write_file(draft / "chip.svg", figure);
  std::ranges::copy(names_of_commissioning(), std::back_inserter(stale));
  if (result.commissioned) {
    result.commissioned->write(draft);
    description.merge(result.commissioned->description());
  }
  write_result_files(draft, tables, description);
  files.commit(stale);
}

}  // namespace fewread::studies
