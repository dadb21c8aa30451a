#include "cli/study_verb.hpp"
#include "decoders/probe_plan.hpp"
#include "io/file_set.hpp"
#include "io/table_text.hpp"
#include "studies/chip/readings_files.hpp"
#include "studies/locate/saving.hpp"
#include "studies/output_folder.hpp"

namespace fewread {
namespace {

Option count_option(Direction direction, const char* help) {
  return {.name = name_of(direction),
          .kind = OptionKind::Integer,
          .value_name = "N",
          .help = help,
          .fallback = "0",
          .max = kMaxLines};
}

Exit write_probes(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  if (!settings.has("tile")) refuse("give the tile's shape as --tile OUTPUTSxINPUTS, such as --tile 192x320.");
  const Both<int> counts{settings.count("forward"), settings.count("transposed")};
  if (counts.forward + counts.transposed == 0) refuse("give the number of probes, such as --forward 8 --transposed 8.");
  const auto folder = output_folder(settings);
  if (!folder) refuse("give the folder to write to as --out DIR.");

  Readings readings{.probes = ProbePlan(counts, settings.text("family"))
                                  .draw(settings.shape("tile"), Stream(settings.integer("seed")).child("probes"))};
  Table files({{"file", ColumnType::Text}, {"probes", ColumnType::Integer}, {"entries", ColumnType::Integer}});
  for (const Direction d : kDirections) {
    Matrix& probes = readings.probes[d];
    probes *= static_cast<float>(settings.number("amplitude"));
    if (probes.rows() > 0)
      files.add_row({(*folder / fmt::format("{}-in.csv", name_of(d))).string(), probes.rows(), probes.cols()});
  }
  // Outputs must not stand beside other probes than those that gave them.
  std::vector<std::string> stale;
  for (const std::filesystem::path& changed : files_that_would_change(*folder, readings)) {
    refuse_to_replace_reads(*folder, readings, settings);
    refuse_other_result(*folder, "probes", settings);
    for (const Direction d : kDirections) {
      if (changed == names_in(*folder, d).probes) stale.push_back(names_in("", d).outputs);
    }
  }
  FileSet written(*folder);
  write_readings(written.draft(), *folder, readings);
  written.commit(stale);
  fmt::print("{}", format_table(files, settings.text("format")));
  return Exit::Done;
}

}  // namespace

Verb probes_verb() {
  Option family = probe_family_option("coded");
  family.name = "family";
  family.help += "; graded needs the fewest reads, and a DAC with many levels";
  return {.name = "probes",
          .summary = "Write the vectors to apply to your own tile",
          .description =
              "Writes forward-in.csv and transposed-in.csv, one probe a line. Apply each to the tile, record the "
              "outputs, and give both to locate. The same seed gives the same probes.",
          .examples = {"fewread probes --tile 192x320 --forward 8 --transposed 8 --out check"},
          .options = {{.name = "tile",
                       .kind = OptionKind::Shape,
                       .value_name = "ROWSxCOLS",
                       .help = "outputs x inputs of the tile"},
                      count_option(Direction::Forward, "probes that drive the columns"),
                      count_option(Direction::Transposed, "probes that drive the rows"),
                      family,
                      {.name = "amplitude",
                       .kind = OptionKind::Number,
                       .value_name = "X",
                       .help = "the largest entry, such as your read voltage",
                       .fallback = "1",
                       .min = 1e-15,
                       .max = 1e15},
                      out_option("the folder to write to"),
                      overwrite_option()},
          .run = write_probes};
}

}  // namespace fewread
