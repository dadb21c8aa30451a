// Each verb is defined in the file of its name. It reads its options into a typed request, makes one typed call, and
// wraps the result in a Reply.
#pragma once

#include "api/verb.hpp"
#include "claims/registry.hpp"

namespace fewread::api {

Verb table_verb(const std::vector<Method>& methods);
Verb probes_verb();
Verb locate_verb(const std::vector<Method>& methods);
Verb commission_verb();
Verb watch_verb();
Verb budget_verb(const std::vector<Method>& methods);
Verb chip_verb();
Verb fit_device_verb();
Verb infer_verb();
Verb drift_verb();
Verb loop_verb(const std::vector<Method>& methods);
/// It starts a claim on any study among the others.
Verb new_verb(const std::vector<Verb>& others);
Verb register_verb();
Verb run_verb();
Verb submit_verb();
Verb show_verb();
Verb grade_verb();
Verb ledger_verb();
Verb report_verb();

/// The ledger and run folders of --ledger and --runs, with the caller's studies.
claims::Registry registry_of(const Invocation& invocation);

/// From the options of `grade`.
claims::MetricsFiles read_metrics_files(const Settings& settings);

}  // namespace fewread::api
