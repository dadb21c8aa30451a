#include "studies/harness/study_run.hpp"

#include "core/text.hpp"
#include "io/file_set.hpp"
#include "io/files.hpp"
#include "io/hash.hpp"
#include "studies/harness/commit.hpp"
#include "studies/harness/journal.hpp"
#include "studies/harness/result_files.hpp"
#include "studies/harness/study_view.hpp"

namespace fewread::studies {

std::optional<std::string> piped_input(const Options& options, const Settings& settings) {
  for (const Option& option : options) {
    std::error_code missing;
    if (option.kind == OptionKind::Input && std::filesystem::is_other(settings.text(option.name), missing))
      return option.name;
  }
  return std::nullopt;
}

StudyRun run_and_save(const Study& study, const Settings& settings, const RunRequest& request) {
  if (request.out) {
    for (const char* name : {"summary.csv", "results.h5", "run.json"}) io::refuse_to_replace_input(*request.out / name);
    if (!request.overwrite) refuse_other_result(*request.out, study.name);
  }
  const auto described = [&] {
    TextMap description = describe_run(study.name, study.options, settings, request.seed);
    std::vector<std::string> hashes;
    for (const auto& [method, hash] : request.decoders) hashes.push_back(fmt::format("{}:{}", method, hash));
    if (!hashes.empty()) description["settings/decoders"] = join(hashes, ",");
    return description;
  };
  std::optional<ResumedLevel> level;
  std::optional<Journal> journal;
  if (request.out && !piped_input(study.options, settings)) {
    TextMap description = described();
    description["commit"] = commit();
    const StudyLayout layout = study.plan(settings);
    for (const std::string& file : layout.inputs) description["inputs"] += io::sha256_of_file(file);
    for (const auto& [name, value] : layout.implied) description["implied/" + name] = value;
    level.emplace(*request.out, description);
    journal.emplace(*request.out, description, request.tell);
  }
  Executor executor = journal ? Executor(request.threads).resuming(*journal) : Executor(request.threads);
  StudyRun done{study.run(settings, request.seed, executor)};
  if (!request.out) return done;
  done.unsaved = failure_of([&] {
    io::FileSet files(*request.out);
    write_result_files(files.draft(), done.result, described());
    for (const auto& [name, svg] : draw_study(study.view, done.result)) io::write_file(files.draft() / name, svg);
    files.commit();
    if (journal) journal->remove();
  });
  return done;
}

}  // namespace fewread::studies
