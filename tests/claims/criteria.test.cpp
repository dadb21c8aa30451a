#include "claims/criteria.hpp"

#include "api/catalogue.hpp"
#include "claims/starter.hpp"
#include "tests/testing.hpp"

namespace fewread {
namespace {

studies::StudyLayout layout_for(const studies::Study& study, const claims::Criteria& criteria) {
  Settings settings(study.options);
  if (criteria.study) io::apply_mapping(*criteria.study, settings, {"kind"});
  return study.plan(settings);
}

std::string table_refusal(const std::string& test) {
  return refusal([&] {
    const claims::Criteria criteria =
        claims::parse_criteria("id: x\nclaim: y\nclauses:\n  - {id: a, role: report, " + test + "}\n", "c.yaml");
    claims::check_criteria(criteria, layout_for(api::all_studies().front(), criteria));
  });
}

TEST_CASE("a clause is checked against the study before it runs") {
  CHECK(table_refusal("metric: f1, where: {method: omp}, aggregate: min, bound: lower, cluster: layer") == "no error");
  CHECK(mentions(table_refusal("metric: f1, where: {method: opm}"), "c.yaml:4: the study has no method 'opm'"));
  CHECK(mentions(table_refusal("metric: f1, where: {method: opm}"), "Did you mean 'omp'"));
  CHECK(mentions(table_refusal("metric: f1, where: {noise: low}"), "not a value"));
  CHECK(mentions(table_refusal("metric: design, aggregate: min"), "holds text"));
  CHECK(mentions(table_refusal("metric: f1"), "several rows"));
  CHECK(mentions(table_refusal("metric: f1, aggregate: min, minus: {faults: 1}"), "several partners"));
  CHECK(mentions(table_refusal("metric: max_reads, aggregate: min, bound: lower"), "instances have no column"));
}

TEST_CASE("the starting files fit their study") {
  studies::Study study = api::all_studies().front();
  for (const char* name : {"table", "another"}) {
    study.name = name;
    const claims::Criteria criteria = claims::parse_criteria(claims::starter_criteria("-a b", study), "c.yaml");
    CHECK(criteria.id == "a-b");
    CHECK(refusal([&] { claims::check_criteria(criteria, layout_for(study, criteria)); }) == "no error");
  }
}

}  // namespace
}  // namespace fewread
