#include "io/delimited.hpp"

#include <algorithm>
#include <array>
#include <boost/spirit/home/x3.hpp>
#include <map>

#include "core/error.hpp"
#include "core/text.hpp"

namespace fewread::io {
namespace {

constexpr size_t kLinesSampled = 64;
constexpr size_t kMostFields = 1U << 17;
constexpr size_t kLongestRecordBytes = 8U << 20;

/// Takes the first line off `text`, with its LF, CRLF or CR.
std::string_view take_line(std::string_view& text) {
  size_t end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin();
  end += text.substr(end).starts_with("\r\n") ? 2 : 1;
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(line.size());
  return line;
}

/// "#3,0.5" and a spreadsheet's "#N/A" may be data, so they are not comments.
bool is_comment(std::string_view line, char separator) {
  if (line.starts_with("//")) return true;
  if (!line.starts_with('#') && !line.starts_with('%')) return false;
  if (line.size() == 1 || line[1] == ' ' || line[1] == line[0]) return true;
  const size_t word_end = line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ", 1);
  if (word_end > 1 && word_end < line.size() && word_end == line.find_first_of("/!?")) return false;
  return separator == ' ' || line.find(separator) == std::string_view::npos;
}

/// `line` with the lines of `rest` that a quoted field runs on into. The inch mark in 8" opens no field.
std::string_view with_continuation(std::string_view line, std::string_view& rest) {
  const size_t quote = line.find('"');
  if (quote == std::string_view::npos || (quote > 0 && line.find_first_of(",;\t ", quote - 1) != quote - 1))
    return line;
  for (auto quotes = std::ranges::count(line, '"'); quotes % 2 == 1 && !rest.empty();) {
    const std::string_view more = take_line(rest);
    quotes += std::ranges::count(more, '"');
    line = {line.data(), line.size() + more.size()};
  }
  return line;
}

size_t count_separators(std::string_view line, char separator) {
  size_t count = 0;
  bool quoted = false;
  char previous = 0;
  for (const char c : line) {
    if (c == '"') quoted = !quoted;
    const bool padding = c == '\t' && (previous == ',' || previous == ';');
    if (c == separator && !quoted && !padding) ++count;
    previous = c;
  }
  return count;
}

/// Drops the blanks around a field that nobody can see: those that pasting from a page or a spreadsheet leaves.
void drop_hidden_blanks(std::string& text) {
  static constexpr std::array<std::string_view, 8> kBlanks{" ",      "\u00A0", "\u2007", "\u2009",
                                                           "\u200B", "\u202F", "\u3000", "\uFEFF"};
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return;
  std::string_view kept = text;
  for (size_t before = 0; before != kept.size();) {
    before = kept.size();
    for (const std::string_view blank : kBlanks) {
      if (kept.starts_with(blank)) kept.remove_prefix(blank.size());
      if (kept.ends_with(blank)) kept.remove_suffix(blank.size());
    }
  }
  text = std::string(kept);
}

struct Field {
  std::string text;
  bool quoted = false;
  bool closed = true;
  bool more = false;  ///< a separator follows
};

/// RFC 4180, except that blanks around a field are dropped and a quote that cannot end a field is text.
Field take_field(const char*& at, const char* end, char separator) {
  namespace x3 = boost::spirit::x3;
  const auto between = x3::lit(separator) | x3::lit(separator == ' ' ? '\t' : separator);
  const auto blank = (x3::lit(' ') | '\t') - between;
  const auto stop = *blank >> &(between | x3::eol | x3::eoi);
  const auto closing = '"' >> stop;
  Field field;
  field.quoted = x3::parse(at, end, *blank >> '"');
  if (field.quoted) {
    x3::parse(at, end, *(('"' >> x3::char_('"')) | (x3::char_ - closing)), field.text);
    field.closed = x3::parse(at, end, closing);
  } else {
    x3::parse(at, end, *blank);
    const char* const start = at;
    x3::parse(at, end, *(x3::char_ - between - x3::eol));
    field.text.assign(start, at);
    field.text.erase(field.text.find_last_not_of(" \t") + 1);
  }
  drop_hidden_blanks(field.text);
  field.more = x3::parse(at, end, between);
  return field;
}

}  // namespace

char find_separator(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty() && lines.size() < kLinesSampled) {
    const std::string_view line = take_line(text);
    const std::string_view content = trim(line);
    if (content.empty() || is_comment(content, ' ')) continue;
    lines.push_back(with_continuation(line, text).substr(0, kLongestRecordBytes));
  }
  char best = ' ';
  size_t best_votes = 0;
  for (const char separator : {'\t', ';', ','}) {
    std::map<size_t, size_t> votes;
    size_t lines_with = 0;
    size_t last = 0;
    size_t most = 0;
    for (const std::string_view line : lines) {
      last = count_separators(line, separator);
      if (last > 0) most = std::max(most, ++votes[last]);
      if (count_separators(trim(line), separator) > 0) ++lines_with;
    }
    const bool plausible = 2 * lines_with > lines.size() || (lines_with > 0 && last > 0);
    if (plausible && most > best_votes) {
      best = separator;
      best_votes = most;
    }
  }
  return best;
}

RecordReader::RecordReader(std::string_view text, char separator, std::string name)
    : rest_(text), separator_(separator), name_(std::move(name)) {}

size_t RecordReader::parse(std::string_view line, Record& record) {
  record.line = line_;
  record.fields.clear();
  record.quoted = line.find('"') != std::string_view::npos;
  const char* const text_end = line.data() + line.size() + rest_.size();
  const char* const end = line.data() + std::min(line.size() + rest_.size(), kLongestRecordBytes + 1);
  const char* at = line.data();
  size_t empty_in_quotes = 0;
  Field field;
  do {
    field = take_field(at, end, separator_);
    if (field.quoted && field.text.empty()) ++empty_in_quotes;
    if (field.quoted || !field.text.empty() || separator_ != ' ') record.fields.push_back(std::move(field.text));
  } while (field.more && record.fields.size() <= kMostFields);
  record.written = record.fields.size();
  if (record.written > kMostFields || (at == end && end != text_end)) {
    refuse("{}:{}: the row is over {} fields or {} MiB, the limit. Write one row a line, and close every quote.", name_,
           record.line, kMostFields, kLongestRecordBytes >> 20U);
  }
  if (!field.closed) refuse("{}:{}: a quote is never closed. Close it or remove it.", name_, record.line);
  for (; at >= line.data() + line.size() && !rest_.empty(); ++line_) line = take_line(rest_);
  record.unfinished = at == text_end;
  return empty_in_quotes;
}

bool RecordReader::next(Record& record) {
  record.comment = {};
  while (!rest_.empty()) {
    const std::string_view line = take_line(rest_);
    const std::string_view content = trim(line);
    ++line_;
    if (content.empty()) continue;
    if (is_comment(content, separator_)) {
      record.comment = trim(content.substr(content.starts_with("//") ? 2 : 1));
      continue;
    }
    const size_t empty_in_quotes = parse(line, record);
    while (!record.fields.empty() && record.fields.back().empty()) record.fields.pop_back();
    // A lone "" is how CSV writers tell a row without values from a blank line.
    if (!record.fields.empty() || empty_in_quotes == 1) return true;
  }
  return false;
}

void refuse_ragged(const std::string& name, const Record& record, size_t found, size_t expected, size_t model_line) {
  const bool cut = record.unfinished && found < expected;
  refuse("{}:{}: has {} field{}, but line {} has {}. {}", name, record.line, found, found == 1 ? "" : "s", model_line,
         expected, cut ? "The file looks cut short; copy or save it again." : "Give every row the same number.");
}

}  // namespace fewread::io
