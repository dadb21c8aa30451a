#include "report/heading.hpp"

#include <algorithm>
#include <utility>

namespace fewread::report {
namespace {

constexpr double kEdge = 16;
constexpr double kTitleSize = 17;
constexpr double kTitleHeight = 40;
constexpr double kEntrySize = 13;
constexpr double kEntryHeight = 21;

}  // namespace

void draw_sample(io::Svg& svg, const Symbol& symbol, io::Point start) {
  if (symbol.line.stroke != "none") svg.line({start, {start.x + kSampleWidth, start.y}}, symbol.line);
  if (symbol.marked) svg.marker(symbol.marker, {start.x + kSampleWidth / 2, start.y}, 4, symbol.face);
}

Heading::Heading(std::string title, std::vector<Symbol> symbols, double least_width)
    : title_(std::move(title)), symbols_(std::move(symbols)), width_(least_width) {
  std::erase_if(symbols_, [](const Symbol& symbol) { return symbol.label.empty(); });
  for (const Symbol& symbol : symbols_) {
    entry_width_ = std::max(entry_width_, kSampleWidth + io::text_width(symbol.label, kEntrySize) + kEdge);
  }
  width_ = std::max(width_, std::max(io::text_width(title_, kTitleSize), entry_width_) + 2 * kEdge);
  if (symbols_.empty()) return;
  const int count = static_cast<int>(symbols_.size());
  const int fitting = std::max(1, static_cast<int>((width_ - 2 * kEdge) / entry_width_));
  rows_ = (count + fitting - 1) / fitting;
  across_ = (count + rows_ - 1) / rows_;
}

double Heading::height() const { return (title_.empty() ? kEdge / 2 : kTitleHeight) + rows_ * kEntryHeight; }

io::Svg Heading::start_figure(double height_below) const {
  io::Svg svg(width_, height() + height_below, title_);
  if (!title_.empty())
    svg.text({width_ / 2, 27}, title_, {.size = kTitleSize, .anchor = io::Anchor::Middle, .bold = true});
  for (int i = 0; i < std::ssize(symbols_); ++i) {
    const int row = i / across_;
    const double x = (width_ - across_ * entry_width_ + kEdge) / 2 + i % across_ * entry_width_;
    const double y = height() - (rows_ - row - 0.5) * kEntryHeight;
    const Symbol& symbol = symbols_[i];
    draw_sample(svg, symbol, {x, y});
    svg.text({x + kSampleWidth + 5, y + 4.5}, symbol.label, {.size = kEntrySize});
  }
  return svg;
}

}  // namespace fewread::report
