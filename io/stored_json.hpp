#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

namespace fewread::io {

/// The JSON of file `name`. Refuses bad syntax with its line, and more than 64 levels or 5 million values.
nlohmann::ordered_json parse_stored_json(const std::string& text, const std::string& name, const char* cure);

}  // namespace fewread::io
