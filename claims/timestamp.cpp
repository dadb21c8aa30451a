#include "claims/timestamp.hpp"

#include <openssl/cms.h>
#include <openssl/err.h>
#include <openssl/http.h>
#include <openssl/ssl.h>
#include <openssl/ts.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <csignal>
#include <ctime>
#include <memory>

#include "core/error.hpp"
#include "io/files.hpp"

namespace fewread::claims {
namespace {

constexpr int kTimeLimitSeconds = 20;
constexpr size_t kLargestReplyBytes = io::kMebibyte / 4;  // a token with its certificates takes under 10 KiB
constexpr int kNonceBits = 64;

template <auto Free, typename T>
auto own(T* object) {
  return std::unique_ptr<T, decltype([](T* owned) { Free(owned); })>(object);
}

void free_memory(void* memory) { OPENSSL_free(memory); }
void free_headers(STACK_OF(CONF_VALUE) * list) { sk_CONF_VALUE_pop_free(list, X509V3_conf_free); }
void free_list(STACK_OF(X509) * list) { sk_X509_free(list); }

/// The first of OpenSSL's pending errors, which is the cause of the others.
std::string openssl_reason() {
  const char* detail = nullptr;
  const auto code = ERR_peek_error_data(&detail, nullptr);
  const char* reason = ERR_reason_error_string(code);
  std::string text = reason != nullptr ? reason : "no usable answer";
  if (ERR_SYSTEM_ERROR(code)) {
    text = std::generic_category().message(ERR_GET_REASON(code));
  } else if (detail != nullptr && *detail != '\0') {
    text += fmt::format(" ({})", excerpt(detail));
  }
  ERR_clear_error();
  return text;
}

auto request_for(const std::string& hash) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  size_t size = 0;
  if (OPENSSL_hexstr2buf_ex(digest.data(), digest.size(), &size, hash.c_str(), '\0') != 1 || size != digest.size()) {
    refuse("{} is not a SHA-256 hash, so no timestamp can cover it.", excerpt(hash));
  }
  const auto algorithm = own<X509_ALGOR_free>(X509_ALGOR_new());
  const auto imprint = own<TS_MSG_IMPRINT_free>(TS_MSG_IMPRINT_new());
  auto request = own<TS_REQ_free>(TS_REQ_new());
  X509_ALGOR_set0(algorithm.get(), OBJ_nid2obj(NID_sha256), V_ASN1_NULL, nullptr);
  TS_MSG_IMPRINT_set_algo(imprint.get(), algorithm.get());
  TS_MSG_IMPRINT_set_msg(imprint.get(), digest.data(), digest.size());
  TS_REQ_set_version(request.get(), 1);
  TS_REQ_set_msg_imprint(request.get(), imprint.get());
  TS_REQ_set_cert_req(request.get(), 1);
  return request;
}

std::string base64_of(std::string_view bytes) {
  std::string text(bytes.size() / 3 * 4 + 5, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(bytes.data()), static_cast<int>(bytes.size())));
  return text;
}

/// The "user:password" in the URL of the proxy for this host, without its percent codes; empty where there is none.
std::string proxy_login(const char* host, int use_tls) {
  const char* const proxy = OSSL_HTTP_adapt_proxy(nullptr, nullptr, host, use_tls);
  char* user = nullptr;
  if (proxy == nullptr ||
      OSSL_HTTP_parse_url(proxy, nullptr, &user, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr) != 1)
    return "";
  const auto owned = own<free_memory>(user);
  std::string login = user;
  for (size_t at = login.find('%'); at != std::string::npos && at + 2 < login.size(); at = login.find('%', at + 1)) {
    unsigned char code = 0;
    const char* const digits = login.data() + at + 1;
    if (std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2)
      login.replace(at, 3, 1, static_cast<char>(code));
  }
  return login.empty() || login.find(':') != std::string::npos ? login : login + ":";
}

struct Server {
  std::string host;
  std::string port;
  SSL_CTX* tls = nullptr;
};

BIO* switch_tls(BIO* socket, void* argument, int connecting, int use_tls) {
  const auto& server = *static_cast<const Server*>(argument);
  if (connecting == 0 || use_tls == 0) return socket;  // on disconnecting, OpenSSL frees the whole chain
  const char* host = server.host.c_str();
  const std::string login = proxy_login(host, 1);
  const std::string user = login.substr(0, login.find(':'));
  const std::string password = login.substr(login.find(':') + 1);
  if (OSSL_HTTP_adapt_proxy(nullptr, nullptr, host, 1) != nullptr &&
      OSSL_HTTP_proxy_connect(socket, host, server.port.c_str(), login.empty() ? nullptr : user.c_str(),
                              password.c_str(), kTimeLimitSeconds, nullptr, nullptr) != 1) {
    return nullptr;
  }
  auto layer = own<BIO_free>(BIO_new_ssl(server.tls, 1));
  SSL* session = nullptr;
  if (!layer || BIO_get_ssl(layer.get(), &session) != 1) return nullptr;
  if (SSL_set_tlsext_host_name(session, host) != 1 || SSL_set1_host(session, host) != 1) return nullptr;
  return BIO_push(layer.release(), socket);
}

auto post(const std::string& url, const TS_REQ* request) {
  int use_tls = 0;
  char* host = nullptr;
  char* port = nullptr;
  char* path = nullptr;
  if (!(url.starts_with("http://") || url.starts_with("https://")) ||
      OSSL_HTTP_parse_url(url.c_str(), &use_tls, nullptr, &host, &port, nullptr, &path, nullptr, nullptr) != 1) {
    refuse("{} is not the URL of a timestamp authority. Give one that starts with http:// or https://.", excerpt(url));
  }
  const std::array parts{own<free_memory>(host), own<free_memory>(port), own<free_memory>(path)};
  const auto tls = own<SSL_CTX_free>(SSL_CTX_new(TLS_client_method()));
  SSL_CTX_set_verify(tls.get(), SSL_VERIFY_PEER, nullptr);
  if (use_tls != 0) SSL_CTX_set_default_verify_paths(tls.get());
  Server server{host, port, tls.get()};
  const auto body = own<BIO_free>(BIO_new(BIO_s_mem()));
  i2d_TS_REQ_bio(body.get(), request);
  // Within TLS, the headers reach the authority, so the proxy gets the login when the tunnel is made.
  STACK_OF(CONF_VALUE)* list = nullptr;
  if (const std::string login = proxy_login(host, 0); use_tls == 0 && !login.empty())
    X509V3_add_value("Proxy-Authorization", ("Basic " + base64_of(login)).c_str(), &list);
  const auto headers = own<free_headers>(list);
  const auto on_broken_pipe = std::signal(SIGPIPE, SIG_IGN);
  const auto reply = own<BIO_free>(OSSL_HTTP_transfer(
      nullptr, host, port, path, use_tls, nullptr, nullptr, nullptr, nullptr, switch_tls, &server, 0, headers.get(),
      "application/timestamp-query", body.get(), nullptr, 1, kLargestReplyBytes, kTimeLimitSeconds, 0));
  (void)std::signal(SIGPIPE, on_broken_pipe);
  auto response = own<TS_RESP_free>(reply ? d2i_TS_RESP_bio(reply.get(), nullptr) : nullptr);
  if (!response) {
    refuse("{}: gave no timestamp: {}. Check the URL and the network, or name another authority.", url,
           openssl_reason());
  }
  return response;
}

/// Lets a chain end anywhere. The signature, the signer's purpose and its dates are still checked.
int accept_any_root(int sound, X509_STORE_CTX* context) {
  constexpr std::array kUnknownRoot{X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT, X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN,
                                    X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY,
                                    X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE};
  return sound != 0 || std::ranges::count(kUnknownRoot, X509_STORE_CTX_get_error(context)) > 0 ? 1 : 0;
}

/// Certificates are judged at the token's own time, so that a token outlives them.
auto store_at(std::tm time) {
  auto store = own<X509_STORE_free>(X509_STORE_new());
  X509_VERIFY_PARAM_set_time(X509_STORE_get0_param(store.get()), timegm(&time));
  X509_STORE_set_flags(store.get(), X509_V_FLAG_PARTIAL_CHAIN);
  X509_STORE_set_purpose(store.get(), X509_PURPOSE_TIMESTAMP_SIGN);
  return store;
}

std::string subject_of(const X509* certificate) {
  const auto text = own<BIO_free>(BIO_new(BIO_s_mem()));
  X509_NAME_print_ex(text.get(), X509_get_subject_name(certificate), 0, XN_FLAG_RFC2253);  // escapes controls
  char* start = nullptr;
  const auto size = static_cast<size_t>(BIO_get_mem_data(text.get(), &start));
  return {start, size};
}

/// Whether the token's hash, and its nonce if the request has one, are those of the request.
bool answers(PKCS7* token, TS_REQ* request) {
  const auto context = own<TS_VERIFY_CTX_free>(TS_REQ_to_TS_VERIFY_CTX(request, nullptr));
  const int nonce = TS_REQ_get_nonce(request) != nullptr ? TS_VFY_NONCE : 0;
  TS_VERIFY_CTX_set_flags(context.get(), TS_VFY_VERSION | TS_VFY_IMPRINT | nonce);
  return TS_RESP_verify_token(context.get(), token) == 1;
}

}  // namespace

std::string request_timestamp(const std::string& url, const std::string& hash) {
  ERR_clear_error();
  const auto request = request_for(hash);
  const auto random = own<BN_free>(BN_new());
  if (BN_rand(random.get(), kNonceBits, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) != 1) {
    throw std::runtime_error("the system gave no random numbers");
  }
  TS_REQ_set_nonce(request.get(), own<ASN1_INTEGER_free>(BN_to_ASN1_INTEGER(random.get(), nullptr)).get());
  const auto response = post(url, request.get());
  PKCS7* token = TS_RESP_get_token(response.get());
  if (token == nullptr) refuse("{}: declined to stamp a SHA-256 hash. Name another authority.", url);
  if (!answers(token, request.get())) {
    refuse("{}: sent a token for some other request: {}. Name another authority.", url, openssl_reason());
  }
  unsigned char* bytes = nullptr;
  const int size = std::max(i2d_PKCS7(token, &bytes), 0);
  const auto owned = own<free_memory>(bytes);
  std::string text = base64_of({reinterpret_cast<const char*>(bytes), static_cast<size_t>(size)});
  try {
    check_timestamp(text, hash, std::nullopt);
  } catch (const InputError& error) {
    refuse("{}: {} Name another authority.", url, error.what());
  }
  return text;
}

Timestamp check_timestamp(const std::string& token, const std::string& hash,
                          const std::optional<std::filesystem::path>& authorities) {
  ERR_clear_error();
  if (token.size() > 2 * kLargestReplyBytes) refuse("The timestamp token is larger than any that is accepted.");
  std::vector<unsigned char> bytes(token.size() + 1);
  const int size = EVP_DecodeBlock(bytes.data(), reinterpret_cast<const unsigned char*>(token.data()),
                                   static_cast<int>(token.size()));
  const unsigned char* start = bytes.data();
  const auto message = own<PKCS7_free>(size > 0 ? d2i_PKCS7(nullptr, &start, size) : nullptr);
  const bool has_content = message && PKCS7_type_is_signed(message.get()) && message->d.sign != nullptr;
  const auto statement = own<TS_TST_INFO_free>(has_content ? PKCS7_to_TS_TST_INFO(message.get()) : nullptr);
  std::tm time{};
  if (!statement || ASN1_TIME_to_tm(TS_TST_INFO_get_time(statement.get()), &time) != 1) {
    refuse("The timestamp token is damaged: it is not an RFC 3161 token in base64.");
  }
  if (!answers(message.get(), request_for(hash).get())) refuse("The timestamp token is for another hash.");

  // As CMS, since OpenSSL's PKCS #7 knows no RSA-PSS. CMS_CADES holds the signer against the certificate that it names.
  start = bytes.data();
  const auto signature = own<CMS_ContentInfo_free>(d2i_CMS_ContentInfo(nullptr, &start, size));
  const auto signed_under = [&](X509_STORE* store) {
    return signature && sk_CMS_SignerInfo_num(CMS_get0_SignerInfos(signature.get())) == 1 &&
           CMS_verify(signature.get(), nullptr, store, nullptr, nullptr, CMS_BINARY | CMS_CADES) == 1;
  };
  const auto anyone = store_at(time);
  X509_STORE_set_verify_cb(anyone.get(), accept_any_root);
  if (!signed_under(anyone.get())) refuse("The timestamp token is not validly signed: {}.", openssl_reason());
  const auto signers = own<free_list>(CMS_get0_signers(signature.get()));

  const auto trusted = store_at(time);
  if (!authorities) {
    X509_STORE_set_default_paths(trusted.get());
  } else if (X509_STORE_load_file(trusted.get(), authorities->c_str()) != 1) {
    io::check_input_file(*authorities);
    refuse("{}: holds no certificate. Give the authority's certificate as PEM.", authorities->string());
  }
  std::array<char, 32> text{};
  Timestamp stamp{.time = {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", &time)},
                  .authority = subject_of(sk_X509_value(signers.get(), 0)),
                  .trusted = signed_under(trusted.get())};
  if (authorities && !stamp.trusted) {
    refuse("The timestamp token's signer, {}, does not chain to {}: {}.", stamp.authority, authorities->string(),
           openssl_reason());
  }
  ERR_clear_error();
  return stamp;
}

}  // namespace fewread::claims
