#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace drumlin {

/// Identifies a multiset of rows. The checksum of a union is the sum of its parts' checksums.
struct Checksum {
  std::int64_t row_count = 0;
  std::uint64_t hash_sum = 0;  ///< Of the rows' hashes, modulo 2^64.

  Checksum operator+(const Checksum& other) const {
    return {row_count + other.row_count, hash_sum + other.hash_sum};
  }
  bool operator==(const Checksum&) const = default;
};

std::string format_checksum(const Checksum& checksum);
std::optional<Checksum> parse_checksum(std::string_view text);

/// Parses a decimal integer of any size and sign, modulo 2^64.
std::uint64_t parse_hash_sum(std::string_view decimal);

/// The `Checksum::hash_sum` of each bucket of a table's rows. Its size is a power of two.
using BucketSums = std::vector<std::uint64_t>;

/// Returns the size of the BucketSums for a table, which then take below 0.3 bytes for each row of
/// a large table.
std::uint32_t choose_bucket_count(std::int64_t row_count);

/// Returns the indexes at which `left` and `right`, which have the same size, differ.
std::vector<std::uint32_t> find_changed_buckets(const BucketSums& left, const BucketSums& right);

/// The text has only characters that need no escaping in SQL.
std::string format_bucket_sums(const BucketSums& sums);
std::optional<BucketSums> parse_bucket_sums(std::string_view text);

}  // namespace drumlin
