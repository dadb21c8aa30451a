#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "claims/grading.hpp"

namespace fewread::claims {

/// The claim, its clauses and the verdict. CSV has a row for each clause, with the verdict in a last column.
std::string format_grade(const Criteria& criteria, const Grade& grade, std::string_view format);

/// The same; the entries of the object `fields` are added to the JSON, and left out of the other formats.
std::string format_grade(const Criteria& criteria, const Grade& grade, std::string_view format,
                         const nlohmann::ordered_json& fields);

}  // namespace fewread::claims
