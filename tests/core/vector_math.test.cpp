#include "core/vector_math.hpp"

#include <algorithm>
#include <cmath>

#include "core/matrix.hpp"
#include "core/random.hpp"
#include "tests/vector_levels.hpp"

namespace fewread {
namespace {

std::vector<float> normal_values(size_t size, std::string_view purpose) {
  std::vector<float> values(size);
  Stream(size).child(purpose).fill_normal(values);
  return values;
}

}  // namespace

TEST_CASE("vector loops agree with plain ones at every length") {
  at_every_vector_level([] {
    for (size_t size = 1; size <= 100; ++size) {
      CAPTURE(size);
      const std::vector<float> a = normal_values(size, "a");
      const std::vector<float> b = normal_values(size, "b");
      std::vector<float> sum = a;
      add_scaled(sum, 0.3F, b);
      std::vector<float> powers = a;
      exp_in_place(powers);
      std::vector<float> logs = powers;
      log_in_place(logs);
      double product = 0;
      double worst = 0;
      for (size_t i = 0; i < size; ++i) {
        product += double{a[i]} * b[i];
        worst =
            std::max({worst, std::abs(sum[i] - (a[i] + 0.3 * b[i])), std::abs(powers[i] / std::exp(double{a[i]}) - 1),
                      std::abs(logs[i] - std::log(double{powers[i]}))});
      }
      CHECK(worst < 1e-6);
      CHECK(dot(a, b) == Approx(product).margin(2e-5));
      CHECK(arg_max(a) == std::ranges::max_element(a) - a.begin());
    }
    CHECK(dot({}, {}) == 0);
  });
}

TEST_CASE("arg_max takes the first of equal values") {
  at_every_vector_level([] {
    std::vector<float> values(149, -INFINITY);
    CHECK(arg_max(values) == 0);
    for (int first = 148; first >= 0; --first) {
      values[first] = -2;
      CHECK(arg_max(values) == first);
    }
  });
}

TEST_CASE("ranked gives what sorting would, among ties too") {
  at_every_vector_level([] {
    for (const size_t size : {1, 2, 7, 16, 33, 96, 97}) {
      std::vector<float> values(size);
      Stream(size).fill_normal(values);
      for (float& value : values) value = std::round(8 * value);
      std::vector<float> sorted = values;
      std::ranges::sort(sorted);
      for (size_t place = 0; place < size; ++place) CHECK(ranked(values, place) == sorted[place]);
    }
  });
}

TEST_CASE("exp of a very negative value is zero") {
  at_every_vector_level([] {
    for (const float value : {-200.0F, -1e30F, -INFINITY}) {
      std::vector<float> values(37, value);
      exp_in_place(values);
      CHECK(values == std::vector<float>(37, 0));
    }
  });
}

TEST_CASE("an unknown vector level is refused") {
  CHECK(mentions(refusal([] { use_vector_level("MMX"); }), vector_levels().front()));
}

TEST_CASE("a matrix is transposed, cut and joined") {
  const Matrix matrix({19, 5}, normal_values(95, "matrix"));
  CHECK(matrix.transposed()(4, 17) == matrix(17, 4));
  CHECK(matrix.transposed().transposed() == matrix);
  Matrix joined;
  joined.append(matrix.block({0, 0}, {7, 5}));
  joined.append(matrix.block({7, 0}, {12, 5}));
  CHECK(joined == matrix);
  joined *= 2;
  joined -= matrix;
  CHECK(joined == matrix);
  CHECK(Matrix({1, 3}, {1, -4, 2}).max_abs() == 4);
  CHECK_THROWS_AS(matrix.block({18, 0}, {2, 5}), std::invalid_argument);
  CHECK_THROWS_AS(joined += matrix.transposed(), std::invalid_argument);
}

}  // namespace fewread
