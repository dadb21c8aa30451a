// Your own chip: derive from Reader, and describe what it should hold with make_reference.
#pragma once

#include <memory>

#include "core/options.hpp"
#include "core/reference.hpp"
#include "io/matrix_file.hpp"

namespace fewread {

/// The command's flags without their dashes, and values as one would type them: {{"noise", "2%"}, {"tile", "128"}}.
using Flags = TextMap;

// Keeps the library's own names apart from internal ones when they are linked.
inline namespace v1 {

/// A healthy tile of these weights, outputs x inputs, in the units that the Reader returns for a probe entry of 1.
/// Flags: rails, encoding, devices-per-cell, device-weights and ir-drop; for aged PCM, age, device and baseline.
std::shared_ptr<const Reference> make_reference(const Matrix& weights, const Flags& flags = {});

}  // namespace v1
}  // namespace fewread
