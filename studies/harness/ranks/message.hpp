// What ranks say to each other. Every exchange has rank 0 at one end.
#pragma once

#include <cstdint>
#include <exception>
#include <string>
#include <vector>

namespace fewread::studies::ranks {

enum class Kind : std::uint8_t {
  // To rank 0.
  Hello,    ///< its build, command, vector level and seat
  Ready,    ///< its inputs' hashes and what its plan implies
  Joined,   ///< it has reached a stage: the label and the number of units
  Made,     ///< a unit, its microseconds and its records
  Failed,   ///< a unit and its error
  Left,     ///< it has left the study before End: the error
  Stopped,  ///< the answer to End, and the last word about a study
  // From rank 0.
  Begin,    ///< a study, the seed, the vector level, the threads, and each given option's name, value and origin
  Units,    ///< to run
  Records,  ///< a broadcast of the whole stage's records follows
  End,      ///< the study is over, well or not
  Release,  ///< a broadcast for serve_studies() to return follows
  Close,
};

using Fields = std::vector<std::string>;

struct Message {
  int from = 0;
  Kind kind = Kind::Hello;
  Fields fields;
};

std::string pack(const Fields& fields);
Fields unpack(std::string_view bytes);

/// An error keeps its message, and its type as far as the exit status depends on that.
std::string pack_error(const std::exception_ptr& error);
std::exception_ptr unpack_error(std::string_view bytes, const std::string& prefix = "");

}  // namespace fewread::studies::ranks
