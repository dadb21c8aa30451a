#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>
#include "core/lists.hpp"

namespace fewread {

/// Something the user gave cannot be used. The message says where, why and what to do; the command exits with 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An option's value cannot be used, as found by code that does not know where the option was given.
class OptionError : public InputError {
 public:
  OptionError(const char* of_option, const std::string& message)
      : InputError(fmt::format("--{}: {}", of_option, message)), option(of_option) {}
  const char* option;
};

/// The user stopped the work, with Ctrl-C for example.
class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted") {}
};

/// Throws an InputError with a formatted message.
template <typename... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
  throw InputError(fmt::format(message, std::forward<Args>(args)...));
}

/// The same for an OptionError. Settings::placing_errors adds the file and the line.
template <typename... Args>
[[noreturn]] void refuse_option(const char* option, fmt::format_string<Args...> message, Args&&... args) {
  throw OptionError(option, fmt::format(message, std::forward<Args>(args)...));
}

/// Does the work, and returns what it threw, if anything.
std::exception_ptr failure_of(const auto& work) {
  try {
    work();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

/// The cure for an unknown name: "Did you mean 'omp'? Valid: omp, bayes."
std::string suggest(std::string_view name, const std::vector<std::string>& valid);

/// The same among items, each of which has the name that `key` gives.
std::string suggest(std::string_view name, const auto& items, const auto& key) {
  return suggest(name, each<std::string>(items, key));
}

/// A user's text made fit for a message: in quotes, cut to a line, with control characters replaced.
std::string excerpt(std::string_view text);

}  // namespace fewread
