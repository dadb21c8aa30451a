// Programming with feedback: GPTQ's treatment of rounding errors (Frantar et al., 2023), for errors that are measured.
#include <algorithm>

#include "chip/commissioning.hpp"
#include "core/lists.hpp"
#include "core/vector_math.hpp"
#include "repair/upkeep.hpp"

namespace fewread::repair {
namespace {

/// Of each input, once it is written.
constexpr int kFeedbackReads = 4;

}  // namespace

void Upkeep::write_with_feedback(Reader& reader, Writer& writer, std::span<const int> rows, const Outlook& ahead) {
  const InputMetric& inputs = stakes_.inputs();
  const CellCode& code = tile_.code();
  const chip::ZeroedReader zeroed(reader, Direction::Forward, tile_.blueprint().chip());
  const int count = static_cast<int>(rows.size());
  Matrix aims(count, wanted_.cols());  // in the order of writing
  for (const auto [n, step] : all_cells(aims.shape())) aims(n, step) = aims_(rows[n], inputs.order()[step]);

  double surprises = 0;  // sums of squares over the cells so far
  double noise = 0;
  for (int step = 0; step < aims.cols(); ++step) {
    const int col = inputs.order()[step];
    const auto cells = each<Cell>(rows, [&](int row) { return Cell{row, col}; });
    Matrix values(code.planes(), count);
    std::vector<float> lacks(count);
    std::vector<float> surprise(count);
    PlaneValues own;
    for (int n = 0; n < count; ++n) {
      aims_[cells[n]] = plan_cell(cells[n], aims(n, step), ahead, own);
      lacks[n] = aims_[cells[n]] - aims(n, step);
      surprise[n] = -code.weight(own, tile_.stuck(cells[n]));
      for (int plane = 0; plane < code.planes(); ++plane) values(plane, n) = own[plane];
    }
    tile_.write(writer, cells, values);
    Matrix probe(1, aims.cols());
    probe(0, col) = 1;
    const chip::Measured read = zeroed.read(probe, kFeedbackReads);
    for (int n = 0; n < count; ++n) surprise[n] += read.values(0, rows[n]);
    // Only the part of a surprise that is not the read's own noise is pushed on.
    surprises += energy(surprise);
    noise += read.variance * count;
    const auto trust = static_cast<float>(surprises > noise ? 1 - noise / surprises : 0);
    for (int n = 0; n < count; ++n)
      add_scaled(aims.row(n).subspan(step + 1), lacks[n] + trust * surprise[n], inputs.push(step));
  }
}

}  // namespace fewread::repair
