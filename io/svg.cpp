#include "io/svg.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <cmath>

namespace fewread::io {
namespace {

std::string pixels(double length) { return fmt::format("{}", std::round(length * 100) / 100 + 0.0); }

std::string attributes(const Paint& paint) {
  std::string text = fmt::format(R"( fill="{}")", escape_xml(paint.fill));
  if (paint.stroke != "none") {
    text += fmt::format(R"( stroke="{}" stroke-width="{}")", escape_xml(paint.stroke), pixels(paint.width));
  }
  if (paint.opacity < 1) text += fmt::format(R"( opacity="{}")", paint.opacity);
  if (!paint.dashes.empty()) text += fmt::format(R"( stroke-dasharray="{}")", escape_xml(paint.dashes));
  return text;
}

std::string attributes(Box box) {
  return fmt::format(R"( x="{}" y="{}" width="{}" height="{}")", pixels(box.left), pixels(box.top), pixels(box.width),
                     pixels(box.height));
}

std::string attributes(const std::vector<Point>& points) {
  std::string list;
  for (const Point point : points)
    list += fmt::format("{}{},{}", list.empty() ? "" : " ", pixels(point.x), pixels(point.y));
  return fmt::format(R"( points="{}")", list);
}

/// The corners of a marker of radius 1; none for the circle.
std::vector<Point> corners_of(Marker shape) {
  switch (shape) {
    case Marker::Square:
      return {{-0.9, -0.9}, {0.9, -0.9}, {0.9, 0.9}, {-0.9, 0.9}};
    case Marker::TriangleUp:
      return {{0, -1.3}, {1.2, 0.85}, {-1.2, 0.85}};
    case Marker::Diamond:
      return {{0, -1.3}, {1.3, 0}, {0, 1.3}, {-1.3, 0}};
    case Marker::TriangleDown:
      return {{0, 1.3}, {1.2, -0.85}, {-1.2, -0.85}};
    case Marker::Cross:
      return {{0, -0.4}, {0.8, -1.2}, {1.2, -0.8}, {0.4, 0},  {1.2, 0.8},   {0.8, 1.2},
              {0, 0.4},  {-0.8, 1.2}, {-1.2, 0.8}, {-0.4, 0}, {-1.2, -0.8}, {-0.8, -1.2}};
    case Marker::Circle:
      break;
  }
  return {};
}

bool is_xml_character(std::uint32_t code) {
  if (code < 0x20) return code == '\t' || code == '\n' || code == '\r';
  return code <= 0x10FFFF && code != 0xFFFE && code != 0xFFFF;
}

}  // namespace

std::string escape_xml(std::string_view text) {
  std::string result;
  for (auto next = text.begin(); next != text.end();) {
    const auto start = next;
    const std::uint32_t code = boost::locale::utf::utf_traits<char>::decode(next, text.end());
    if (code == '&' || code == '<' || code == '>' || code == '"' || code == '\'') {
      result += fmt::format("&#{};", code);
    } else if (is_xml_character(code)) {
      result.append(start, next);
    } else {
      result += "\uFFFD";
      next = start + 1;
    }
  }
  return result;
}

double text_width(std::string_view text, double size) {
  const auto characters = std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
  return 0.6 * size * static_cast<double>(characters);
}

Svg::Svg(double width, double height, std::string_view title)
    : body_(fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
                        R"(role="img" font-family="Helvetica, Arial, sans-serif" stroke-linejoin="round">)"
                        "\n<title>{2}</title>\n",
                        std::ceil(width), std::ceil(height), escape_xml(title))) {
  rectangle({0, 0, std::ceil(width), std::ceil(height)}, {.fill = "white"});
}

void Svg::rectangle(Box box, const Paint& paint) {
  body_ += fmt::format("<rect{}{}/>\n", attributes(box), attributes(paint));
}

void Svg::line(const std::vector<Point>& points, const Paint& paint) {
  body_ += fmt::format("<polyline{}{}/>\n", attributes(points), attributes(paint));
}

void Svg::polygon(const std::vector<Point>& points, const Paint& paint) {
  body_ += fmt::format("<polygon{}{}/>\n", attributes(points), attributes(paint));
}

void Svg::marker(Marker shape, Point centre, double radius, const Paint& paint, std::string_view tip) {
  std::vector<Point> corners = corners_of(shape);
  for (Point& corner : corners) corner = {centre.x + radius * corner.x, centre.y + radius * corner.y};
  if (!tip.empty()) body_ += fmt::format("<g><title>{}</title>", escape_xml(tip));
  if (corners.empty()) {
    body_ += fmt::format("<circle cx=\"{}\" cy=\"{}\" r=\"{}\"{}/>\n", pixels(centre.x), pixels(centre.y),
                         pixels(radius), attributes(paint));
  } else {
    polygon(corners, paint);
  }
  if (!tip.empty()) body_ += "</g>\n";
}

void Svg::text(Point at, std::string_view words, const Lettering& lettering) {
  if (words.empty()) return;
  body_ += fmt::format(R"(<text x="{}" y="{}" font-size="{}" fill="#222222")", pixels(at.x), pixels(at.y),
                       pixels(lettering.size));
  if (lettering.anchor == Anchor::Middle) body_ += R"( text-anchor="middle")";
  if (lettering.anchor == Anchor::End) body_ += R"( text-anchor="end")";
  if (lettering.bold) body_ += R"( font-weight="bold")";
  if (lettering.upwards) body_ += fmt::format(" transform=\"rotate(-90 {} {})\"", pixels(at.x), pixels(at.y));
  body_ += fmt::format(">{}</text>\n", escape_xml(words));
}

// A nested picture clips without an id, and this viewBox keeps the outer coordinates.
void Svg::begin_clip(Box box) {
  body_ += fmt::format("<svg{} viewBox=\"{} {} {} {}\">\n", attributes(box), pixels(box.left), pixels(box.top),
                       pixels(box.width), pixels(box.height));
}

void Svg::end_clip() { body_ += "</svg>\n"; }

std::string Svg::document() const { return body_ + "</svg>\n"; }

}  // namespace fewread::io
