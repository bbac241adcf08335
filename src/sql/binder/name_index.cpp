#include "sql/binder/name_index.h"

#include <bit>

#include "common/text.h"

namespace drumlin {
namespace {

/// FNV-1a, without the bit that distinguishes the cases of an ASCII letter.
std::size_t hash_name(std::string_view name) {
  std::uint32_t hash = 2166136261U;
  for (const char character : name) {
    hash = (hash ^ (static_cast<unsigned char>(character) | 0x20U)) * 16777619U;
  }
  return hash ^ (hash >> 15U);
}

}  // namespace

std::optional<NameIndex::Match> NameIndex::find_name(std::string_view name) const {
  if (names_.empty() || name.empty()) {
    return std::nullopt;
  }
  index_pending_names();
  const Slot& slot = find_slot(name);
  if (slot.position == 0) {
    return std::nullopt;
  }
  return Match{.index = slot.position - 1, .is_repeated = slot.is_repeated};
}

NameIndex::Slot& NameIndex::find_slot(std::string_view name) const {
  for (std::size_t index = hash_name(name);; ++index) {
    Slot& slot = slots_[index & (slots_.size() - 1)];
    if (slot.position == 0) {
      return slot;
    }
    const std::string_view stored_name = names_[slot.position - 1];
    if (stored_name == name || (ignores_case_ && equals_ignoring_case(stored_name, name))) {
      return slot;
    }
  }
}

void NameIndex::index_pending_names() const {
  if (names_.size() * 2 > slots_.size()) {
    slots_.assign(std::bit_ceil(names_.size() * 4 + 16), {});
    indexed_count_ = 0;
  }
  for (; indexed_count_ < names_.size(); ++indexed_count_) {
    if (names_[indexed_count_].empty()) {
      continue;
    }
    Slot& slot = find_slot(names_[indexed_count_]);
    if (slot.position == 0) {
      slot.position = static_cast<std::uint32_t>(indexed_count_ + 1);
    } else {
      slot.is_repeated = true;
    }
  }
}

}  // namespace drumlin
