#include "decoders/line_kernels.hpp"

#include "tests/testing.hpp"

namespace fewread::decoders {
namespace {

Evidence random_evidence(Shape shape, Both<int> reads) {
  Evidence evidence{shape};
  for (const Direction d : kDirections) {
    evidence.probes[d] = Matrix(reads[d], shape.inputs(d));
    evidence.residuals[d] = Matrix(reads[d], shape.outputs(d));
    Stream(1).child(name_of(d)).fill_normal(evidence.probes[d].values());
    Stream(2).child(name_of(d)).fill_normal(evidence.residuals[d].values());
  }
  return evidence;
}

TEST_CASE("lines that are correlated together get what each cell gets alone") {
  const Shape shape = GENERATE(Shape{1, 1}, Shape{3, 70}, Shape{85, 4}, Shape{131, 97});
  const Both<int> reads = GENERATE(Both<int>{5, 3}, Both<int>{4, 0}, Both<int>{0, 1});
  const Evidence evidence = random_evidence(shape, reads);
  for (const Direction d : kDirections) {
    LineCorrelations both(evidence, d);
    LineCorrelations forward(evidence, d, {.forward = true});
    LineCorrelations transposed(evidence, d, {.transposed = true});
    double worst = 0;
    // The walk skips lines, and starts again.
    for (int step = 0; step < 3 * shape.outputs(d); step += 1 + step % 5) {
      const int line = step % shape.outputs(d);
      for (int input = 0; input < shape.inputs(d); ++input) {
        const double plain = evidence.correlation(Cell::at(d, line, input));
        worst = std::max({worst, std::abs(both.of(line)[input] - plain),
                          std::abs(forward.of(line)[input] + transposed.of(line)[input] - plain)});
      }
    }
    CHECK(worst < 1e-5);
  }
}

}  // namespace
}  // namespace fewread::decoders
