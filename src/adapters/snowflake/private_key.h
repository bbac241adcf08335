#pragma once

#include <string>
#include <string_view>

namespace drumlin {

/// Converts an RSA key to unencrypted PKCS#8 PEM, the one form that every ADBC driver accepts as
/// text. `key` is PEM or base64 DER, PKCS#1 or PKCS#8, and may be encrypted with `passphrase`.
std::string convert_to_pkcs8(std::string_view key, const std::string& passphrase);

}  // namespace drumlin
