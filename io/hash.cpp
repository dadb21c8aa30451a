#include "io/hash.hpp"

#include <openssl/evp.h>
#include <openssl/sha.h>

#include <array>
#include <fstream>
#include <memory>
#include <vector>

#include "core/error.hpp"
#include "io/files.hpp"

namespace fewread::io {
namespace {

class Hasher {
 public:
  Hasher() { require(context_ ? EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) : 0); }

  void add(const char* bytes, size_t count) { require(EVP_DigestUpdate(context_.get(), bytes, count)); }

  std::string finish() {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
    require(EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr));
    std::string hex;
    for (const unsigned char byte : digest) hex += fmt::format("{:02x}", byte);
    return hex;
  }

 private:
  static void require(int status) {
    if (status != 1) throw std::runtime_error("OpenSSL could not compute SHA-256");
  }

  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

}  // namespace

std::string sha256(std::string_view bytes) {
  Hasher hasher;
  hasher.add(bytes.data(), bytes.size());
  return hasher.finish();
}

std::string sha256_of_file(const std::filesystem::path& path) {
  if (const auto held = held_input(path)) return sha256(*held);
  check_input_file(path);
  if (!std::filesystem::is_regular_file(path)) {
    refuse("{}: is a pipe or a device, which has no lasting hash. Save its contents to a file.", path.string());
  }
  std::ifstream file(path, std::ios::binary);
  std::vector<char> chunk(kMebibyte);
  Hasher hasher;
  while (file) {
    file.read(chunk.data(), std::ssize(chunk));
    hasher.add(chunk.data(), file.gcount());
  }
  if (file.bad() || !file.eof()) refuse("{}: could not be read to its end. Check the disk.", path.string());
  return hasher.finish();
}

}  // namespace fewread::io
