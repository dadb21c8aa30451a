#include <algorithm>

#include "cli/study_verb.hpp"
#include "io/file_set.hpp"
#include "io/files.hpp"
#include "io/matrix_file.hpp"
#include "io/source.hpp"
#include "report/localization_view.hpp"
#include "studies/chip/readings_files.hpp"
#include "studies/locate/saving.hpp"
#include "studies/output_folder.hpp"
#include "studies/result_files.hpp"

namespace fewread {
namespace {

void save(const std::filesystem::path& folder, const Localization& result, const Settings& settings) {
  FileSet files(folder);
  const std::filesystem::path& draft = files.draft();
  std::vector<std::string> stale = files_of_check();
  // Reads of an earlier check must not pass for this one's. Recorded reads are their owner's to keep.
  const bool recorded = source_of(settings) == ReadSource::Recorded;
  if (!recorded) std::ranges::copy(names_of_reads(), std::back_inserter(stale));
  write_readings(draft, recorded ? folder : draft, result.answer.readings);
  if (result.calibration.count() > 0) {
    write_matrix(draft / "calibration-in.csv", result.calibration.probes.forward);
    write_matrix(draft / "calibration-out.csv", result.calibration.outputs.forward);
  }
  if (!same_file(folder / "reference.npy", file_of(settings.text("reference"))))
    write_matrix(draft / "reference.npy", result.reference);

  const StudyResult tables = localization_tables(result);
  write_file(draft / "fault-map.json", format_localization(result, "json"));
  write_file(draft / "fault-map.svg", draw_localization(tables));
  const Options options = options_in_effect(settings, builtin_methods());
  write_result_files(draft, tables, describe_run("locate", options, settings, settings.integer("seed")));
  files.commit(stale);
}

Exit locate(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  const InputGuard guard(inputs_of_check(settings));
  const bool recorded = source_of(settings) == ReadSource::Recorded;
  const auto folder = output_folder(settings);
  if (folder) {
    if (!same_file(*folder / "reference.npy", file_of(settings.text("reference"))))
      refuse_to_replace_input(*folder / "reference.npy");
    refuse_folder_for_check(*folder, settings, recorded);
  }
  ReadJournal journal(settings.text("out"));
  const Localization result = locate_faults(settings, builtin_methods(), settings.integer("seed"), journal);
  if (folder && recorded) refuse_to_replace_reads(*folder, result.answer.readings, settings);

  // Neither a failed disk nor a closed pipe may cost the other's copy of the answer.
  std::optional<std::string> unsaved;
  try {
    if (folder) save(*folder, result, settings);
    journal.discard();
  } catch (const std::exception& error) {
    unsaved = error.what();
  }
  for (const std::string& remark : result.remarks) fmt::print(stderr, "fewread: {}\n", remark);
  fmt::print("{}", format_localization(result, settings.text("format")));
  if (settings.text("format") == "csv") {
    if (!result.decided()) fmt::print(stderr, "fewread: {}.\n", name_of(result.answer.map.status()));
    for (const Cause& cause : result.answer.causes) fmt::print(stderr, "fewread: {}\n", cause.text);
  }
  if (unsaved) {
    throw std::runtime_error(fmt::format("the map is printed, but not saved in {}: {}.{}", folder->string(), *unsaved,
                                         journal.whereabouts()));
  }
  return result.decided() ? Exit::Done : Exit::CheckFailed;
}

}  // namespace

Verb locate_verb() {
  return {.name = "locate",
          .summary = "Find the stuck cells of one tile",
          .description =
              "With --reference, checks your own tile, from recorded reads or through the instrument of --hardware. "
              "With --faults, simulates a tile and prints what was found beside the truth. Where it can read, it "
              "reads on while that helps. Exits with 1 if the reads do not decide, or too many cells have changed for "
              "a map.",
          .examples = {"fewread locate --faults 16", "fewread locate --faults 16 --reads 6 --out miss",
                       "fewread locate --reference w.csv --forward-in in.csv --forward-out out.csv",
                       "fewread locate --reference w.csv --hardware 'python3 instrument.py' --method adaptive"},
          .options = localization_options(builtin_methods()) +
                     Options{out_option("also write the reads, and the fault map as CSV, JSON, HDF5 and SVG"),
                             overwrite_option()},
          .run = locate};
}

}  // namespace fewread
