// Families of probes. Each function returns one probe a row.
#pragma once

#include "core/matrix.hpp"
#include "core/random.hpp"

namespace fewread {

Matrix random_signs(int count, int lines, Stream stream);

/// Random signs on a random quarter of the lines, and zero on the rest.
Matrix sparse_signs(int count, int lines, Stream stream);

/// Probe p drives line p alone.
Matrix one_hot(int count, int lines);

/// Sylvester's Hadamard matrix of the next power of two, cut to `lines` columns, which stay orthogonal.
Matrix hadamard(int lines);

/// The numbers of the first probes that drive much of the tile.
std::vector<int> dense_among(const Matrix& probes, int most = kMaxLines);

}  // namespace fewread
