#include "io/matrix_layout.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <map>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/field_number.hpp"

namespace fewread::io {
namespace {

constexpr std::array<std::string_view, 12> kIndexNames{"index", "idx",  "id",     "row",  "#",   "no",
                                                       "probe", "read", "sample", "line", "no.", "unnamed: 0"};

bool is_number(const std::string& field) { return parse_field<double>(field).has_value(); }

/// A number, or what may be a mistyped one.
bool looks_numeric(const std::string& field) {
  const size_t first = field.find_first_not_of("+-.$[( ");
  return is_number(field) || (first < field.size() && std::isdigit(static_cast<unsigned char>(field[first])) != 0);
}

bool is_labelled(const Record& record) { return !record.fields.empty() && !looks_numeric(record.fields[0]); }

bool is_clean_row(const Record& record) {
  const auto& fields = record.fields;
  return !fields.empty() && is_number(fields.back()) && std::all_of(fields.begin() + 1, fields.end(), is_number);
}

/// A row of the commonest form; in a tie, one without a label, and then the widest.
const Record& typical_row(const std::vector<Record>& records, const std::string& name) {
  using Form = std::pair<bool, size_t>;
  const auto form_of = [](const Record& record) { return Form{!is_labelled(record), record.fields.size()}; };
  std::vector<const Record*> rows;
  for (const Record& record : records) {
    if (is_clean_row(record)) rows.push_back(&record);
  }
  if (rows.empty()) {
    const auto damaged = std::ranges::find_if_not(records.rbegin(), records.rend(), is_caption);
    if (damaged == records.rend()) refuse("{}: has no rows of numbers. Check that it is the right file.", name);
    return *damaged;
  }
  std::map<Form, int> votes;
  for (const Record* row : rows) ++votes[form_of(*row)];
  return **std::ranges::max_element(rows, {},
                                    [&](const Record* row) { return std::pair{votes[form_of(*row)], form_of(*row)}; });
}

/// "row,0,1,2" above numbers, or ",0,1,2" above any index.
bool is_numbered_header(const Record& record, const Record& model) {
  if (record.fields.size() != model.fields.size() || !is_labelled(record) || !counts_up(record.fields, 1)) return false;
  return !is_labelled(model) || (record.fields[0].empty() && !model.fields[0].empty());
}

/// " 0 1 2" above rows that are one field longer.
bool is_short_numbered_header(const Record& record, const Record& model) {
  return record.fields.size() + 1 == model.fields.size() && record.fields.size() > 1 && record.fields[0] == "0" &&
         counts_up(record.fields, 0);
}

bool is_title(const Record& record, const Record& model) {
  const auto& fields = record.fields;
  if (fields.size() == model.fields.size()) return is_caption(record) && !std::ranges::all_of(fields, looks_numeric);
  if (is_caption(record)) return true;
  if (!is_labelled(record) || fields[0].empty()) return false;
  return !is_clean_row(record) || (!is_labelled(model) && fields.size() == 2);
}

/// Without this, an empty first or last column would pass for a margin or a trailing separator.
bool names_empty_column(const Record& header, const Record& model) {
  const size_t width = header.fields.size();
  if (width > model.fields.size()) return width == model.written;
  return width == model.fields.size() && model.fields[0].empty() && !header.fields[0].empty();
}

IndexColumn index_under(const Record& header, const Record& model, char separator) {
  if (header.fields.size() != model.fields.size()) {
    // R's write.table gives the index no field. A title of as many words has no quotes.
    const bool names = header.fields.size() > 1 && (separator != ' ' || header.quoted || !is_caption(header));
    return names ? IndexColumn::Likely : IndexColumn::Unmarked;
  }
  if (header.fields.size() == 1) return IndexColumn::Unmarked;
  // ",1,2" may also be data that lacks its first value, so numbers below it must count.
  if (!is_caption(header)) return IndexColumn::Likely;
  std::string corner = header.fields[0];
  if (corner.empty()) return IndexColumn::Present;
  std::ranges::transform(corner, corner.begin(), [](unsigned char c) { return std::tolower(c); });
  return std::ranges::find(kIndexNames, corner) != kIndexNames.end() ? IndexColumn::Likely : IndexColumn::Unmarked;
}

struct ColumnRun {
  bool never_falls = true;
  bool always_rises = true;
  bool numbers_rows = true;  ///< 0, 1, 2 ... or 1, 2, 3 ..., which was taken for data because it has decimals
  float least = HUGE_VALF;   ///< in magnitude
  float most = 0;
};

ColumnRun column_run(const Matrix& matrix, int col) {
  ColumnRun run{.numbers_rows = matrix(0, col) == 0 || matrix(0, col) == 1};
  for (int row = 0; row < matrix.rows(); ++row) {
    const float value = matrix(row, col);
    run.least = std::min(run.least, std::abs(value));
    run.most = std::max(run.most, std::abs(value));
    if (row == 0) continue;
    const float step = value - matrix(row - 1, col);
    run.never_falls = run.never_falls && step >= 0;
    run.always_rises = run.always_rises && step > 0;
    run.numbers_rows = run.numbers_rows && step == 1;
  }
  return run;
}

}  // namespace

void refuse_label_columns(const Matrix& matrix, int dropped, const std::string& name) {
  constexpr int kEdgeColumns = 4;
  constexpr int kTellingRows = 12;  // values in no order rise so long once in 12! = 5e8 columns
  constexpr float kFarLarger = 1e4;
  const int middle = matrix.cols() / 2;
  if (matrix.rows() < 2 || matrix.cols() < 4) return;
  const ColumnRun values = column_run(matrix, middle);
  const auto is_label = [&](int col) {
    const ColumnRun run = column_run(matrix, col);
    // Seconds since 1970 may stand still in 32 bits, and are known by their size.
    return (run.never_falls && values.most > 0 && run.least > kFarLarger * values.most) ||
           (run.always_rises && !run.numbers_rows && !values.never_falls && matrix.rows() >= kTellingRows);
  };
  int first = 0;  // the values are the columns from `first` up to `end`
  int end = matrix.cols();
  for (int inward = 0; inward < std::min(kEdgeColumns, middle); ++inward) {
    if (is_label(inward)) first = inward + 1;
    if (is_label(matrix.cols() - 1 - inward)) end = matrix.cols() - 1 - inward;
  }
  std::vector<std::string> labels;
  for (int col = 0; col < matrix.cols(); ++col) {
    if (col < first || col >= end)
      labels.push_back(fmt::format("column {} (from {:g})", dropped + col + 1, matrix(0, col)));
  }
  if (labels.empty()) return;
  refuse(
      "{}: {} may hold an address or a time, and no values. Keep only columns {} to {}, as 'cut -f {}-{}' does, or if "
      "all are values, save the matrix as npy.",
      name, join(labels, " and "), dropped + first + 1, dropped + end, dropped + first + 1, dropped + end);
}

bool is_caption(const Record& record) {
  return !record.fields.empty() && std::ranges::none_of(record.fields, is_number);
}

bool counts_up(const std::vector<std::string>& fields, size_t first) {
  if (first >= fields.size()) return false;
  const size_t start = fields[first] == "0" ? 0 : 1;
  for (size_t c = first; c < fields.size(); ++c) {
    if (fields[c] != std::to_string(start + c - first)) return false;
  }
  return true;
}

MatrixLayout find_matrix_layout(const std::vector<Record>& records, char separator, const std::string& name) {
  const Record& model = typical_row(records, name);
  if (model.fields.empty()) refuse("{}:{}: the row has no values. Give numbers, or remove it.", name, model.line);
  MatrixLayout layout{.width = model.fields.size(), .model_line = model.line};
  const bool indexed = is_labelled(model) || is_plain_integer(model.fields[0]);
  for (; &records[layout.first_row] != &model; ++layout.first_row) {
    const Record& record = records[layout.first_row];
    const bool numbered = indexed && (is_numbered_header(record, model) || is_short_numbered_header(record, model));
    if (!numbered && !is_title(record, model)) break;
    const size_t width = record.fields.size();
    if (names_empty_column(record, model)) {
      refuse("{}:{}: a column that line {} names has no value. Fill it or remove it.", name, model.line, record.line);
    }
    if (width != layout.width && width + 1 != layout.width) continue;
    layout.has_header = numbered || (width == layout.width && separator != ' ');
    if (layout.index == IndexColumn::Unmarked) layout.index = index_under(record, model, separator);
  }
  if (is_labelled(model)) layout.index = IndexColumn::Present;
  return layout;
}

}  // namespace fewread::io
