#include "refresh/checksum.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <memory>

namespace drumlin {
namespace {

constexpr std::uint32_t max_bucket_count = 1U << 16U;

/// A sum is written as 11 digits of 6 bits, and an empty bucket as `empty_bucket`.
constexpr std::size_t digits_per_sum = 11;
constexpr char empty_bucket = '-';

/// The digits are two ranges of 32 characters, on both sides of the backslash.
char encode_digit(std::uint64_t digit) {
  return static_cast<char>(digit < 32 ? ';' + digit : '^' + digit - 32);
}

std::uint64_t decode_digit(char character) {
  return static_cast<std::uint64_t>(character < '^' ? character - ';' : character - '^' + 32);
}

}  // namespace

std::string format_checksum(const Checksum& checksum) {
  return fmt::format("{}:{:016x}", checksum.row_count, checksum.hash_sum);
}

std::optional<Checksum> parse_checksum(std::string_view text) {
  Checksum checksum;
  const char* const end = std::to_address(text.end());
  const char* const separator =
      std::from_chars(std::to_address(text.begin()), end, checksum.row_count).ptr;
  if (separator != end) {
    std::from_chars(separator + 1, end, checksum.hash_sum, 16);
  }
  return format_checksum(checksum) == text ? std::optional(checksum) : std::nullopt;
}

std::uint64_t parse_hash_sum(std::string_view decimal) {
  const bool is_negative = decimal.starts_with('-');
  std::uint64_t sum = 0;
  for (const char digit : decimal.substr(is_negative ? 1 : 0)) {
    sum = sum * 10 + static_cast<std::uint64_t>(digit - '0');
  }
  return is_negative ? 0 - sum : sum;
}

std::uint32_t choose_bucket_count(std::int64_t row_count) {
  const std::int64_t count = std::max(std::clamp<std::int64_t>(row_count / 40, 256, 1 << 14),
                                      std::min<std::int64_t>(row_count / 256, max_bucket_count));
  return std::bit_floor(static_cast<std::uint32_t>(count));
}

std::vector<std::uint32_t> find_changed_buckets(const BucketSums& left, const BucketSums& right) {
  std::vector<std::uint32_t> changed;
  for (std::uint32_t index = 0; index < left.size(); ++index) {
    if (left[index] != right[index]) {
      changed.push_back(index);
    }
  }
  return changed;
}

std::string format_bucket_sums(const BucketSums& sums) {
  std::string text;
  text.reserve(sums.size() * digits_per_sum);
  for (const std::uint64_t sum : sums) {
    if (sum == 0) {
      text += empty_bucket;
      continue;
    }
    for (std::size_t index = 0; index < digits_per_sum; ++index) {
      text += encode_digit(sum >> (6 * index) & 63U);
    }
  }
  return text;
}

std::optional<BucketSums> parse_bucket_sums(std::string_view text) {
  BucketSums sums;
  while (!text.empty()) {
    std::uint64_t& sum = sums.emplace_back(0);
    if (text.front() == empty_bucket) {
      text.remove_prefix(1);
      continue;
    }
    if (text.size() < digits_per_sum) {
      return std::nullopt;
    }
    for (std::size_t index = 0; index < digits_per_sum; ++index) {
      sum |= decode_digit(text[index]) << (6 * index);
    }
    text.remove_prefix(digits_per_sum);
  }
  return std::has_single_bit(sums.size()) && sums.size() <= max_bucket_count
             ? std::optional(std::move(sums))
             : std::nullopt;
}

}  // namespace drumlin
