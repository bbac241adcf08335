#include "testing/integer_sets.h"

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <deque>
#include <unordered_map>
#include <vector>

namespace drumlin {
namespace {

constexpr int partition_bits = 8;
constexpr std::size_t partition_count = std::size_t{1} << partition_bits;

/// A vector would reallocate as it grows, and so touch twice the memory.
using Partition = std::deque<std::uint64_t>;

/// Whether `hashes` are distinct. Uses `slots` as the buffer for an open-addressing hash table.
bool is_partition_distinct(const Partition& hashes, std::vector<std::uint64_t>& slots) {
  if (hashes.size() < 2) {
    return true;
  }
  // All hashes of a partition have the same top bits, so none can equal this sentinel.
  const std::uint64_t empty_slot = ~hashes.front();
  slots.assign(std::bit_ceil(hashes.size() * 2), empty_slot);
  std::uint64_t* const table = slots.data();
  const std::size_t mask = slots.size() - 1;
  for (const std::uint64_t hash : hashes) {
    std::size_t slot = (hash >> 1) & mask;  // A caller may keep a flag in the lowest bit.
    for (; table[slot] != empty_slot; slot = (slot + 1) & mask) {
      if (table[slot] == hash) {
        return false;
      }
    }
    table[slot] = hash;
  }
  return true;
}

/// Buffers the hashes of as many partitions, starting at `first`, as fit in memory. Each partition
/// is small enough to be searched within the CPU cache.
class HashPass {
 public:
  HashPass(std::size_t first, std::size_t max_buffered_count)
      : first_(first), max_buffered_count_(max_buffered_count) {}

  void add_hashes(std::span<const std::uint64_t> hashes) {
    for (const std::uint64_t hash : hashes) {
      const std::size_t partition = hash >> (64 - partition_bits);
      if (partition >= first_ && partition < end_) {
        partitions_[partition].push_back(hash);
        ++buffered_count_;
      }
    }
    while (buffered_count_ > max_buffered_count_) {
      buffered_count_ -= std::exchange(partitions_[--end_], {}).size();
    }
  }

  bool is_distinct() const {
    std::vector<std::uint64_t> slots;
    return std::ranges::all_of(
        partitions_, [&](const auto& hashes) { return is_partition_distinct(hashes, slots); });
  }

  /// The index of the first partition that remains for the next pass.
  std::size_t get_end_partition() const { return end_; }

 private:
  std::size_t first_;
  std::size_t end_ = partition_count;
  std::size_t max_buffered_count_;
  std::size_t buffered_count_ = 0;
  std::array<Partition, partition_count> partitions_;
};

/// One bitmap of parent keys and one of child keys, in pages that are allocated on demand.
class KeyBitmaps {
 public:
  explicit KeyBitmaps(std::size_t max_bytes) : max_page_count_(max_bytes / sizeof(Page)) {}

  void add_keys(std::span<const std::uint64_t> tagged_keys) {
    for (const std::uint64_t tagged : tagged_keys) {
      const auto tag = static_cast<KeyTag>(tagged & ((1U << key_tag_bits) - 1));
      if (is_aborted_ || (tag != KeyTag::Parent && tag != KeyTag::Child)) {
        is_aborted_ = true;
        return;
      }
      const std::uint64_t key = tagged >> key_tag_bits;
      Page& page = get_page(key / keys_per_page);
      (tag == KeyTag::Child ? page.children : page.parents)[key % keys_per_page] = true;
    }
  }

  bool is_containment_proved() const {
    bool has_children = false;
    for (const auto& [number, page] : pages_) {
      if ((page.children & ~page.parents).any()) {
        return false;
      }
      has_children = has_children || page.children.any();
    }
    return has_children && !is_aborted_;
  }

 private:
  static constexpr std::size_t keys_per_page = 4096;
  struct Page {
    std::bitset<keys_per_page> parents;
    std::bitset<keys_per_page> children;
  };
  struct PageCacheEntry {
    std::uint64_t number;
    Page* page;
  };

  Page& get_page(std::uint64_t number) {
    PageCacheEntry& cache_entry = page_cache_[number % page_cache_.size()];
    if (cache_entry.page == nullptr || cache_entry.number != number) {
      cache_entry = {number, &pages_[number]};
      is_aborted_ = pages_.size() > max_page_count_;
    }
    return *cache_entry.page;
  }

  std::size_t max_page_count_;
  std::unordered_map<std::uint64_t, Page> pages_;
  std::array<PageCacheEntry, 1024>
      page_cache_{};  // Avoids most lookups in `pages_` for sparse keys.
  bool is_aborted_ = false;
};

}  // namespace

bool prove_hashes_distinct(const IntegerScan& scan, std::size_t max_buffered_count) {
  for (std::size_t first = 0; first < partition_count;) {
    HashPass pass(first, max_buffered_count);
    const bool scanned =
        scan([&](std::span<const std::uint64_t> hashes) { pass.add_hashes(hashes); });
    if (!scanned || pass.get_end_partition() == first || !pass.is_distinct()) {
      return false;
    }
    first = pass.get_end_partition();
  }
  return true;
}

bool prove_referential_integrity(const IntegerScan& scan, std::size_t max_bytes) {
  KeyBitmaps bitmaps(max_bytes);
  return scan([&](std::span<const std::uint64_t> keys) { bitmaps.add_keys(keys); }) &&
         bitmaps.is_containment_proved();
}

}  // namespace drumlin
