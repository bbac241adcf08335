#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace drumlin {

std::string compute_md5_hex(std::string_view bytes);
std::string compute_sha256_hex(std::string_view bytes);

/// Returns the SHA-256 digest of the file at `path`. Reads in chunks, so the file may have any
/// size.
std::string compute_file_sha256_hex(const std::filesystem::path& path);

std::string generate_uuid();

}  // namespace drumlin
