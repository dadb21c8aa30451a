// What the figures share: colours, and the title and legend above the drawing.
#pragma once

#include <string>
#include <vector>

#include "io/svg.hpp"

namespace fewread::report {

/// The colours of Okabe and Ito, which stay apart under the common kinds of colour blindness.
namespace colour {
inline constexpr const char* kBlue = "#0072B2";
inline constexpr const char* kVermilion = "#D55E00";
inline constexpr const char* kGreen = "#009E73";
inline constexpr const char* kPurple = "#CC79A7";
inline constexpr const char* kOrange = "#E69F00";
inline constexpr const char* kSky = "#56B4E9";
inline constexpr const char* kBlack = "#000000";
inline constexpr const char* kFrame = "#777777";
inline constexpr const char* kGrid = "#E6E6E6";
}  // namespace colour

/// How one series looks.
struct Symbol {
  std::string label;
  io::Marker marker = io::Marker::Circle;
  io::Paint face;  ///< of the marker
  io::Paint line;
  bool marked = true;
};

inline constexpr double kSampleWidth = 28;

/// The line and the marker as a legend shows them, from `start` to the right.
void draw_sample(io::Svg& svg, const Symbol& symbol, io::Point start);

/// A figure's title and, below it, a legend in as many columns as fit.
class Heading {
 public:
  /// The figure is `least_width` wide, or wider where a text needs it. Symbols without a label get no entry.
  Heading(std::string title, std::vector<Symbol> symbols, double least_width);

  double width() const { return width_; }
  double height() const;
  /// A picture that holds the heading and has this much room below it.
  io::Svg start_figure(double height_below) const;

 private:
  std::string title_;
  std::vector<Symbol> symbols_;
  double width_;
  double entry_width_ = 0;
  int across_ = 1;
  int rows_ = 0;
};

}  // namespace fewread::report
