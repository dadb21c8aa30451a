#include "claims/starter.hpp"

#include <algorithm>

#include "claims/criteria.hpp"

namespace fewread::claims {
namespace {

constexpr const char* kHeader = R"(# Edit this claim, then 'fewread register' it and 'fewread run' it.
# Once it is registered, a change needs a new id and 'supersedes: {0}'. docs/topics/criteria.md has the syntax.
format: 1
id: "{0}"
)";

constexpr const char* kTableClaim =
    R"(claim: Transposed reads find 4 stuck cells with no more reads than forward reads alone.

study:                                  # the options of 'fewread table', without their dashes
  kind: table
  methods: [omp, omp-forward]
  faults: [4]
  noise: [1%]
  instances: 120

# KILL if a kill clause fires. PASS if every pass clause is met and every kill clause is clear. Else INCONCLUSIVE.
clauses:
  - id: fewer-reads
    role: pass                          # pass, kill or report
    metric: reads                       # a column of 'fewread table --format csv'
    where: {method: omp}                # for each column a value, a list, or {">=": 4}
    relative_to: {method: omp-forward}  # the ratio to this row; 'minus' gives the difference
    match_on: [noise, faults]           # the columns that pair the two rows
    aggregate: max                      # mean, median, min, max, sum or count
    compare: "<="
    threshold: 1

  - id: finds-too-little
    role: kill
    metric: f1
    where: {method: omp}
    aggregate: min
    bound: lower                        # this end of the 95% interval, in place of the mean
    compare: "<"
    threshold: 0.8

  - id: reads
    role: report                        # shown, with no bearing on the verdict
    metric: reads
    where: {method: omp}
    aggregate: mean
)";

std::string id_from(std::string_view name) {
  std::string id;
  for (const char c : name) {
    if (is_claim_id(id + c)) {
      id += c;
    } else if (!id.ends_with('-') && is_claim_id(id + '-')) {
      id += '-';
    }
  }
  return id.empty() ? "claim" : id;
}

/// A study that needs an input has no layout until it is given one.
std::string sample_metric(const studies::Study& study) {
  try {
    const studies::StudyLayout layout = study.plan(Settings(study.options));
    const auto found = std::ranges::find_if(layout.summary, [&](const Column& column) {
      return column.type == ColumnType::Real && std::ranges::count(layout.keys, column.name) == 0 &&
             std::ranges::count(layout.costs, column.name) == 0;
    });
    return found == layout.summary.end() ? "COLUMN" : found->name;
  } catch (const InputError&) {
    return "COLUMN";
  }
}

std::string generic_claim(const studies::Study& study) {
  std::string text = fmt::format("claim: Say here what the study will show.\n\nstudy:\n  kind: {}\n", study.name);
  for (const Option& option : study.options) {
    std::string value = option.fallback.empty() ? option.value_name : option.fallback;
    if (option.kind == OptionKind::Flag) value = "false";
    text += fmt::format("  # {}: {}  # {}\n", option.name, option.list && !option.sweeps ? "[" + value + "]" : value,
                        option.help);
  }
  return text + fmt::format(R"(
# PASS needs a clause whose role is pass. Change the role, and add 'compare' and 'threshold'.
clauses:
  - id: first
    role: report  # pass, kill or report
    metric: {}  # a column of 'fewread {} --format csv'
    aggregate: mean  # mean, median, min, max, sum or count
    # where: {{COLUMN: VALUE}}
    # compare: ">="
    # threshold: 0.9
)",
                            sample_metric(study), study.name);
}

}  // namespace

std::string starter_criteria(std::string_view name, const studies::Study& study) {
  return fmt::format(kHeader, id_from(name)) + (study.name == "table" ? kTableClaim : generic_claim(study));
}

}  // namespace fewread::claims
