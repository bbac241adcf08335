#include <bit>

#include "value/value.h"

// `slots_` is a linear-probing hash table of indexes into `entries_`, at most half full.
namespace drumlin {
namespace {

constexpr std::size_t max_unindexed_size = 12;
constexpr std::uint32_t free_slot = UINT32_MAX;

bool matches_key(const Value& stored, std::string_view key) {
  return stored.is_string() && stored.as_string() == key;
}
bool matches_key(const Value& stored, const Value& key) {
  return stored.is_identical_to(key) || stored == key;
}

std::size_t hash_key(std::string_view key) { return std::hash<std::string_view>{}(key); }
std::size_t hash_key(const Value& key) { return key.compute_hash(); }

}  // namespace

Dict::Dict(std::initializer_list<Entry> entries) {
  entries_.reserve(entries.size());
  for (const auto& [key, value] : entries) {
    set_value(key, value);
  }
}

/// Returns the index of `key` in `entries_`, or `size()` if `key` is absent.
template <class Key>
std::size_t Dict::find_entry_index(const Key& key) const {
  if constexpr (std::same_as<Key, Value>) {
    if (key.is_string()) {
      return find_entry_index(std::string_view(key.as_string()));
    }
    key.compute_hash();  // Throws for an unhashable key, even if the dict has no hash index.
  }
  if (slots_.empty()) {
    std::size_t entry_index = 0;
    while (entry_index < entries_.size() && !matches_key(entries_[entry_index].first, key)) {
      ++entry_index;
    }
    return entry_index;
  }
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t slot = hash_key(key) & mask; slots_[slot] != free_slot;
       slot = (slot + 1) & mask) {
    if (matches_key(entries_[slots_[slot]].first, key)) {
      return slots_[slot];
    }
  }
  return size();
}

void Dict::add_to_index(std::size_t entry_index) {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = entries_[entry_index].first.compute_hash() & mask;
  while (slots_[slot] != free_slot) {
    slot = (slot + 1) & mask;
  }
  slots_[slot] = static_cast<std::uint32_t>(entry_index);
}

void Dict::remove_from_index(std::size_t entry_index) {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = entries_[entry_index].first.compute_hash() & mask;
  while (slots_[slot] != entry_index) {
    slot = (slot + 1) & mask;
  }
  slots_[slot] = free_slot;
  // Reinsert the entries whose probe sequence passed through the freed slot.
  for (slot = (slot + 1) & mask; slots_[slot] != free_slot; slot = (slot + 1) & mask) {
    add_to_index(std::exchange(slots_[slot], free_slot));
  }
  if (entry_index + 1 < size()) {
    for (std::uint32_t& stored_index : slots_) {
      stored_index -= stored_index != free_slot && stored_index > entry_index ? 1 : 0;
    }
  }
}

const Value& Dict::get_value(std::string_view key) const {
  static const Value absent;
  const std::size_t entry_index = find_entry_index(key);
  return entry_index < size() ? entries_[entry_index].second : absent;
}

bool Dict::contains(std::string_view key) const { return find_entry_index(key) < size(); }

const Value* Dict::find_value(const Value& key) const {
  const std::size_t entry_index = find_entry_index(key);
  return entry_index < size() ? &entries_[entry_index].second : nullptr;
}

void Dict::set_value(Value key, Value value) {
  const std::size_t entry_index = find_entry_index(key);
  if (entry_index < size()) {
    entries_[entry_index].second = std::move(value);
    return;
  }
  entries_.emplace_back(std::move(key), std::move(value));
  if (size() * 2 <= slots_.size()) {
    add_to_index(entry_index);
  } else if (size() > max_unindexed_size) {
    slots_.assign(std::bit_ceil(size() * 3), free_slot);
    for (std::size_t index = 0; index < size(); ++index) {
      add_to_index(index);
    }
  }
}

Value Dict::erase(const Value& key) {
  const std::size_t entry_index = find_entry_index(key);
  if (entry_index == size()) {
    return {};
  }
  if (!slots_.empty()) {
    remove_from_index(entry_index);
  }
  Value removed = std::move(entries_[entry_index].second);
  entries_.erase(entries_.begin() + static_cast<std::ptrdiff_t>(entry_index));
  return removed;
}

void Dict::update_entries(const Dict& other) {
  if (empty()) {
    *this = other;
    return;
  }
  for (const auto& [key, value] : other) {
    set_value(key, value);
  }
}

}  // namespace drumlin
