#include "adapters/snowflake/private_key.h"

#include <fmt/format.h>
#include <openssl/bio.h>
#include <openssl/evp.h>
#include <openssl/pem.h>

#include <memory>

#include "common/error.h"
#include "common/platform/library_names.h"
#include "common/platform/shared_library.h"
#include "common/text.h"

namespace drumlin {
namespace {

struct Crypto {
  SharedLibrary library{library_names::crypto};
  DRUMLIN_IMPORT(library, BIO_new);
  DRUMLIN_IMPORT(library, BIO_new_mem_buf);
  DRUMLIN_IMPORT(library, BIO_s_mem);
  DRUMLIN_IMPORT(library, BIO_ctrl);
  DRUMLIN_IMPORT(library, BIO_free_all);
  DRUMLIN_IMPORT(library, EVP_PKEY_free);
  DRUMLIN_IMPORT(library, EVP_PKEY_is_a);
  DRUMLIN_IMPORT(library, PEM_read_bio_PrivateKey);
  DRUMLIN_IMPORT(library, PEM_write_bio_PKCS8PrivateKey);
};

const Crypto& load_crypto() {
  static const Crypto crypto;
  return crypto;
}

using Buffer = std::unique_ptr<BIO, decltype(&BIO_free_all)>;
using Key = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;

/// Null if `pem` cannot be parsed or decrypted. With a passphrase argument OpenSSL never prompts.
Key parse_pem(std::string_view pem, std::string passphrase) {
  const Crypto& crypto = load_crypto();
  const Buffer input(crypto.BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())),
                     crypto.BIO_free_all);
  return {crypto.PEM_read_bio_PrivateKey(input.get(), nullptr, nullptr, passphrase.data()),
          crypto.EVP_PKEY_free};
}

Key parse_key(std::string_view text, const std::string& passphrase) {
  if (text.contains("-----BEGIN")) {
    return parse_pem(text, passphrase);
  }
  Key key(nullptr, load_crypto().EVP_PKEY_free);
  for (const std::string_view label : {"", "ENCRYPTED ", "RSA "}) {
    if (!key) {
      key = parse_pem(
          fmt::format("-----BEGIN {0}PRIVATE KEY-----\n{1}\n-----END {0}PRIVATE KEY-----\n", label,
                      trim_whitespace(text)),
          passphrase);
    }
  }
  return key;
}

}  // namespace

std::string convert_to_pkcs8(std::string_view key, const std::string& passphrase) {
  const Crypto& crypto = load_crypto();
  const Key parsed = parse_key(trim_whitespace(key), passphrase);
  if (!parsed) {
    throw Error("cannot read the profile's private key")
        .with_hint(
            "it must be PEM or base64 DER; if it is encrypted, check private_key_passphrase");
  }
  const Buffer output(crypto.BIO_new(crypto.BIO_s_mem()), crypto.BIO_free_all);
  if (crypto.EVP_PKEY_is_a(parsed.get(), "RSA") != 1 ||
      crypto.PEM_write_bio_PKCS8PrivateKey(output.get(), parsed.get(), nullptr, nullptr, 0, nullptr,
                                           nullptr) != 1) {
    throw Error("the profile's private key is not an RSA key, which Snowflake's driver requires");
  }
  char* data = nullptr;
  const long size = crypto.BIO_ctrl(output.get(), BIO_CTRL_INFO, 0, static_cast<void*>(&data));
  return {data, static_cast<std::size_t>(size)};
}

}  // namespace drumlin
