#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "value/object.h"

namespace drumlin {

/// Returns `entries` sorted by key.
std::vector<Dict::Entry> get_sorted_entries(const Dict& entries);

/// Converts a Python `index`, which counts from the end if negative, to an offset. Returns nullopt
/// if it is out of range.
std::optional<std::size_t> resolve_index(std::int64_t index, std::size_t size);
/// Clamps a slice or search `bound` to [0, `size`]. Returns `fallback` if `bound` is none or
/// undefined.
std::size_t resolve_bound(const Value& bound, std::size_t size, std::size_t fallback);

/// The indexes that a slice selects.
struct RowFilter {
  RowFilter(const Value& start, const Value& stop, const Value& stride, std::size_t size);
  std::size_t operator[](std::size_t index) const { return first + index * step; }

  std::int64_t first = 0;
  std::int64_t end = 0;
  std::int64_t step = 1;
  std::size_t count = 0;
};

/// Returns `slice` of `value` if it is a `range`; otherwise undefined.
Value slice_range(const Value& value, const RowFilter& slice);

enum class DictViewKind : std::uint8_t { Keys, Values, Items };
/// `dict.keys()`, `dict.values()` or `dict.items()`.
Value make_dict_view(Value dict, DictViewKind view_kind);
Cursor make_dict_cursor(Value dict, DictViewKind view_kind);

/// An object that is compared and subtracted by its members: a set, or a dict's keys or items.
class SetLike : public Object {
 public:
  bool is_equal_to(const Value& other) override;
  std::size_t compute_hash() override;
  std::optional<std::partial_ordering> compare_to_value(const Value& other) override;
  Value apply_operator(Operator operation, const Value& other, bool reversed) override;
};

Value make_bytes(std::string bytes);
/// `text.encode(...)`.
Value call_encode_method(const Value& text, const Arguments& arguments);

}  // namespace drumlin
