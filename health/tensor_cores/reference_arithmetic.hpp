#pragma once

#include "chip/arithmetic.hpp"

namespace fewread::health {

/// That of a GPU's tensor cores, from text such as "H100:bf16". Null for fp32, which runs on ordinary units.
std::shared_ptr<const chip::Arithmetic> tensor_core_arithmetic(const std::string& text);

}  // namespace fewread::health
