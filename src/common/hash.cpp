#include "common/hash.h"

#include <fmt/format.h>

#include <boost/hash2/md5.hpp>
#include <boost/hash2/sha2.hpp>
#include <random>
#include <vector>

#include "common/open_file.h"

namespace drumlin {
namespace {

template <class Hash>
std::string compute_hex_digest(std::string_view bytes) {
  Hash hash;
  hash.update(bytes.data(), bytes.size());
  return to_string(hash.result());
}

}  // namespace

std::string compute_md5_hex(std::string_view bytes) {
  return compute_hex_digest<boost::hash2::md5_128>(bytes);
}

std::string compute_sha256_hex(std::string_view bytes) {
  return compute_hex_digest<boost::hash2::sha2_256>(bytes);
}

std::string compute_file_sha256_hex(const std::filesystem::path& path) {
  OpenFile file = OpenFile::open_for_reading(path);
  boost::hash2::sha2_256 hash;
  std::vector<char> buffer(std::size_t{1} << 16);
  while (const std::size_t count = file.read_bytes(buffer)) {
    hash.update(buffer.data(), count);
  }
  return to_string(hash.result());
}

std::string generate_uuid() {
  thread_local std::random_device random("/dev/urandom");
  const auto generate_bits = [](unsigned count) { return random() >> (32 - count); };
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:04x}{:08x}", generate_bits(32),
                     generate_bits(16), generate_bits(12), 0x8000U | generate_bits(14),
                     generate_bits(16), generate_bits(32));
}

}  // namespace drumlin
