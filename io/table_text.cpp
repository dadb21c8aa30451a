#include "io/table_text.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "core/quantities.hpp"
#include "io/latex.hpp"

namespace fewread {
namespace {

using Grid = std::vector<std::vector<std::string>>;

bool is_control(unsigned char c) { return std::iscntrl(c) != 0; }

bool among(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

/// Apostrophes are looked past, so that guarding can be undone whatever the text.
bool starts_like_formula(std::string_view text) {
  const size_t first = text.find_first_not_of("' ");
  if (first == std::string_view::npos || !among(text[first], "=+-@\t\r")) return false;
  const auto number = parse_fraction(text.substr(first));
  return !number || !std::isfinite(*number);
}

void append_csv_text(std::string& out, std::string_view text, bool only_column) {
  const bool quoted = text.find_first_of(only_column ? ",;\t\r\n\" " : ",;\t\r\n\"") != std::string_view::npos ||
                      text.starts_with("//") || (!text.empty() && (among(text.front(), " #%") || text.back() == ' '));
  if (quoted) out += '"';
  if (starts_like_formula(text)) out += '\'';
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  if (quoted) out += '"';
}

std::string as_csv(const Table& table) {
  const Columns& columns = table.columns();
  if (columns.empty()) return "";
  std::string out;
  for (const Column& column : columns) {
    append_csv_text(out, column.name, columns.size() == 1);
    out += ',';
  }
  out.back() = '\n';
  for (size_t row = 0; row < table.size(); ++row) {
    const size_t start = out.size();
    for (const Column& column : columns) {
      const std::string text = table.text(row, column.name);
      if (column.type == ColumnType::Text) {
        append_csv_text(out, text, columns.size() == 1);
      } else {
        out += text;
      }
      out += ',';
    }
    out.back() = '\n';
    if (out.size() - start == columns.size()) out.insert(start, "\"\"");  // a row without values is no blank line
  }
  return out;
}

std::string json_text(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string json_value(const Table& table, size_t row, const Column& column) {
  if (column.type == ColumnType::Text) return json_text(table.text(row, column.name));
  return std::isfinite(table.number(row, column.name)) ? table.text(row, column.name) : "null";
}

std::string as_json(const Table& table) {
  std::vector<std::string> keys = table.column_names();
  for (std::string& key : keys) key = json_text(key) + ": ";
  std::string out = "[";
  for (size_t row = 0; row < table.size(); ++row) {
    out += row == 0 ? "\n  {" : ",\n  {";
    for (size_t c = 0; c < keys.size(); ++c) {
      out.append(c == 0 ? "" : ", ").append(keys[c]).append(json_value(table, row, table.columns()[c]));
    }
    out += '}';
  }
  return out + (table.size() == 0 ? "]\n" : "\n]\n");
}

size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char c) { return (c & 0xC0U) != 0x80U; });
}

bool aligns_left(const Column& column) { return column.type == ColumnType::Text || column.type == ColumnType::Boolean; }

/// The header and the rows, each entry padded to its column's width.
Grid aligned(const Table& table, std::string (*escape)(std::string_view), size_t least_width) {
  Grid grid(table.size() + 1);
  for (const Column& column : table.columns()) {
    grid[0].push_back(escape(column.name));
    for (size_t row = 0; row < table.size(); ++row) {
      const std::string shown = table.shown(row, column.name);
      grid[row + 1].push_back(column.type == ColumnType::Text ? escape(shown) : shown);
    }
    size_t width = least_width;
    for (const auto& line : grid) width = std::max(width, width_of(line.back()));
    for (auto& line : grid) {
      std::string& entry = line.back();
      entry.insert(aligns_left(column) ? entry.size() : 0, width - width_of(entry), ' ');
    }
  }
  return grid;
}

std::string as_plain_text(const Table& table) {
  std::string out;
  for (const auto& line : aligned(table, one_line, 1)) {
    for (const std::string& entry : line) out.append(entry).append("  ");
    out.erase(out.find_last_not_of(' ') + 1) += '\n';
  }
  return out;
}

std::string as_markdown(const Table& table) {
  Grid grid = aligned(table, markdown_text, 3);
  std::vector<std::string> rule;
  for (size_t c = 0; c < table.columns().size(); ++c) {
    rule.push_back(std::string(width_of(grid[0][c]) - 1, '-') + (aligns_left(table.columns()[c]) ? '-' : ':'));
  }
  grid.insert(grid.begin() + 1, rule);
  std::string out;
  for (const auto& line : grid) {
    for (const std::string& entry : line) out.append("| ").append(entry) += ' ';
    out += "|\n";
  }
  return out;
}

/// An underscore inside a word is plain, and at the start of a line "- " and "1. " would begin a list.
bool is_markup(std::string_view line, size_t at) {
  const auto in_word = [&](size_t i) { return i < line.size() && std::isalnum(static_cast<unsigned char>(line[i])); };
  if (line[at] == '_') return !in_word(at - 1) || !in_word(at + 1);
  if (among(line[at], "-+=")) return !in_word(at + 1) && at == line.find_first_not_of(' ');
  if (among(line[at], ".)")) {
    return at > 0 && line.substr(at + 1).starts_with(' ') && at == line.find_first_not_of(" 0123456789");
  }
  return among(line[at], "\\`*[]|~#$");
}

}  // namespace

std::string one_line(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, is_control, ' ');
  return line;
}

std::string markdown_text(std::string_view text) {
  const std::string line = one_line(text);
  std::string out;
  for (size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '<') {
      out += "&lt;";
    } else if (line[at] == '>') {
      out += "&gt;";
    } else if (line[at] == '&') {
      out += "&amp;";
    } else {
      out.append(is_markup(line, at) ? "\\" : "") += line[at];
    }
  }
  return out;
}

std::string_view without_formula_guard(std::string_view field) {
  return field.starts_with('\'') && starts_like_formula(field) ? field.substr(1) : field;
}

std::string format_table(const Table& table, std::string_view format) {
  if (format == "text") return as_plain_text(table);
  if (format == "csv") return as_csv(table);
  if (format == "json") return as_json(table);
  if (format == "markdown") return as_markdown(table);
  if (format == "latex") return io::latex_table(io::typeset({table}));
  refuse("The format {} is unknown. {}", excerpt(format),
         suggest(format, {"text", "csv", "json", "markdown", "latex"}));
}

}  // namespace fewread
