#include "decoders/probe_plan.hpp"

#include "decoders/codewords.hpp"
#include "decoders/probes.hpp"

namespace fewread::decoders {

Option probe_family_option(std::string fallback) {
  return option::choice(
             "probes",
             "random signs on every line (dense) or on a quarter of them (sparse), or a codeword for each line, of "
             "signs (coded) or of any levels that one phase can apply (graded); phased is a codeword that "
             "takes one phase a read, on a chip with one sign or a few inputs at once",
             {"dense", "sparse", "coded", "graded", "phased"})
      .by_default(std::move(fallback));
}

ProbePlan::ProbePlan(const Settings& design, Sides sides, InputLimits limits)
    : family_(design.text("probes")), limits_(limits), by_groups_(family_ == "phased" && sides == Sides::Both) {
  counts_.transposed = sides == Sides::Both ? design.count("reads") / 2 : 0;
  counts_.forward = design.count("reads") - counts_.transposed;
}

Probes ProbePlan::draw(Shape shape, Stream stream) const {
  const Levels finest = limits_.one_level ? Levels::Signs : Levels::Graded;
  const auto family = [&](int count, int lines, Stream own) {
    if (family_ == "dense") return random_signs(count, lines, own);
    if (family_ == "sparse") return sparse_signs(count, lines, own);
    if (family_ == "phased") return phased_probes(count, lines, limits_, finest, own);
    return coded_probes(count, lines, family_ == "coded" ? Levels::Signs : finest, own);
  };
  Both<int> counts = counts_;
  if (by_groups_) {
    const int all = counts.forward + counts.transposed;
    counts.transposed = all * limits_.groups(shape.rows) / (limits_.groups(shape.rows) + limits_.groups(shape.cols));
    counts.forward = all - counts.transposed;
  }
  Probes probes;
  for (const Direction d : kDirections) probes[d] = family(counts[d], shape.inputs(d), stream.child(name_of(d)));
  return probes;
}

}  // namespace fewread::decoders
