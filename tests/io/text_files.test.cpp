#include <bit>
#include <cmath>
#include <random>

#include "io/csv_table.hpp"
#include "io/dates.hpp"
#include "io/json_limits.hpp"
#include "io/matrix_text.hpp"
#include "io/table_text.hpp"
#include "io/yaml_document.hpp"
#include "tests/testing.hpp"

namespace fewread {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

Matrix matrix(const std::string& text, Shape expected = {}) { return io::parse_matrix_text(text, "w.csv", expected); }

template <typename Reader>
void check_refusals(const Reader& reader, const Cases& cases) {
  for (const auto& [text, cause] : cases) {
    const std::string message = refusal([&, &input = text] { reader(input); });
    INFO(text.substr(0, 200) << " gave " << message);
    CHECK(mentions(message, cause));
  }
}

}  // namespace

TEST_CASE("every way to save a matrix gives the clean file's values") {
  const Matrix clean({2, 3}, {0.5F, -1, 2.25F, 4, 0.001F, 6});
  for (const char* text : {
           "0.5,-1,2.25\n4,1e-3,6",
           "0,5;-1;2,25;\r\n4;0,001;6;\r\n;;;\r\n",
           "0.5\t-1\t2.25\r4\t0.001\t+6\r",
           "# gain 2\n  0.5  -1\t2.25\n\n 4 0.001 6 \n",
           "Tile 3, as read\n\na,b,c\n\"0,5\",\"-1\",\"2,25\"\n4,\"0,001\",6\nEnd of export\n",
           ",0,1,2\n0,0.5,-1,2.25\n1,4,0.001,6\n",
           "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",0.5,-1,2.25\n\"2\",4,0.001,6\n",
           "\"V1\" \"V2\" \"V3\"\n\"1\" 0.5 -1 2.25\n\"2\" 4 0.001 6\n",
           "row,0,1,2\n0,0.5,-1,2.25\n1,4,0.001,6\n",
           "name,a,b,c\nr0,0.5,-1,2.25\nr1,4,0.001,6\n",
       }) {
    INFO(text);
    CHECK(matrix(text) == clean);
  }
}

TEST_CASE("the expected shape settles a counting row or column") {
  const std::string text = "0,1,2\n0.5,0.25,3\n";
  CHECK(mentions(refusal([&] { matrix(text); }), "header or data"));
  CHECK(matrix(text, {1, 3}) == Matrix({1, 3}, {0.5F, 0.25F, 3}));
  CHECK(matrix(text, {2, 3}).rows() == 2);
  CHECK(matrix("0,0.5\n1,0.25\n2,4\n", {0, 1}) == Matrix({3, 1}, {0.5F, 0.25F, 4}));
  CHECK(matrix("7,0.5\n1,0.25\n", {1, 1}).shape() == Shape{2, 2});
  CHECK(matrix("1,2,3\n4,5,6\n").shape() == Shape{2, 3});
}

TEST_CASE("a damaged matrix is refused with its place") {
  check_refusals([](const std::string& text) { matrix(text); }, {{"", "no rows of numbers"},
                                                                 {"5,x,3\n4,5,6\n", "w.csv:1: row 0, column 1"},
                                                                 {"#N/A,2,3\n4,5,6\n", "row 0, column 0"},
                                                                 {"5,2,3\n4,nan,6\n", "row 1, column 1"},
                                                                 {"5,1e39\n", "32-bit"},
                                                                 {"a,b,c\n5,2,\n4,6,\n", "has no value"},
                                                                 {"a,b,c\n,5,2\n,4,6\n", "has no value"},
                                                                 {"5,,3\n4,5,6\n", "empty"},
                                                                 {"5,2\n4,5,6\n7,8,9\n", "w.csv:1: has 2 fields"},
                                                                 {"5,2,3\n4,5", "cut short"},
                                                                 {"5,\"2\n4,5\n", "never closed"},
                                                                 {"1,234\t5\n2,500\t6\n", "thousands"},
                                                                 {"0,512\n0,031\n", "decimal comma"},
                                                                 {"0,0.5\n1,0.25\n2,4\n", "first column"}});
}

TEST_CASE("any finite matrix reads back exactly") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    Matrix written(1 + trial % 7, 1 + trial % 11);
    float count = 0;
    for (float& value : written.values()) {
      const auto bits = static_cast<std::uint32_t>(random());
      const float any = std::bit_cast<float>(bits);
      value = trial % 2 == 0 && std::isfinite(any) ? any : count++;
    }
    CHECK(matrix(io::format_matrix_text(written)) == written);
  }
}

TEST_CASE("any table reads back from its CSV") {
  const std::vector<std::string> words{"",     "=1+1", "'=x", "-a",   "a,b", "a;b;c", "say \"x\"",
                                       "a\nb", " pad", "# c", "// d", "\tt", "a b"};
  std::mt19937 random(2);
  for (int trial = 0; trial < 100; ++trial) {
    Table all({{"name", ColumnType::Text}, {"n", ColumnType::Integer}, {"x"}, {"ok", ColumnType::Boolean}});
    const auto maybe = [&](double value) { return random() % 2 == 0 ? value : std::nan(""); };
    for (int row = 0; row < trial % 9; ++row) {
      all.add_row(
          {words[random() % words.size()], maybe(row), maybe(static_cast<double>(random()) / -7), maybe(row % 2)});
    }
    const std::string csv = format_table(trial % 4 == 0 ? all.select({"name"}) : all, "csv");
    CHECK(format_table(io::parse_csv(csv, "t.csv").table, "csv") == csv);
  }
}

TEST_CASE("a table from a spreadsheet keeps its values and lines") {
  const io::CsvFile file =
      io::parse_csv("Metrics;;;\n\nid;rate;ok;note\n007;2%;TRUE;x\n8;\"1,5e-3\";false;3\n9;NaN;;\n", "m.csv", {"id"});
  CHECK(format_table(file.table, "csv") == "id,rate,ok,note\n007,0.02,true,x\n8,0.0015,false,3\n9,,,\n");
  CHECK(file.where(1) == "m.csv:5");
  CHECK(file.percent_columns.contains("rate"));
  CHECK(mentions(refusal([&] { file.number(0, "note"); }), "m.csv:4"));
  CHECK(io::parse_csv("# row,col\n1,2\n", "f.csv").number(0, "col") == 2);
  check_refusals([](const std::string& text) { io::parse_csv(text, "t.csv"); },
                 {{"", "empty"},
                  {"1,2\n3,4\n", "no column names"},
                  {"a;b\n1.200;0,5\n", "one decimal mark"},
                  {"a,a\n1,2\n", "two columns"},
                  {"a,b\n1,2,3\n", "t.csv:2"}});
}

TEST_CASE("text stays text in every format") {
  Table table({{"name", ColumnType::Text}, {.name = "x", .decimals = 1}});
  table.add_row({"=a|<b>", 0.125});
  table.add_row({"c_d", std::nan("")});
  CHECK(format_table(table, "csv") == "name,x\n'=a|<b>,0.125\nc_d,\n");
  CHECK(format_table(table, "text") == "name      x\n=a|<b>  0.1\nc_d       -\n");
  CHECK(mentions(format_table(table, "json"), R"({"name": "c_d", "x": null})"));
  CHECK(mentions(format_table(table, "markdown"), R"(| =a\|&lt;b&gt; | 0.1 |)"));
  CHECK(markdown_text("- _a_\n[b](c)") == R"(\- \_a\_ \[b\](c))");
}

TEST_CASE("YAML sets options and names its lines") {
  Settings settings({{.name = "read-noise", .kind = OptionKind::Fraction, .list = true}});
  const io::YamlNode root = io::parse_yaml(
      "\xEF\xBB\xBF"
      "a: &a\r\n  read_noise: [1%, 0.5]\r\nb:\r\n  <<: *a\r\n",
      "c.yaml");
  io::apply_mapping(root.at("b"), settings);
  CHECK(settings.text("read-noise") == "0.01,0.5");
  CHECK(settings.where("read-noise") == "c.yaml:2: read-noise");
  CHECK(mentions(refusal([&] { io::refuse_unknown_keys(root, {"a", "bb"}); }),
                 "c.yaml:3: the key 'b' is unknown. Did you"));

  std::string bomb = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 25; ++i) bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  check_refusals([](const std::string& text) { io::parse_yaml(text, "c.yaml"); },
                 {{bomb, "aliases expanded"},
                  {"a: &a [*a]", "own anchor"},
                  {"a: 1\na: 2", "c.yaml:2: the key 'a' is given twice"},
                  {std::string(5000, '['), "nested"},
                  {"a: 1\n---\nb: 2", "second document"},
                  {",", "not valid YAML"},
                  {"a: \xE9", "UTF-8"}});
}

TEST_CASE("a fraction of a second has digits only") {
  CHECK(io::parse_date("1970-01-01 00:00:00.5", io::DateOrder::Unknown) == 0.5 / 86400);
  CHECK(!io::parse_date("1970-01-01 00:00:00.5e999", io::DateOrder::Unknown));
}

TEST_CASE("two columns may not differ only by the guard against formulas") {
  CHECK(mentions(refusal([] { io::parse_csv("=a,'=a\n1,x\n", "t.csv"); }), "two columns"));
}

TEST_CASE("JSON is measured against each limit") {
  constexpr io::JsonLimits kSmall{.levels = 2, .values = 5, .keys = 2};
  CHECK(!io::json_excess(R"({"a": {"b": 1, "c": 2}, "d": 3})", kSmall));
  CHECK(io::json_excess("[[[1]]]", kSmall) == "is nested over 2 deep");
  CHECK(io::json_excess("[1, 2, 3, 4, 5]", kSmall) == "has over 5 values");
  CHECK(io::json_excess(R"({"a": 1, "b": 2, "c": 3})", kSmall) == "has an object of over 2 keys");
  CHECK(!io::json_excess("[1, x", kSmall));
}

TEST_CASE("a registered text whose end closed a quote reads as it did") {
  const std::string text = "a: 1\nb: \"two\n  c: 3\n";
  CHECK_THROWS_AS(io::parse_yaml(text, "claim"), InputError);
  CHECK(io::parse_yaml(text, "claim", io::OpenQuotes::Close).at("b").text == "two c: 3 ");
}

}  // namespace fewread
