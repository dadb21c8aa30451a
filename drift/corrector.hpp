#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/random.hpp"
#include "core/reader.hpp"
#include "drift/correction.hpp"
#include "drift/inputs.hpp"

namespace fewread::drift {

/// The true output error of a candidate. Only an oracle may call it.
using OracleError = std::function<double(const Correction&)>;

/// One tile's correction method, with what it stored when the tile was programmed.
class Corrector {
 public:
  virtual ~Corrector() = default;
  virtual Correction correct(Reader& reader, const OracleError& oracle = {}) const = 0;
};

/// What a method may use right after programming.
struct Programming {
  const Matrix& targets;
  const TileInputs& inputs;
  Reader& reader;
  int reads = 16;  ///< for each recalibration; `b8` takes its own 17
  Stream stream;
  std::string design;  ///< one of the method's, if it has any
};

struct DriftMethod {
  std::string name;
  bool oracle = false;        ///< it sees the truth, or keeps the digital weights on the inference path
  bool needs_inputs = false;  ///< it is of little use without the inputs' statistics; the others only lose their bias
  bool transposed = false;    ///< it reads in both directions
  bool on_request = false;    ///< it runs only where it is named
  std::function<std::unique_ptr<Corrector>(const Programming&)> prepare;
  /// Of a caller's own method, which has at least one. A study takes the one that does best on other devices.
  std::vector<std::string> designs;
};

const std::vector<DriftMethod>& drift_methods();

/// Among those and the caller's own; null for an unknown name.
const DriftMethod* find_correction(std::string_view name, std::span<const DriftMethod> own);

}  // namespace fewread::drift
