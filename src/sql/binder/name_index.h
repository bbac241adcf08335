#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace drumlin {

/// Finds names in a list, in constant time. It does not own the names, and hashes them only when a
/// search needs it. An empty name matches nothing.
class NameIndex {
 public:
  struct Match {
    std::uint32_t index = 0;  ///< Of the first occurrence.
    bool is_repeated = false;
  };

  explicit NameIndex(bool ignores_case) : ignores_case_(ignores_case) {}

  void append_name(std::string_view name) { names_.push_back(name); }
  std::optional<Match> find_name(std::string_view name) const;
  const std::vector<std::string_view>& get_names() const { return names_; }

 private:
  struct Slot {
    std::uint32_t position = 0;  ///< An index plus one, or 0 in an empty slot.
    bool is_repeated = false;
  };

  Slot& find_slot(std::string_view name) const;
  void index_pending_names() const;

  bool ignores_case_;
  std::vector<std::string_view> names_;
  mutable std::vector<Slot> slots_;  ///< Open addressing. The size is a power of two.
  mutable std::size_t indexed_count_ = 0;
};

}  // namespace drumlin
