#include "api/chip_from_settings.hpp"
#include "api/chip_options.hpp"
#include "api/verbs.hpp"
#include "decoders/probe_plan.hpp"
#include "io/file_set.hpp"
#include "studies/harness/result_files.hpp"
#include "studies/locate/saving.hpp"
#include "studies/own_tile/readings_files.hpp"

namespace fewread::api {
namespace {

Option count_option(Direction direction, const char* help) {
  return option::integer(name_of(direction), help, 0, kMaxLines).by_default("0");
}

Reply write_probes(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  if (!settings.has("tile")) refuse("give the tile's shape as --tile OUTPUTSxINPUTS, such as --tile 192x320.");
  const Both<int> counts{settings.count("forward"), settings.count("transposed")};
  if (counts.forward + counts.transposed == 0) refuse("give the number of probes, such as --forward 8 --transposed 8.");
  const auto folder = invocation.output_folder();
  if (!folder && !invocation.caller.takes_arrays) refuse("give the folder to write to as --out DIR.");

  Readings readings{.probes = decoders::ProbePlan(counts, settings.text("family"), read_inputs(settings).limits())
                                  .draw(settings.shape("tile"), Stream(settings.integer("seed")).child("probes"))};
  Table files({{"file", ColumnType::Text}, {"probes", ColumnType::Integer}, {"entries", ColumnType::Integer}});
  for (const Direction d : kDirections) {
    Matrix& probes = readings.probes[d];
    probes *= static_cast<float>(settings.number("amplitude"));
    if (probes.rows() > 0)
      files.add_row(
          {(folder.value_or("") / fmt::format("{}-in.csv", name_of(d))).string(), probes.rows(), probes.cols()});
  }
  Reply reply = reply_of(files);
  reply.probes = readings.probes;
  if (!folder) return reply;
  // Outputs must not stand beside other probes than those that gave them.
  std::vector<std::string> stale;
  for (const std::filesystem::path& changed : studies::files_that_would_change(*folder, readings)) {
    studies::CheckFolder{*folder, settings.flag("overwrite")}.refuse_to_replace_reads(readings);
    if (!settings.flag("overwrite")) studies::refuse_other_result(*folder, "probes");
    for (const Direction d : kDirections) {
      if (changed == studies::names_in(*folder, d).probes) stale.push_back(studies::names_in("", d).outputs);
    }
  }
  io::FileSet written(*folder);
  studies::write_readings(written.draft(), *folder, readings);
  written.commit(stale);
  return reply;
}

}  // namespace

Verb probes_verb() {
  Option family = decoders::probe_family_option("coded");
  family.name = "family";
  family.help += "; graded needs the fewest reads, and a DAC with many levels";
  return {
      .name = "probes",
      .summary = "Write the vectors to apply to your own tile",
      .description =
          "Writes forward-in.csv and transposed-in.csv, one probe a line. Apply each to the tile, record the "
          "outputs, and give both to locate. The same seed gives the same probes.",
      .examples = {"fewread probes --tile 192x320 --forward 8 --transposed 8 --out check"},
      .options =
          Options{
              {"tile", OptionKind::Shape, "ROWSxCOLS", "outputs x inputs of the tile"},
              count_option(Direction::Forward, "probes that drive the columns"),
              count_option(Direction::Transposed, "probes that drive the rows"),
              family,
              option::number("amplitude", "the largest entry, such as your read voltage", 1e-15, 1e15).by_default("1"),
              options_named(array_options(), {"chip"})[0],
              out_option("the folder to write to"),
              overwrite_option()} +
          input_options(),
      .run = write_probes};
}

}  // namespace fewread::api
