// Lines of fields as programs and spreadsheets save them. Matrices and tables of named columns are both read with it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fewread::io {

/// The separator that splits the first lines most evenly: a tab, ';', ',', or ' ' for runs of blanks.
char find_separator(std::string_view text);

struct Record {
  size_t line = 0;                  ///< where it starts, from 1
  std::vector<std::string> fields;  ///< without the empty ones at the end
  size_t written = 0;               ///< the number of fields with them
  bool quoted = false;              ///< some field is in quotes
  bool unfinished = false;          ///< the text ends within this line
  std::string_view comment;         ///< the comment line just above, without its mark
};

/// Splits text into records, passing over comments and blank lines.
class RecordReader {
 public:
  RecordReader(std::string_view text, char separator, std::string name);

  /// False at the end of the text.
  bool next(Record& record);

 private:
  /// Returns how many fields were written as "".
  size_t parse(std::string_view line, Record& record);

  std::string_view rest_;
  char separator_;
  std::string name_;
  size_t line_ = 0;
};

/// Refuses a record whose number of fields, `found`, differs from that of line `model_line`.
[[noreturn]] void refuse_ragged(const std::string& name, const Record& record, size_t found, size_t expected,
                                size_t model_line);

}  // namespace fewread::io
