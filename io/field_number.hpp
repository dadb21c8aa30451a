// Numbers in the fields of text files, where the decimal mark may be a point or a comma.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fewread::io {

/// A float or a double, with either decimal mark. NA and its kin are NaN, and a value too large for T is infinite.
template <typename T>
std::optional<T> parse_field(std::string_view field);

/// Digits with an optional sign, and nothing else.
bool is_plain_integer(std::string_view field);

/// Watches a file's numbers for a comma or a point that may group thousands.
class DecimalMarks {
 public:
  void note(std::string_view number, size_t line);
  /// Refuses a mix of both marks, and commas that all look like 1,234 unless semicolons separate the fields.
  void check(const std::string& name, char separator) const;

 private:
  struct Example {
    std::string text;
    size_t line = 0;
  };

  Example point_;
  Example comma_;
  bool comma_is_decimal_ = false;
};

}  // namespace fewread::io
