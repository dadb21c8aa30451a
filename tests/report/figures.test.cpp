#include <cmath>
#include <set>

#include "core/random.hpp"
#include "core/text.hpp"
#include "io/svg.hpp"
#include "report/chart.hpp"
#include "report/scale.hpp"
#include "studies/locate/figure.hpp"
#include "tests/testing.hpp"

namespace fewread {
namespace {

std::string tick_labels(double low, double high, bool logarithmic, int most) {
  std::vector<std::string> labels;
  for (const report::Tick& tick : report::Scale({"", logarithmic, low, high}, {}).ticks(most))
    labels.push_back(tick.label);
  return join(labels, " ");
}

/// What lies between each `before` and the next `after`.
std::vector<std::string> pieces_between(const std::string& text, const std::string& before, const std::string& after) {
  std::vector<std::string> pieces;
  for (size_t at = text.find(before); at != std::string::npos; at = text.find(before, at)) {
    at += before.size();
    pieces.push_back(text.substr(at, text.find(after, at) - at));
  }
  return pieces;
}

}  // namespace

TEST_CASE("ticks are round numbers") {
  CHECK(tick_labels(0, 1, false, 7) == "0 0.2 0.4 0.6 0.8 1");
  CHECK(tick_labels(-0.3, 0.3, false, 7) == "-0.3 -0.2 -0.1 0 0.1 0.2 0.3");
  CHECK(tick_labels(0, 3e6, false, 4) == "0 1e6 2e6 3e6");
  CHECK(tick_labels(1, 100, true, 7) == "1 2 5 10 20 50 100");
  CHECK(tick_labels(1, 1000, true, 7) == "1 3 10 30 100 300 1000");
  CHECK(tick_labels(1e-9, 1, true, 4) == "1e-9 1e-6 0.001 1");
  CHECK(tick_labels(6, 9, true, 7) == "6 7 8 9");
}

TEST_CASE("any range holds its values and has distinct ticks") {
  Draws draws{Stream(4)};
  for (int trial = 0; trial < 1000; ++trial) {
    const bool logarithmic = trial % 2 == 0;
    const double low = std::pow(10, 40 * draws.uniform() - 20) * (trial % 4 == 1 ? -1 : 1);
    const double high = low + std::abs(low) * std::pow(10, 30 * draws.uniform() - 18);
    CAPTURE(low, high, logarithmic);
    const report::Scale scale({.logarithmic = logarithmic}, {high, NAN, low});
    REQUIRE((scale.share(low) > 0 && scale.share(high) < 1));
    const std::vector<report::Tick> ticks = scale.ticks(7);
    std::set<std::string> labels;
    for (const report::Tick& tick : ticks) {
      REQUIRE(scale.share(tick.value) == Approx(0.5).margin(0.501));
      labels.insert(tick.label);
    }
    REQUIRE((ticks.size() >= 2 && ticks.size() <= 7 && labels.size() == ticks.size()));
  }
}

TEST_CASE("a user's text stays text in a figure") {
  CHECK(io::escape_xml("<a href=\"x\">&'") == "&#60;a href=&#34;x&#34;&#62;&#38;&#39;");
  CHECK(io::escape_xml("\u00b5s \x01 \xe9.") == "\u00b5s \uFFFD \uFFFD.");
  const std::string tag = "<script>";
  CHECK_FALSE(mentions(report::draw_chart(tag, {{tag, {tag}, {tag}, {{tag, {1}, {1}}}}}, 1), tag));
  CHECK_FALSE(mentions(studies::draw_fault_map(tag, {4, 4}, {}), tag));
}

TEST_CASE("points that cannot be drawn are left out") {
  const auto chart = [](const report::Curve& curve) {
    return report::draw_chart("", {{.x = {"", true, 1, 10}, .y = {"", false, 0, 5}, .curves = {curve}}}, 1);
  };
  CHECK(chart({"a", {4, 0, 2, NAN, 3, 1}, {3, 1, NAN, 1, INFINITY, 2}}) == chart({"a", {1, 4}, {2, 3}}));
  CHECK_THROWS_AS(chart({"a", {1, 2}, {1}}), std::invalid_argument);
  for (const report::Curve& odd : {report::Curve{}, report::Curve{"a", {0}, {0}, {NAN}, {NAN}},
                                   report::Curve{"a", {-1e308, 1e308}, {5e-324, 1e308}, {-1, 0}, {1, 1e308}}}) {
    const std::string svg =
        report::draw_chart("", {{.curves = {odd}}, {.x = {"", true}, .y = {"", true}, .curves = {odd}}}, 2);
    CHECK_FALSE((mentions(svg, "nan") || mentions(svg, "inf")));
  }
}

TEST_CASE("twelve curves look different, and each has one legend entry") {
  report::Panel panel;
  for (int i = 0; i < 12; ++i) panel.curves.push_back({fmt::format("method {}", i), {0, 1}, {0, 1.0 * i}});
  const std::string svg = report::draw_chart("", {panel, panel}, 2);
  CHECK(pieces_between(svg, ">method ", "<").size() == 12);
  std::set<std::string> looks;
  for (const std::string& line : pieces_between(svg, "<polyline", "/>")) {
    if (mentions(line, R"(stroke-width="1.6")")) looks.insert(line.substr(line.find("fill")));
  }
  CHECK(looks.size() == 12);
}

TEST_CASE("a fault map has row 0 at the top and counts each kind") {
  using Kind = studies::MappedFault::Kind;
  const std::string svg = studies::draw_fault_map("", {64, 128}, {{{0, 127}}, {{63, 0}}, {{5, -1}, Kind::Missed}});
  CHECK(mentions(svg, "found (2)"));
  CHECK(mentions(svg, "missed (1)"));
  CHECK(mentions(svg, "row 5: missed"));
  CHECK_FALSE(mentions(svg, "false alarm"));
  const auto x = pieces_between(svg, "cx=\"", "\"");
  const auto y = pieces_between(svg, "cy=\"", "\"");
  REQUIRE(x.size() == 3);  // the first circle is the legend's
  CHECK((std::stod(x[1]) - std::stod(x[2])) / 127 == Approx((std::stod(y[2]) - std::stod(y[1])) / 63).epsilon(1e-3));
  CHECK(std::stod(y[1]) < std::stod(y[2]));
  CHECK_THROWS_AS(studies::draw_fault_map("", {4, 4}, {{{4, 0}}}), std::invalid_argument);
}

}  // namespace fewread
