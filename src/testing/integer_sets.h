#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

// Checks on streams of integers that are cheaper in memory than in SQL. Each function may return
// false although its property holds, but never returns true unless it holds.
namespace drumlin {

using IntegerConsumer = std::function<void(std::span<const std::uint64_t>)>;
/// Passes every number to the consumer, the same numbers on each call. Returns false on failure.
using IntegerScan = std::function<bool(const IntegerConsumer&)>;

/// Returns true if no number occurs twice. The numbers should be uniformly distributed, like
/// hashes. Buffers about `max_buffered_count` of them at a time, and calls `scan` as often as that
/// requires.
bool prove_hashes_distinct(const IntegerScan& scan, std::size_t max_buffered_count);

/// The two low bits of a number, which classify the key in its remaining bits.
enum class KeyTag : std::uint8_t { Parent = 0, Child = 1, Unusable = 2 };
inline constexpr int key_tag_bits = 2;

/// Returns true if there are child keys and each is also a parent key. They may arrive in any
/// order. Returns false if the keys are so sparse that their bitmaps would exceed `max_bytes`.
bool prove_referential_integrity(const IntegerScan& scan, std::size_t max_bytes);

}  // namespace drumlin
