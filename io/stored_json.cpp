#include "io/stored_json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "io/json_limits.hpp"

namespace fewread::io {

nlohmann::ordered_json parse_stored_json(const std::string& text, const std::string& name, const char* cure) {
  using Stored = nlohmann::ordered_json;
  if (const auto excess = json_excess(text, {.values = 5'000'000}))
    refuse("{}: {}, the limit. {}", name, *excess, cure);
  try {
    return Stored::parse(text);
  } catch (const Stored::parse_error& error) {
    refuse("{}:{}: this is not whole JSON. {}", name,
           1 + std::ranges::count(std::string_view(text).substr(0, error.byte), '\n'), cure);
  } catch (const Stored::exception&) {
    refuse("{}: holds a number that is too large. {}", name, cure);
  }
}

}  // namespace fewread::io
