#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/yaml_document.hpp"
#include "studies/harness/study.hpp"

namespace fewread::claims {

struct Clause;

/// A criteria file: a claim, the study that tests it, and the clauses that decide it.
struct Criteria {
  std::string id;  ///< safe as a file name
  std::string claim;
  std::string supersedes;             ///< the id of the claim that this is a new version of, or empty
  std::string replicates;             ///< the outside result that this restates, or empty
  std::optional<io::YamlNode> study;  ///< `kind` and the study's options
  std::vector<std::shared_ptr<const Clause>> clauses;
};

/// Up to 100 letters, digits, dots, dashes and underscores, starting with a letter or a digit.
bool is_claim_id(std::string_view text);

/// Checks all that needs no study. `name` is the file's name in messages.
Criteria parse_criteria(std::string_view text, const std::string& name, io::OpenQuotes quotes = io::OpenQuotes::Refuse);

/// Checks every column, label and cluster key against what the study will return.
void check_criteria(const Criteria& criteria, const studies::StudyLayout& layout);

}  // namespace fewread::claims
