#pragma once

#include <string_view>

#include "value/object.h"

namespace drumlin {

/// Emulates agate's MappedSequence, a tuple whose items are also accessible by key. It represents a
/// row, a column, or a list of either.
class MappedSequence : public Object {
 public:
  /// `values` is a tuple, and `keys` a tuple of the same length or none.
  MappedSequence(std::string_view type_name, Value values, Value keys)
      : type_name_(type_name), values_(std::move(values)), keys_(std::move(keys)) {}

  std::string_view get_type_name() const override { return type_name_; }
  Value get_attribute(std::string_view name) override;
  Value get_item(const Value& key) override;
  Cursor make_cursor() override;
  std::optional<std::size_t> get_length() override { return get_values().size(); }
  std::string to_repr() override;
  bool is_equal_to(const Value& other) override;
  std::size_t compute_hash() override { return values_.compute_hash(); }

 protected:
  const List& get_values() const { return values_.as_list(); }

 private:
  Value get_key_value_pairs() const;

  std::string_view type_name_;
  Value values_;
  Value keys_;
};

}  // namespace drumlin
