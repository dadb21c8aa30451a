#include "io/workbook.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <filesystem>
#include <map>
#include <pugixml.hpp>

#include "core/error.hpp"
#include "core/quantities.hpp"
#include "io/cell_format.hpp"
#include "io/files.hpp"
#include "io/tensor.hpp"
#include "io/zip_archive.hpp"

namespace fewread::io {
namespace {

constexpr size_t kLargestUnpackedBytes = 256 * kMebibyte;
constexpr std::int64_t kMostTagsAndAttributes = 1 << 24;  ///< a cell takes six or seven, and each under 130 bytes
constexpr int kSheetRows = 1 << 20;
constexpr int kSheetColumns = 1 << 14;
constexpr const char* kWorkbookPart = "xl/workbook.xml";

/// Without its namespace's prefix, which each writer chooses.
std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

std::vector<pugi::xml_node> children_named(pugi::xml_node parent, std::string_view name) {
  std::vector<pugi::xml_node> found;
  std::ranges::copy_if(parent, std::back_inserter(found),
                       [&](pugi::xml_node child) { return local_name(child.name()) == name; });
  return found;
}

pugi::xml_node child_named(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node child) { return local_name(child.name()) == name; });
}

/// Plain, or in runs of several fonts.
std::string rich_text(pugi::xml_node item) {
  std::string text = child_named(item, "t").text().get();
  for (const pugi::xml_node run : children_named(item, "r")) text += child_named(run, "t").text().get();
  return text;
}

/// From 0, for a reference such as "AB12".
int sheet_column(std::string_view reference) {
  int column = 0;
  for (const char letter : reference) {
    if (letter < 'A' || letter > 'Z' || column > kSheetColumns) break;
    column = 26 * column + (letter - 'A' + 1);
  }
  return column - 1;
}

struct SheetCell {
  int row = 0;  ///< from 1
  int column = 0;
  std::string text;
};

class Workbook {
 public:
  Workbook(std::string_view bytes, const std::string& file) : archive_(bytes, file, kLargestUnpackedBytes) {
    std::map<std::string, std::string> parts;
    const pugi::xml_document links = parse("xl/_rels/workbook.xml.rels");
    for (const pugi::xml_node link : links.document_element()) {
      const std::string part =
          (std::filesystem::path("/xl") / link.attribute("Target").value()).lexically_normal().relative_path();
      const std::string_view type = link.attribute("Type").value();
      if (type.ends_with("/worksheet")) parts[link.attribute("Id").value()] = part;
      if (type.ends_with("/sharedStrings")) read_strings(part);
      if (type.ends_with("/styles")) read_formats(part);
    }
    const pugi::xml_document book = parse(kWorkbookPart);
    from_1904_ = child_named(book.document_element(), "workbookPr").attribute("date1904").as_bool();
    for (const pugi::xml_node sheet : children_named(child_named(book.document_element(), "sheets"), "sheet")) {
      const auto link = sheet.find_attribute([](pugi::xml_attribute each) { return local_name(each.name()) == "id"; });
      if (parts.contains(link.value())) sheets_.emplace(sheet.attribute("name").value(), parts.at(link.value()));
    }
  }

  /// A new workbook may come with empty sheets, which leave no choice to make.
  std::vector<SheetCell> chosen_cells(const std::string& wanted) {
    std::vector<std::string> names;
    std::vector<SheetCell> cells;
    for (const auto& [name, part] : sheets_) {
      std::vector<SheetCell> own;
      const bool read = wanted.empty() ? names.size() < 2 : name == wanted;
      if (read) own = cells_of(name, part);
      if (!read || !own.empty() || !wanted.empty()) names.push_back(name);
      if (!own.empty()) cells = std::move(own);
    }
    choose_tensor(names, wanted, archive_.file(), "sheet");
    return cells;
  }

 private:
  pugi::xml_document parse(const std::string& part) {
    const std::string xml = archive_.read(part);
    if (std::ranges::count(xml, '<') + std::ranges::count(xml, '=') > kMostTagsAndAttributes)
      refuse("{}: a sheet has more than about 2 million cells, the limit. Save it as CSV.", archive_.file());
    pugi::xml_document document;
    if (const auto parsed = document.load_buffer(xml.data(), xml.size()); !parsed) {
      refuse("{}: its part {} is not whole XML ({}). Save the workbook again.", archive_.file(), excerpt(part),
             parsed.description());
    }
    return document;
  }

  void read_strings(const std::string& part) {
    const pugi::xml_document document = parse(part);
    std::ranges::transform(children_named(document.document_element(), "si"), std::back_inserter(strings_), rich_text);
  }

  void read_formats(const std::string& part) {
    const pugi::xml_document document = parse(part);
    std::map<int, CellFormat> coded;
    for (const pugi::xml_node format : child_named(document.document_element(), "numFmts"))
      coded[format.attribute("numFmtId").as_int()] = coded_cell_format(format.attribute("formatCode").value());
    for (const pugi::xml_node style : children_named(child_named(document.document_element(), "cellXfs"), "xf")) {
      const int id = style.attribute("numFmtId").as_int();
      formats_.push_back(coded.contains(id) ? coded.at(id) : builtin_cell_format(id));
    }
  }

  [[noreturn]] void reject(const std::string& sheet, int row, std::string_view problem) const {
    refuse("{}: row {} of sheet {} {}.", archive_.file(), row, excerpt(sheet), problem);
  }

  std::string text_of(pugi::xml_node cell, const std::string& sheet, int row) const {
    const std::string_view type = cell.attribute("t").as_string("n");
    if (type == "inlineStr") return rich_text(child_named(cell, "is"));
    std::string stored = child_named(cell, "v").text().get();
    if (stored.empty() && type != "str" && !child_named(cell, "f").empty())
      reject(sheet, row, "has a formula that was never calculated. Open the file in a spreadsheet program and save it");
    if (stored.empty()) return stored;
    if (type == "b") return stored == "0" ? "false" : "true";
    if (type == "s") {
      const std::int64_t index = parse_integer(stored).value_or(-1);
      if (index < 0 || index >= std::ssize(strings_)) reject(sheet, row, "has lost its text. Save the workbook again");
      return strings_[index];
    }
    const size_t style = cell.attribute("s").as_uint();
    return type == "n" && style < formats_.size() ? cell_number_text(stored, formats_[style], from_1904_) : stored;
  }

  /// Those with a value, in order. A row or cell without a reference follows the one before it.
  std::vector<SheetCell> cells_of(const std::string& sheet, const std::string& part) {
    const pugi::xml_document document = parse(part);
    std::vector<SheetCell> cells;
    size_t bytes = 0;
    int row = 0;
    const auto advance = [&](int& place, int next, int last) {
      if (next <= place || next > last)
        reject(sheet, row, "is followed by cells out of order. Save the workbook again");
      place = next;
    };
    for (const pugi::xml_node line : children_named(child_named(document.document_element(), "sheetData"), "row")) {
      advance(row, line.attribute("r").as_int(row + 1), kSheetRows);
      int column = -1;
      for (const pugi::xml_node cell : children_named(line, "c")) {
        const pugi::xml_attribute reference = cell.attribute("r");
        advance(column, reference.empty() ? column + 1 : sheet_column(reference.value()), kSheetColumns - 1);
        std::string text = text_of(cell, sheet, row);
        bytes += text.size();
        if (bytes > kLargestUnpackedBytes) reject(sheet, row, "takes its text past 256 MiB, the limit. Keep less");
        if (!text.empty()) cells.push_back({row, column, std::move(text)});
      }
    }
    return cells;
  }

  ZipArchive archive_;
  std::map<std::string, std::string> sheets_;  ///< the part of each, by name
  std::vector<std::string> strings_;
  std::vector<CellFormat> formats_;  ///< by style
  bool from_1904_ = false;
};

/// `alone` is for a single column, in which a blank would be taken for the separator.
std::string sheet_field(std::string text, bool alone) {
  std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  if (text.find_first_of(alone ? ",;\t\" " : ",;\t\"") == std::string::npos) return text;
  return '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
}

}  // namespace

bool is_workbook(std::string_view bytes, const std::string& file) {
  return is_zip(bytes) && ZipArchive(bytes, file, 0).has(kWorkbookPart);
}

std::string sheet_as_csv(std::string_view bytes, const std::string& wanted, const std::string& file) {
  const std::vector<SheetCell> cells = Workbook(bytes, file).chosen_cells(wanted);
  if (cells.empty()) return "";
  const int left = std::ranges::min_element(cells, {}, &SheetCell::column)->column;
  const int right = std::ranges::max_element(cells, {}, &SheetCell::column)->column;
  std::string csv;
  int row = 1;
  for (auto cell = cells.begin(); cell != cells.end();) {
    csv.append(cell->row - row, '\n');
    row = cell->row;
    int column = left;
    for (; cell != cells.end() && cell->row == row; ++cell) {
      csv.append(cell->column - column, ',');
      column = cell->column;
      csv += sheet_field(cell->text, left == right);
    }
    csv.append(right - column, ',');
    if (csv.size() > kLargestUnpackedBytes)
      refuse("{}: as text, the sheet is over 256 MiB, the limit. Delete the cells that lie far from the rest.", file);
  }
  csv += '\n';
  return std::string(as_text(csv, file));
}

}  // namespace fewread::io
