#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fewread::io {

struct JsonLimits {
  size_t levels = 64;
  size_t values = 1'000'000;
  size_t keys = 1000;  ///< of one object; an ordered one finds a key by a scan, so a huge one takes quadratic time
};

/// The limit that JSON passes, as in "is nested over 64 deep". Ask before parsing, since this builds no tree. Bad
/// syntax is left for the parser. The parser's own callback cannot do this job: it takes quadratic time on a list of
/// objects.
std::optional<std::string> json_excess(std::string_view text, const JsonLimits& limits = {});

}  // namespace fewread::io
