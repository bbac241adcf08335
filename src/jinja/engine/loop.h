#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "value/object.h"

namespace drumlin::engine {

/// A template's `loop` variable. It prefetches only as many items as the requested attribute needs.
class LoopObject final : public Object {
 public:
  /// `length_source` is the value that provides the length, or undefined if `items` must be
  /// counted.
  LoopObject(Cursor items, Value length_source, std::int64_t depth)
      : items_(std::move(items)), length_source_(std::move(length_source)), depth_(depth) {}

  std::optional<Value> advance_loop();
  /// Releases the cursor and the `recurse` callback, which refer to the running loop.
  void finish_loop();

  std::string_view get_type_name() const override { return "LoopContext"; }
  Value get_attribute(std::string_view name) override;
  Value call_object(const Arguments& arguments) override;
  bool is_callable() const override { return true; }
  std::optional<std::size_t> get_length() override;
  std::string to_repr() override;

  /// Set in a recursive loop.
  std::function<Value(const Value& items)> recurse;

 private:
  bool prefetch_item();
  bool has_next() { return lookahead_index_ < lookahead_.size() || prefetch_item(); }
  Value get_index_attribute(std::string_view name);
  Value call_cycle_method(const Arguments& arguments) const;
  Value call_changed_method(const Arguments& arguments);

  Cursor items_;
  Value length_source_;
  std::int64_t depth_;
  std::int64_t index_ = -1;
  std::optional<std::size_t> length_;
  List lookahead_;
  std::size_t lookahead_index_ = 0;  ///< The index of the next item in `lookahead_`.
  Value previous_;
  Value current_;
  Value last_changed_arguments_;
};

}  // namespace drumlin::engine
