#include "decoders/probe_plan.hpp"

#include "decoders/codewords.hpp"
#include "decoders/probes.hpp"

namespace fewread::decoders {

Option probe_family_option(std::string fallback) {
  return option::choice(
             "probes",
             "random signs on every line (dense) or on a quarter of them (sparse), or a codeword for each line, of "
             "signs (coded) or of any levels (graded)",
             {"dense", "sparse", "coded", "graded"})
      .by_default(std::move(fallback));
}

ProbePlan::ProbePlan(const Settings& design, Sides sides) : family_(design.text("probes")) {
  counts_.transposed = sides == Sides::Both ? design.count("reads") / 2 : 0;
  counts_.forward = design.count("reads") - counts_.transposed;
}

Probes ProbePlan::draw(Shape shape, Stream stream) const {
  const auto family = [&](int count, int lines, Stream own) {
    if (family_ == "dense") return random_signs(count, lines, own);
    if (family_ == "sparse") return sparse_signs(count, lines, own);
    return coded_probes(count, lines, family_ == "coded" ? Levels::Signs : Levels::Graded, own);
  };
  Probes probes;
  for (const Direction d : kDirections) probes[d] = family(counts_[d], shape.inputs(d), stream.child(name_of(d)));
  return probes;
}

}  // namespace fewread::decoders
