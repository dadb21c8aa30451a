#include "io/matrix_text.hpp"

#include <array>
#include <charconv>
#include <cmath>

#include "core/error.hpp"
#include "io/delimited.hpp"
#include "io/field_number.hpp"
#include "io/matrix_layout.hpp"

namespace fewread::io {
namespace {

constexpr size_t kRecordsSampled = 64;
constexpr size_t kMostValues = size_t{1} << 26;

/// Collects the rows of numbers, and then settles whether the first row and column are data.
class Body {
 public:
  Body(const MatrixLayout& layout, const std::string& name, char separator)
      : layout_(layout), name_(name), separator_(separator), skipped_(layout.index == IndexColumn::Present ? 1 : 0) {}

  void add(const Record& record) {
    if (record.fields.size() != layout_.width && is_caption(record)) {
      if (footer_.line == 0) footer_ = record;
      return;
    }
    const Record& checked = footer_.line == 0 ? record : footer_;
    if (checked.fields.size() != layout_.width) {
      refuse_ragged(name_, checked, checked.fields.size(), layout_.width, layout_.model_line);
    }
    if (values_.size() + layout_.width > kMostValues) {
      refuse("{}: has more than {} numbers, the limit for text. Save it as npy.", name_, kMostValues);
    }
    if (rows_ == 0) first_ = record;
    for (size_t c = skipped_; c < layout_.width; ++c) values_.push_back(number(record, c));
    first_column_whole_ = first_column_whole_ && is_plain_integer(record.fields[skipped_]);
    first_column_counts_ = first_column_counts_ && first_column_whole_ && continues_count();
    ++rows_;
  }

  Matrix finish(Shape expected) {
    marks_.check(name_, separator_);
    const Shape shape{rows_, static_cast<int>(layout_.width - skipped_)};
    const int top = drops_first_row(shape, expected) ? 1 : 0;
    const int left = drops_first_column(shape, expected) ? 1 : 0;
    Matrix matrix(shape, std::move(values_));
    if (top + left > 0) matrix = matrix.block({top, left}, {shape.rows - top, shape.cols - left});
    if (matrix.cols() != expected.cols) refuse_label_columns(matrix, static_cast<int>(skipped_) + left, name_);
    return matrix;
  }

 private:
  float number(const Record& record, size_t column) {
    const std::string& field = record.fields[column];
    const auto refuse_value = [&](std::string_view cause) {
      refuse("{}:{}: row {}, column {} (from 0) is {}, {}", name_, record.line, rows_, column - skipped_,
             field.empty() ? "empty" : excerpt(field), cause);
    };
    const auto value = parse_field<float>(field);
    if (!value) refuse_value("not a number. Write it like -0.5 or 1e-3.");
    if (!std::isfinite(*value)) refuse_value("not a finite 32-bit number. Give a value between -3.4e38 and 3.4e38.");
    if (!is_plain_integer(field)) {
      ++fractions_;
      marks_.note(field, record.line);
    } else if (separator_ == ',' && column > 0 && field.size() > 1 && field[0] == '0') {
      refuse_value("which looks like the end of a number with a decimal comma. Use decimal points.");
    }
    return *value;
  }

  bool continues_count() const {
    const float start = values_.front();
    return (start == 0 || start == 1) &&
           values_[rows_ * (layout_.width - skipped_)] == start + static_cast<float>(rows_);
  }

  /// A short run such as 1,2,3 among other whole numbers is ordinary data.
  bool stands_out(int length, Shape shape) const {
    return length >= 8 || (length >= 3 && fractions_ > 0) || (length == 2 && 2 * fractions_ > shape.cells());
  }

  /// A long count in whole numbers, beside values that are written with decimals, is no data.
  bool plainly_counts(int length, Shape shape) const { return length >= 8 && 3 * fractions_ > shape.cells(); }

  bool drops_first_row(Shape shape, Shape expected) const {
    if (layout_.has_header || shape.rows == 1 || shape.rows == expected.rows) return false;
    if (!counts_up(first_.fields, skipped_)) return false;
    if (shape.rows == expected.rows + 1 || plainly_counts(shape.cols, shape)) return true;
    if (!stands_out(shape.cols, shape)) return false;
    refuse(
        "{}:{}: this row counts up from {}, so it may be a header or data. Remove a header (pandas: header=False), or "
        "write data with decimal points.",
        name_, first_.line, first_.fields[skipped_]);
  }

  bool drops_first_column(Shape shape, Shape expected) const {
    if (skipped_ > 0 || shape.cols == 1 || shape.cols == expected.cols) return false;
    const bool likely = layout_.index == IndexColumn::Likely;
    if (first_column_counts_ && (likely || plainly_counts(shape.rows, shape))) return true;
    const bool candidate = first_column_counts_ || (likely && first_column_whole_);
    if (candidate && shape.cols == expected.cols + 1) return true;
    if (!candidate || (!likely && !stands_out(shape.rows, shape))) return false;
    refuse(
        "{}:{}: the first column may number the rows or be data. Remove an index (pandas: index=False), or write data "
        "with decimal points.",
        name_, first_.line);
  }

  const MatrixLayout& layout_;
  const std::string& name_;
  char separator_;
  size_t skipped_;
  std::vector<float> values_;
  int rows_ = 0;
  std::int64_t fractions_ = 0;  ///< numbers not written as plain integers
  bool first_column_whole_ = true;
  bool first_column_counts_ = true;
  Record first_;
  Record footer_;  ///< text below the numbers, which is an error if more numbers follow
  DecimalMarks marks_;
};

}  // namespace

Matrix parse_matrix_text(std::string_view text, const std::string& name, Shape expected) {
  const char separator = find_separator(text);
  RecordReader reader(text, separator, name);
  std::vector<Record> start;
  Record record;
  while (start.size() < kRecordsSampled && reader.next(record)) start.push_back(record);
  const MatrixLayout layout = find_matrix_layout(start, separator, name);
  Body body(layout, name, separator);
  for (size_t r = layout.first_row; r < start.size(); ++r) body.add(start[r]);
  while (reader.next(record)) body.add(record);
  return body.finish(expected);
}

std::string format_matrix_text(const Matrix& matrix) {
  std::string out;
  std::array<char, 32> digits{};
  for (int row = 0; row < matrix.rows(); ++row) {
    for (int col = 0; col < matrix.cols(); ++col) {
      const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), matrix(row, col)).ptr;
      const std::string_view number(digits.data(), end - digits.data());
      out += number;
      if (is_plain_integer(number)) out += ".0";  // so that 0, 1, 2 is never taken for a header or an index
      out += col + 1 < matrix.cols() ? ',' : '\n';
    }
  }
  return out;
}

}  // namespace fewread::io
