#include "jinja/engine/loop.h"

#include <fmt/format.h>

#include "jinja/engine/builtins.h"
#include "value/operations.h"

namespace drumlin::engine {

bool LoopObject::prefetch_item() {
  std::optional<Value> item = items_ ? items_() : std::nullopt;
  if (item) {
    lookahead_.push_back(std::move(*item));
  }
  return item.has_value();
}

std::optional<Value> LoopObject::advance_loop() {
  if (!has_next()) {
    return std::nullopt;
  }
  previous_ = std::exchange(current_, std::move(lookahead_[lookahead_index_++]));
  if (lookahead_index_ == lookahead_.size()) {
    lookahead_.clear();
    lookahead_index_ = 0;
  }
  ++index_;
  return current_;
}

void LoopObject::finish_loop() {
  items_ = nullptr;
  recurse = nullptr;
}

std::optional<std::size_t> LoopObject::get_length() {
  if (!length_ && length_source_.is_object()) {
    length_ = length_source_.as_object().get_length();
  } else if (!length_ && !length_source_.is_undefined()) {
    length_ = drumlin::get_length(length_source_);
  }
  if (!length_) {
    while (prefetch_item()) {
    }
    length_ = static_cast<std::size_t>(index_ + 1) + lookahead_.size() - lookahead_index_;
  }
  return length_;
}

Value LoopObject::get_index_attribute(std::string_view name) {
  if (name == "last") {
    return !has_next();
  }
  if (name == "first") {
    return index_ == 0;
  }
  if (name == "index" || name == "index0") {
    return index_ + (name == "index" ? 1 : 0);
  }
  if (name == "length") {
    return *get_length();
  }
  if (name == "revindex" || name == "revindex0") {
    return static_cast<std::int64_t>(*get_length()) - index_ - (name == "revindex" ? 0 : 1);
  }
  if (name == "depth" || name == "depth0") {
    return depth_ + (name == "depth" ? 1 : 0);
  }
  return {};
}

Value LoopObject::get_attribute(std::string_view name) {
  if (name == "previtem") {
    return index_ > 0 ? previous_ : Value::make_undefined("there is no previous item");
  }
  if (name == "nextitem") {
    return has_next() ? lookahead_[lookahead_index_]
                      : Value::make_undefined("there is no next item");
  }
  if (name == "cycle") {
    return make_bound_method(
        [this](const Arguments& arguments) { return call_cycle_method(arguments); });
  }
  if (name == "changed") {
    return make_bound_method(
        [this](const Arguments& arguments) { return call_changed_method(arguments); });
  }
  return get_index_attribute(name);
}

Value LoopObject::call_cycle_method(const Arguments& arguments) const {
  const List& items = require_positional_arguments("cycle", arguments);
  if (items.empty()) {
    throw Error("no items for cycling given");
  }
  return items[static_cast<std::size_t>(index_) % items.size()];
}

Value LoopObject::call_changed_method(const Arguments& arguments) {
  const Value current_arguments =
      Value::make_tuple(require_positional_arguments("changed", arguments));
  return std::exchange(last_changed_arguments_, current_arguments) != current_arguments;
}

Value LoopObject::call_object(const Arguments& arguments) {
  if (!recurse) {
    throw Error("The loop must have the 'recursive' marker to be called recursively.");
  }
  return recurse(arguments.bind_parameters("loop", {"iterable"})[0]);
}

std::string LoopObject::to_repr() {
  return fmt::format("<LoopContext {}/{}>", index_ + 1, *get_length());
}

}  // namespace drumlin::engine
