#include "claims/certificates.hpp"

#include <boost/algorithm/string/predicate.hpp>
#include <nlohmann/json.hpp>

#include "io/hash.hpp"

namespace fewread::claims {
namespace {

using Filing = nlohmann::ordered_json;

constexpr const char* kCertificateKind = "certificate";

}  // namespace

int file_certificate(LedgerWriter& ledger, const std::string& text) {
  const Filing whole = Filing::parse(text);
  Filing filing;
  for (const Filing& part : whole.value("parts", Filing::array({whole}))) {
    const Filing& serial = part["measured"]["serial"];
    filing["parts"].push_back({{"part", part["part"]}, {"serial", serial["value"]}, {"verdict", part["verdict"]}});
  }
  filing["sha256"] = io::sha256(text);
  filing["certificate"] = whole;
  const std::string payload = filing.dump();
  for (const LedgerEntry& entry : ledger.entries()) {
    if (entry.kind == kCertificateKind && entry.payload == payload) return entry.number;
  }
  return ledger.append(kCertificateKind, payload).number;
}

std::vector<FiledCertificate> find_certificates(const std::filesystem::path& ledger, const std::string& identity) {
  std::vector<FiledCertificate> found;
  for (const LedgerEntry& entry : read_sound_ledger(ledger)) {
    if (entry.kind != kCertificateKind) continue;
    try {
      const Filing filing = Filing::parse(entry.payload);
      for (const Filing& part : filing.at("parts")) {
        const std::string name = part.at("part");
        if (!identity.empty() && !boost::iequals(name, identity) && part.at("serial") != identity) continue;
        found.push_back({entry.number, entry.time, name, part.at("verdict"), filing.at("certificate").dump(2) + "\n"});
      }
    } catch (const Filing::exception&) {
      refuse("{}:{}: this is not a whole certificate entry. Restore the ledger.", ledger.string(), entry.number);
    }
  }
  return found;
}

}  // namespace fewread::claims
