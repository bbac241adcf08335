#include "adapters/duckdb/file_seal.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "common/error.h"
#include "common/files.h"
#include "common/hash.h"

namespace drumlin {
namespace {

/// The main header, and the two database headers that checkpoints write alternately.
constexpr std::size_t header_bytes = std::size_t{3} * 4096;

std::string format_seal(const std::string& token, const std::string& version) {
  return fmt::format("{} {}\n", token, version);
}

}  // namespace

FileSeal::FileSeal(std::filesystem::path path)
    : path_(std::move(path)), file_(path_, O_RDONLY), opened_version_(read_version()) {}

std::string FileSeal::read_version() const {
  for (const char* suffix : {".wal", ".wal.checkpoint", ".wal.recovery"}) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path_.string() + suffix, error);
    if (error ? error != std::errc::no_such_file_or_directory : size > 0) {
      return "";
    }
  }
  std::string header(header_bytes, '\0');
  const bool is_complete = file_.is_open() && pread(file_.get_number(), header.data(),
                                                    header.size(), 0) == std::ssize(header);
  constexpr std::size_t magic_offset = 8;
  return is_complete && header.substr(magic_offset, 4) == "DUCK" ? compute_sha256_hex(header) : "";
}

std::filesystem::path FileSeal::get_seal_path(const std::filesystem::path& directory) const {
  return directory / "seals" / (path_.filename().string() + ".txt");
}

bool FileSeal::was_sealed(const std::string& token, const std::filesystem::path& directory) const {
  try {
    return !opened_version_.empty() &&
           read_file(get_seal_path(directory)) == format_seal(token, opened_version_);
  } catch (const Error&) {
    return false;
  }
}

bool FileSeal::is_modified() const {
  return opened_version_.empty() || read_version() != opened_version_;
}

void FileSeal::write_seal(const std::string& token, const std::filesystem::path& directory) const {
  if (const std::string version = read_version(); !version.empty()) {
    write_file(get_seal_path(directory), format_seal(token, version));
  }
}

}  // namespace drumlin
