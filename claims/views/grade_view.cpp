#include "claims/views/grade_view.hpp"

#include <nlohmann/json.hpp>

#include "io/table_text.hpp"
#include "report/layout.hpp"

namespace fewread::claims {
namespace {

Table with_verdict(const Table& clauses, const std::string& verdict) {
  Columns columns = clauses.columns();
  columns.push_back({"verdict", ColumnType::Text, "of the whole claim"});
  Table table(columns);
  for (size_t r = 0; r < clauses.size(); ++r) {
    std::vector<Entry> row = clauses.row(r);
    row.emplace_back(verdict);
    table.add_row(row);
  }
  return table;
}

}  // namespace

std::string format_grade(const Criteria& criteria, const Grade& grade, std::string_view format) {
  return format_grade(criteria, grade, format, nlohmann::ordered_json::object());
}

std::string format_grade(const Criteria& criteria, const Grade& grade, std::string_view format,
                         const nlohmann::ordered_json& fields) {
  const Table clauses = clause_table(grade);
  if (format == "csv") return format_table(with_verdict(clauses, grade.verdict), format);
  if (format == "latex") {
    const std::string caption =
        fmt::format("{}: {} Clauses behind the verdict {}", criteria.id, criteria.claim, grade.verdict);
    return report::format_layout({{.caption = caption, .parts = {clauses}}}, format);
  }
  const std::string table = format_table(clauses, format);
  if (format == "json") {
    nlohmann::ordered_json object{{"id", criteria.id}, {"claim", criteria.claim}, {"verdict", grade.verdict}};
    if (!fields.empty()) object.update(fields);
    object["clauses"] = nlohmann::ordered_json::parse(table);
    return object.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
  }
  if (format == "markdown")
    return fmt::format("{}: {}\n\n{}\nVerdict: **{}**\n", markdown_text(criteria.id), markdown_text(criteria.claim),
                       table, grade.verdict);
  return fmt::format("{}: {}\n\n{}\nVerdict: {}\n", criteria.id, one_line(criteria.claim), table, grade.verdict);
}

}  // namespace fewread::claims
