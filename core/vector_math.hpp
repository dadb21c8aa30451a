// Loops over arrays, at the vector width of the processor that runs them.
#pragma once

#include <span>

namespace fewread {

float dot(std::span<const float> a, std::span<const float> b);

inline float energy(std::span<const float> values) { return dot(values, values); }

/// sum += factor * term.
void add_scaled(std::span<float> sum, float factor, std::span<const float> term);

float max_abs(std::span<const float> values);

/// The index of the first largest value, of at least one.
int arg_max(std::span<const float> values);

/// The value that sorting would put at this place, counted from 0. It may reorder the values.
float ranked(std::span<float> values, size_t place);

void exp_in_place(std::span<float> values);

/// The values must be positive.
void log_in_place(std::span<float> values);

}  // namespace fewread
