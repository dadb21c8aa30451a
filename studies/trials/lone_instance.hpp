#pragma once

#include "studies/trials/grid.hpp"

namespace fewread::studies {

/// One instance of the table's evaluation split, at the chip's own noise.
struct LoneSpec {
  WeightSource weights;
  TileSetup setup;
  int faults = 0;
  int number = 0;
  std::uint64_t seed = 1;
};

struct LoneInstance : LoneSpec {
  explicit LoneInstance(LoneSpec spec) : LoneSpec(alone(std::move(spec))) {}
  LoneInstance(const LoneInstance&) = delete;
  LoneInstance& operator=(const LoneInstance&) = delete;

  TileBank bank{weights, setup, Split::Evaluation, seed};
  Instance instance{bank, {.faults = faults, .noise = setup.built.noise.cell}, number};

 private:
  static LoneSpec alone(LoneSpec spec) {
    spec.setup.shares_tiles = false;
    return spec;
  }
};

}  // namespace fewread::studies
