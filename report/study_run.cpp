#include "report/study_run.hpp"

#include "io/file_set.hpp"
#include "io/files.hpp"
#include "io/hash.hpp"
#include "prereg/commit.hpp"
#include "report/study_view.hpp"
#include "studies/executor/journal.hpp"
#include "studies/output_folder.hpp"
#include "studies/ranks/ranks.hpp"
#include "studies/result_files.hpp"

namespace fewread {

StudyResult run_study(const Study& study, const Settings& settings, const RunRequest& request) {
  const InputGuard guard(input_files(settings));
  if (request.out) {
    for (const char* name : {"summary.csv", "results.h5", "run.json"}) refuse_to_replace_input(*request.out / name);
    refuse_other_result(*request.out, study.name, settings);
  }
  std::optional<ResumedLevel> level;
  std::optional<Journal> journal;
  if (request.out && !piped_input(study, settings)) {
    auto description = describe_run(study.name, study.options, settings, request.seed);
    description["commit"] = commit();
    const StudyLayout layout = study.plan(settings);
    for (const std::string& file : layout.inputs) description["inputs"] += sha256_of_file(file);
    for (const auto& [name, value] : layout.implied) description["implied/" + name] = value;
    level.emplace(*request.out, description);
    journal.emplace(*request.out, description, request.tell);
  }
  Executor executor = journal ? Executor(request.threads).resuming(*journal) : Executor(request.threads);
  StudyResult result = across_ranks(study).run(settings, request.seed, executor);
  if (request.show) request.show(result);
  if (request.out) {
    FileSet files(*request.out);
    write_result_files(files.draft(), result, describe_run(study.name, study.options, settings, request.seed));
    for (const auto& [name, svg] : draw_study(study.name, result)) write_file(files.draft() / name, svg);
    files.commit();
  }
  if (journal) journal->remove();
  return result;
}

}  // namespace fewread
