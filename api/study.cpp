#include "api/study.hpp"

#include "io/files.hpp"
#include "report/study_run.hpp"
#include "studies/catalogue.hpp"
#include "studies/output_folder.hpp"

namespace fewread {

StudyTables v1::run_study(const std::string& name, const Flags& flags, const std::vector<Method>& own) {
  const std::vector<Method> methods = detail::methods_with(own);
  const Study study = study_named(studies(methods), name);
  const Settings settings = detail::settings_of(
      flags, study.options + Options{detail::seed_option(),
                                     {.name = "threads", .kind = OptionKind::Integer, .fallback = "0", .max = 1024},
                                     {.name = "out"},
                                     overwrite_option()});
  RunRequest request{.seed = static_cast<std::uint64_t>(settings.integer("seed")),
                     .threads = settings.count("threads"),
                     .tell = [](const std::string& news) { fmt::print(stderr, "fewread: {}\n", news); }};
  if (settings.has("out")) {
    // A journal is matched by settings and commit, so it could not tell that the caller's decoder has changed.
    if (!own.empty()) settings.reject("out", "cannot resume your own methods. Save the tables with format_table.");
    request.out = settings.text("out");
    check_output_folder(*request.out);
  }
  StudyResult result = fewread::run_study(study, settings, request);
  return {std::move(result.summary), std::move(result.instances), std::move(result.extras), std::move(result.notes)};
}

}  // namespace fewread
