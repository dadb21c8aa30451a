#pragma once

#include "api/read_chip.hpp"
#include "api/verbs.hpp"

namespace fewread::api {

/// Completes a verb that has its `study`: its name, its options with --out and --timing, its sweeps, and what it does.
Verb study_verb(Verb verb);

/// A study from its edge, which reads settings into a typed plan, and the typed call that runs the plan.
template <typename Plan>
studies::Study study_of(std::string name, const Options& options, const auto& read_plan,
                        studies::StudyResult (*run)(const Plan&, std::uint64_t, studies::Executor&),
                        studies::StudyView view) {
  return {std::move(name), swept(options),
          [read_plan](const Settings& settings) {
            return settings.placing_errors([&] { return read_plan(settings).layout(); });
          },
          [read_plan, run](const Settings& settings, std::uint64_t seed, studies::Executor& executor) {
            return settings.placing_errors([&] { return run(read_plan(settings), seed, executor); });
          },
          view};
}

}  // namespace fewread::api
