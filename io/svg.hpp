// Drawing primitives. Lengths are pixels, and y grows downwards.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace fewread::io {

/// Text made safe inside an XML or HTML element or attribute. What XML cannot hold becomes U+FFFD.
std::string escape_xml(std::string_view text);

struct Point {
  double x = 0;
  double y = 0;
};

struct Box {
  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;

  double right() const { return left + width; }
  double bottom() const { return top + height; }
  Point centre() const { return {left + width / 2, top + height / 2}; }
};

struct Paint {
  std::string fill = "none";
  std::string stroke = "none";
  double width = 1;  ///< of the stroke
  double opacity = 1;
  std::string dashes;  ///< lengths on and off, such as "4 3"; empty for a solid line
};

enum class Anchor : std::uint8_t { Start, Middle, End };

struct Lettering {
  double size = 12;
  Anchor anchor = Anchor::Start;
  bool bold = false;
  bool upwards = false;  ///< turned a quarter to the left
};

enum class Marker : std::uint8_t { Circle, Square, TriangleUp, Diamond, TriangleDown, Cross };

/// An estimate that errs on the wide side, since the viewer chooses the font.
double text_width(std::string_view text, double size);

/// A picture on white. It has no ids, scripts or outside references, so several can be inlined in one page.
class Svg {
 public:
  /// `title` is what a screen reader announces.
  Svg(double width, double height, std::string_view title);

  void rectangle(Box box, const Paint& paint);
  void line(const std::vector<Point>& points, const Paint& paint);
  void polygon(const std::vector<Point>& points, const Paint& paint);
  /// All markers of one radius look about equally large. `tip` is shown under the pointer.
  void marker(Marker shape, Point centre, double radius, const Paint& paint, std::string_view tip = "");
  /// `at` is on the baseline.
  void text(Point at, std::string_view words, const Lettering& lettering = {});

  /// Until end_clip, whatever lies outside the box is hidden.
  void begin_clip(Box box);
  void end_clip();

  std::string document() const;

 private:
  std::string body_;
};

}  // namespace fewread::io
