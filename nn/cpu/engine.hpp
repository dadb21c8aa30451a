#pragma once

#include "nn/engine.hpp"

namespace fewread::nn {

std::unique_ptr<Engine> make_cpu_engine(int threads, Images images);

}  // namespace fewread::nn
