#include "api/catalogue.hpp"

#include "api/verbs.hpp"
#include "health/tensor_cores/reference_arithmetic.hpp"
#include "health/verbs.hpp"

namespace fewread::api {

std::vector<Verb> verbs(const std::vector<Method>& methods) {
  std::vector<Verb> all{table_verb(methods), probes_verb(),        locate_verb(methods), commission_verb(),
                        watch_verb(),        budget_verb(methods), infer_verb(),         drift_verb(),
                        loop_verb(methods),  chip_verb(),          fit_device_verb()};
  return joined({all,
                 {new_verb(all), register_verb(), run_verb(), submit_verb(), grade_verb(), ledger_verb(), report_verb(),
                  show_verb()},
                 {health::screen_verb(), health::mma_verb(), health::wear_verb(), health::certify_verb()}});
}

std::vector<studies::Study> all_studies(const std::vector<Method>& methods) {
  std::vector<studies::Study> all;
  for (const Verb& verb : verbs(methods)) {
    if (!verb.study.name.empty()) all.push_back(verb.study);
  }
  return all;
}

Verb find_verb(std::string_view name, const std::vector<Verb>& among) {
  for (const Verb& verb : among) {
    if (verb.name == name) return verb;
  }
  refuse("{} is not a verb{}. {}", excerpt(name), name.starts_with('-') ? ", and the verb comes first" : "",
         suggest(name, among, &Verb::name));
}

std::shared_ptr<const chip::Arithmetic> arithmetic_named(const std::string& text) {
  return health::tensor_core_arithmetic(text);
}

Matrix mma_matrices(const Settings& settings, const Matrix& a, const Matrix& b, const Matrix& c) {
  return health::multiply_matrices(settings, a, b, c);
}

std::vector<std::uint32_t> mma_words(const Settings& settings, std::span<const std::uint32_t> rows, size_t width) {
  return health::dot_words(settings, rows, width);
}

}  // namespace fewread::api
