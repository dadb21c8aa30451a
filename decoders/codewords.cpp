#include "decoders/codewords.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <numeric>
#include <tuple>

#include <set>
#include "core/vector_math.hpp"
#include "decoders/evidence.hpp"
#include "decoders/line_kernels.hpp"
#include "decoders/probes.hpp"

namespace fewread::decoders {
namespace {

/// With more than this, graded levels gain nothing over signs, which lose nothing to noise at the outputs.
constexpr int kLongestGradedCode = 12;
constexpr int kSweeps = 16;
/// The largest graded entry, over the root mean square.
constexpr float kPeak = 1.5F;

/// Pushes each word in turn away from the others. Two words at cosine c repel with the potential cosh(sharpness c).
void spread(Matrix& words, Levels levels) {
  const int length = words.rows();
  const auto squared_length = static_cast<float>(length);

  // Neighbours on a crowded sphere are close, and only a sharper potential feels the difference between them.
  const double crowding = std::pow(words.cols(), 2.0 / (length - 1));
  const auto sharpness = static_cast<float>(levels == Levels::Graded ? std::clamp(2 * crowding, 12.0, 400.0) : 12);
  std::vector<float> near(words.cols());
  std::vector<float> far(words.cols());
  std::vector<float> pushes(length);
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (int j = 0; j < words.cols(); ++j) {
      std::ranges::fill(near, 0);
      add_combination(near, words, words, j);
      for (int k = 0; k < words.cols(); ++k) {
        far[k] = -sharpness * (near[k] / squared_length + 1);
        near[k] = sharpness * (near[k] / squared_length - 1);
      }
      exp_in_place(near);
      exp_in_place(far);
      near[j] = far[j] = 0;
      std::vector<float> force = near;
      add_scaled(force, -1, far);
      for (int p = 0; p < length; ++p) pushes[p] = dot(force, words.row(p));

      if (levels == Levels::Signs) {
        // Flipping an entry moves each cosine by 2 / length, and this is the exact change in the potential.
        add_scaled(near, 1, far);
        const float shift = 2 * sharpness / squared_length;
        const float cost = (std::cosh(shift) - 1) * std::reduce(near.begin(), near.end());
        for (int p = 0; p < length; ++p) pushes[p] *= words(p, j) * std::sinh(shift);
        const int entry = arg_max(pushes);
        if (pushes[entry] > cost) words(entry, j) *= -1;
        continue;
      }
      float along = 0;
      for (int p = 0; p < length; ++p) along += pushes[p] * words(p, j) / squared_length;
      for (int p = 0; p < length; ++p) pushes[p] -= along * words(p, j);
      const float step = 0.25F * std::sqrt(squared_length / (energy(pushes) + 1e-30F)) / static_cast<float>(sweep + 1);
      for (int p = 0; p < length; ++p) pushes[p] = std::clamp(words(p, j) - step * pushes[p], -kPeak, kPeak);
      const float scale = std::sqrt(squared_length / energy(pushes));
      for (int p = 0; p < length; ++p) words(p, j) = pushes[p] * scale;
    }
  }
}

Matrix make_code(int count, int lines, Levels levels) {
  Matrix words = random_signs(count, lines, Stream(0));
  if (levels == Levels::Graded) {
    Stream(0).fill_normal(words.values());
    const std::vector<float> squares = column_energies(words, lines);
    for (int p = 0; p < count; ++p) {
      for (int j = 0; j < lines; ++j) words(p, j) *= std::sqrt(static_cast<float>(count) / squares[j]);
    }
  } else {
    // Counting in binary, with the last entry fixed, uses every word up to its sign before it uses one twice.
    for (int p = 0; p < count && 1 << p < 2 * lines; ++p) {
      for (int j = 0; j < lines; ++j) words(p, j) = p + 1 < count && (j >> p & 1) != 0 ? -1 : 1;
    }
  }
  spread(words, levels);
  for (int p = 0; p < count; ++p) {
    const float largest = max_abs(words.row(p));
    for (float& level : words.row(p)) level /= largest;
  }
  return words;
}

const Matrix& code(int count, int lines, Levels levels) {
  static std::mutex mutex;
  static std::map<std::tuple<int, int, Levels>, Matrix> codes;
  const std::lock_guard lock(mutex);
  Matrix& words = codes[{count, lines, levels}];
  if (words.empty()) words = make_code(count, lines, levels);
  return words;
}

Matrix on_and_off(int count, int lines, Stream stream) {
  constexpr int kMostTries = 24;
  Matrix probes(count, lines);
  Draws draws(stream);
  std::set<std::vector<std::int64_t>> taken;
  for (int j = 0; j < lines; ++j) {
    std::vector<std::int64_t> word;
    for (int tries = 0; word.empty() || (!taken.insert(word).second && tries < kMostTries); ++tries) {
      word = draws.distinct((count + 1) / 2, count);
      std::ranges::sort(word);
    }
    for (const std::int64_t p : word) probes(static_cast<int>(p), j) = 1;
  }
  return probes;
}

}  // namespace

Matrix phased_probes(int count, int lines, InputLimits limits, Levels levels, Stream stream) {
  Matrix probes(count, lines);
  const int groups = limits.groups(lines);
  for (int group = 0; group < std::min(groups, count); ++group) {
    const int first = group * limits.group(lines);
    const int width = std::min(limits.group(lines), lines - first);
    const int reads = (count - group + groups - 1) / groups;
    const Matrix words = limits.one_sign ? on_and_off(reads, width, stream.child(group))
                                         : coded_probes(reads, width, levels, stream.child(group));
    for (int p = 0; p < reads; ++p) std::ranges::copy(words.row(p), &probes(p * groups + group, first));
  }
  return probes;
}

Matrix coded_probes(int count, int lines, Levels levels, Stream stream) {
  if (count < 2 || count > kLongestCode) return random_signs(count, lines, stream);
  const Matrix& words = code(count, lines, count > kLongestGradedCode ? Levels::Signs : levels);
  const Matrix flips = random_signs(1, lines, stream.child("flips"));
  const std::vector<std::int64_t> dealt = Draws(stream).distinct(lines, lines);
  Matrix probes(count, lines);
  for (int p = 0; p < count; ++p) {
    for (int j = 0; j < lines; ++j) probes(p, j) = flips(0, j) * words.row(p)[dealt[j]];
  }
  return probes;
}

}  // namespace fewread::decoders
