// Certificates on the ledger, under the identities of their parts.
#pragma once

#include "claims/ledger.hpp"

namespace fewread::claims {

struct FiledCertificate {
  int entry = 0;
  std::string time;
  std::string part;
  std::string verdict;  ///< of that part, where the certificate covers several
  std::string json;     ///< the whole certificate, byte for byte
};

/// Takes a certificate's JSON. Returns the entry's number, which is that of an earlier entry where the ledger holds
/// this very certificate.
int file_certificate(LedgerWriter& ledger, const std::string& text);

/// Those of a UUID, serial or name, or all for an empty one, oldest first. Refuses a ledger that is broken.
std::vector<FiledCertificate> find_certificates(const std::filesystem::path& ledger, const std::string& identity);

}  // namespace fewread::claims
