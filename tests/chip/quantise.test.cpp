#include "chip/converters.hpp"
#include "core/random.hpp"
#include "tests/testing.hpp"

namespace fewread::chip {
namespace {

TEST_CASE("quantising many values at once gives what each gives alone") {
  const Quantiser converter = Quantiser::of(GENERATE(0, 2, 8, 16, 24), GENERATE(0.0F, 0.3F, 2.0F));
  std::vector<float> values(301);
  Stream(1).fill_normal(values);
  values.insert(values.end(), {INFINITY, -1e30F, 0.5F * converter.step, -2.5F * converter.step, converter.limit});
  std::vector<float> together = values;
  quantise(together, converter);
  for (float& value : values) value = converter(value);
  CHECK(together == values);
}

}  // namespace
}  // namespace fewread::chip
