// Writes simulated conductances for bench/aihwkit_statistics.py.
// Usage: pcm_samples TARGET_US AGE_S. The output is float32 in uS: programmed, then drifted, then with 1/f noise.
#include <cstdio>
#include <string>

#include "io/files.hpp"
#include "sim/tile.hpp"

int main(int argc, char** argv) {
  using namespace fewread;
  if (argc != 3) return 2;
  // AIHWKit has no g_min and no clamp.
  const auto law = chip::device_kinds().front().read(io::bundled_file("pcm.yaml"), "");
  law->g_min = 0;
  const chip::Chip pcm{.devices = {.law = law, .clamp = false, .flicker = true}};
  // One device a cell, from -half to half. The last row sets that scale and is left out.
  const float half = law->g_max / 2;
  const Shape sample{512, 512};
  Matrix weights(sample, std::stof(argv[1]) - half);
  weights.append(Matrix(1, sample.cols, half));

  sim::Tile tile(std::make_shared<chip::Blueprint>(weights, pcm), Stream(1).child(argv[1]).child(argv[2]));
  const Matrix programmed = tile.weights();
  tile.set_moment({.age = std::stod(argv[2])});
  for (const Matrix& stage : {programmed, tile.weights(), tile.seen_weights()}) {
    Matrix conductances = stage.block({}, sample);
    for (float& value : conductances.values()) value += half;
    if (std::fwrite(conductances.values().data(), conductances.values().size_bytes(), 1, stdout) != 1) return 1;
  }
  return 0;
}
