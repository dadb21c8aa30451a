#pragma once

#include "nn/engine.hpp"

namespace fewread::nn {

/// Defined only in a build with CUDA.
std::unique_ptr<Engine> make_cuda_engine(Precision precision, const Images& images);

}  // namespace fewread::nn
