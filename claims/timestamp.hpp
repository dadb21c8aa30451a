// RFC 3161 timestamps: an outside authority's signed word that a hash existed at a time.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace fewread::claims {

/// Asks the authority at an http or https URL to stamp a SHA-256 hash, given as hex. Returns its token as base64.
std::string request_timestamp(const std::string& url, const std::string& hash);

struct Timestamp {
  std::string time;  ///< UTC, ISO 8601
  std::string authority;
  bool trusted = false;  ///< the signer chains to a trusted certificate, and does not merely vouch for itself
};

/// Checks a token's signature and hash offline, against `authorities` (PEM) or else the system's certificates.
/// Throws InputError if the token is bad, or if `authorities` is given and the signer does not chain to it.
Timestamp check_timestamp(const std::string& token, const std::string& hash,
                          const std::optional<std::filesystem::path>& authorities);

}  // namespace fewread::claims
