// A user's own instrument. A command is started once; it gets "forward x0 x1 ..." or "transposed x0 x1 ..." on its
// standard input and answers each with one line of outputs.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/geometry.hpp"
#include "io/child_process.hpp"

namespace fewread::io {

/// A probe in, and its outputs back.
using ReadFunction = std::function<std::vector<float>(Direction, std::span<const float>)>;

struct InstrumentSpec {
  std::string command;
  ReadFunction function;  ///< in place of the command
  double seconds = 30;    ///< allowed for each read; the first includes the command's start
};

/// The numbers of one answer. A refusal's message lacks its subject, as in "answered 3 numbers ...".
std::vector<float> parse_instrument_answer(std::string line);

/// The command runs while this object lives.
class Instrument {
 public:
  explicit Instrument(InstrumentSpec spec);
  /// The outputs as the instrument gave them. A read that fails is refused with its number, from 1.
  std::vector<float> read(Direction direction, std::span<const float> probe, int outputs);

 private:
  std::vector<float> ask(Direction direction, std::span<const float> probe);

  InstrumentSpec spec_;
  std::optional<ChildProcess> child_;
  std::int64_t asked_ = 0;
};

}  // namespace fewread::io
