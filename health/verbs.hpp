// The verbs of health/, each defined in the verb.cpp of its folder.
#pragma once

#include <span>

#include "api/verb.hpp"

namespace fewread::health {

api::Verb screen_verb();
api::Verb mma_verb();
api::Verb wear_verb();
api::Verb certify_verb();

Matrix multiply_matrices(const Settings& settings, const Matrix& a, const Matrix& b, const Matrix& c);
std::vector<std::uint32_t> dot_words(const Settings& settings, std::span<const std::uint32_t> rows, size_t width);

}  // namespace fewread::health
