#include "value/value.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "value/object.h"
#include "value/python/errors.h"
#include "value/python/limits.h"
#include "value/python/numbers.h"
#include "value/python/strings.h"

namespace drumlin {
namespace {

template <class T>
struct Cell final : HeapCell {
  explicit Cell(T initial) : content(std::move(initial)) {}
  T content;
};

template <class T>
T& get_cell_content(HeapCell* cell) {
  return static_cast<Cell<T>*>(cell)->content;
}

/// Deletes `cell`. Cells nested `max_depth` levels deep are deferred to the outermost call, which
/// bounds stack usage.
void destroy_cell(HeapCell* cell) {
  constexpr int max_depth = 100;
  thread_local int depth = 0;
  thread_local std::vector<HeapCell*>* deferred_cells = nullptr;
  if (depth == max_depth) {
    deferred_cells->push_back(cell);
    return;
  }
  if (++depth > 1) {
    delete cell;
  } else {
    std::vector<HeapCell*> cells;
    deferred_cells = &cells;
    delete cell;
    while (!cells.empty()) {
      const HeapCell* next = cells.back();
      cells.pop_back();
      delete next;
    }
    deferred_cells = nullptr;
  }
  --depth;
}

std::optional<std::int64_t> to_exact_integer(double number) {
  if (number >= -0x1p63 && number < 0x1p63 && number == std::trunc(number)) {
    return static_cast<std::int64_t>(number);
  }
  return std::nullopt;
}

std::size_t mix_hash_bits(std::uint64_t bits) {
  bits *= 0x9E3779B97F4A7C15U;
  return bits ^ (bits >> 32);
}

bool are_items_equal(const Value& left, const Value& right) {
  return left.is_identical_to(right) || left == right;
}

bool are_dicts_equal(const Dict& left, const Dict& right) {
  const DepthGuard guard;
  return left.size() == right.size() && std::ranges::all_of(left, [&](const Dict::Entry& entry) {
           const Value* other = right.find_value(entry.first);
           return other != nullptr && are_items_equal(entry.second, *other);
         });
}

bool are_lists_equal(const List& left, const List& right) {
  const DepthGuard guard;
  return std::ranges::equal(left, right, are_items_equal);
}

class ReprWriter {
 public:
  std::string text;

  void write_value(const Value& value) {
    if (!value.is_list() && !value.is_dict()) {
      text += value.to_repr();
      return;
    }
    const bool is_tuple = value.get_kind() == Value::Kind::Tuple;
    const std::string_view brackets = value.is_dict() ? "{}" : is_tuple ? "()" : "[]";
    text += brackets.front();
    if (std::ranges::contains(enclosing_collections_, value.get_identity())) {
      text += "...";
    } else {
      const DepthGuard guard;
      enclosing_collections_.push_back(value.get_identity());
      value.is_dict() ? write_entries(value.as_dict()) : write_items(value.as_list(), is_tuple);
      enclosing_collections_.pop_back();
    }
    text += brackets.back();
    check_text_size(text.size());
  }

 private:
  void write_items(const List& items, bool is_tuple) {
    for (const Value& item : items) {
      text += &item == items.data() ? "" : ", ";
      write_value(item);
    }
    text += is_tuple && items.size() == 1 ? "," : "";
  }

  void write_entries(const Dict& entries) {
    std::string_view separator;
    for (const auto& [key, value] : entries) {
      text += std::exchange(separator, ", ");
      write_value(key);
      text += ": ";
      write_value(value);
    }
  }

  std::vector<const void*> enclosing_collections_;
};

Value copy_recursively(const Value& value, std::size_t& collection_count) {
  if (!value.is_list() && !value.is_dict()) {
    return value;
  }
  const DepthGuard guard;
  check_item_count(++collection_count);
  if (value.is_dict()) {
    Dict entries = value.as_dict();
    for (const auto& [key, item] : value.as_dict()) {
      if (item.is_list() || item.is_dict()) {
        entries.set_value(key, copy_recursively(item, collection_count));
      }
    }
    return entries;
  }
  List items = value.as_list();
  for (Value& item : items) {
    item = copy_recursively(item, collection_count);
  }
  return value.get_kind() == Value::Kind::Tuple ? Value::make_tuple(std::move(items))
                                                : std::move(items);
}

}  // namespace

Value::Value(Kind kind, HeapCell* cell) : kind_(kind), payload_{.cell = cell} { add_reference(); }
Value::Value(std::string text) : Value(Kind::String, new Cell(std::move(text))) {}
Value::Value(std::string_view text) : Value(std::string(text)) {}
Value::Value(const char* text) : Value(std::string(text)) {}
Value::Value(List items) : Value(Kind::List, new Cell(std::move(items))) {}
Value::Value(Dict entries) : Value(Kind::Dict, new Cell(std::move(entries))) {}
Value::Value(Object* object) : Value(Kind::Object, object) {}

Value Value::make_none() { return {Kind::None, nullptr}; }
Value Value::make_tuple(List items) { return {Kind::Tuple, new Cell(std::move(items))}; }
Value Value::make_undefined(std::string reason) {
  return {Kind::Undefined, new Cell(std::move(reason))};
}
Value Value::from_strings(const std::vector<std::string>& items) {
  return List(items.begin(), items.end());
}

void Value::release_reference() noexcept {
  if (payload_.cell->reference_count_.fetch_sub(1, std::memory_order_acq_rel) != 1) {
    return;
  }
  if (kind_ <= Kind::String) {
    delete payload_.cell;
  } else {
    destroy_cell(payload_.cell);
  }
}

void Value::throw_type_error(std::string_view expected) const {
  if (!get_undefined_reason().empty()) {
    throw_error("expected {}, but {}", expected, get_undefined_reason());
  }
  throw_error("expected {}, got {}", expected, get_type_name());
}

std::int64_t Value::as_int() const {
  if (!is_int() && !is_bool()) {
    throw_type_error(is_integer(*this) ? "an int of at most 64 bits" : "int");
  }
  return payload_.integer;
}

double Value::as_float() const {
  if (is_float()) {
    return payload_.real;
  }
  if (is_int() || is_bool()) {
    return static_cast<double>(payload_.integer);
  }
  const std::optional<double> number = is_object() ? as_object().to_float() : std::nullopt;
  if (!number) {
    throw_type_error("a number");
  }
  return *number;
}

const std::string& Value::as_string() const {
  if (!is_string()) {
    throw_type_error("str");
  }
  return get_cell_content<std::string>(payload_.cell);
}

List& Value::as_list() const {
  if (!is_list()) {
    throw_type_error("list");
  }
  return get_cell_content<List>(payload_.cell);
}

Dict& Value::as_dict() const {
  if (!is_dict()) {
    throw_type_error("dict");
  }
  return get_cell_content<Dict>(payload_.cell);
}

Object& Value::as_object() const {
  if (!is_object()) {
    throw_type_error("an object");
  }
  return *static_cast<Object*>(payload_.cell);
}

const Value& Value::operator[](std::string_view key) const {
  static const Value absent;
  return is_dict() ? as_dict().get_value(key) : absent;
}

bool Value::is_truthy() const {
  switch (kind_) {
    case Kind::None:
    case Kind::Undefined:
      return false;
    case Kind::Bool:
    case Kind::Int:
      return payload_.integer != 0;
    case Kind::Float:
      return payload_.real != 0;
    case Kind::String:
      return !as_string().empty();
    case Kind::List:
    case Kind::Tuple:
      return !as_list().empty();
    case Kind::Dict:
      return !as_dict().empty();
    case Kind::Object:
      return as_object().is_truthy();
  }
  std::unreachable();
}

std::string Value::to_str() const {
  if (is_string()) {
    return as_string();
  }
  if (is_object()) {
    return as_object().to_str();
  }
  return is_undefined() ? "" : to_repr();
}

std::string Value::to_repr() const {
  switch (kind_) {
    case Kind::None:
      return "None";
    case Kind::Undefined:
      return "Undefined";
    case Kind::Bool:
      return payload_.integer != 0 ? "True" : "False";
    case Kind::Int:
      return std::to_string(payload_.integer);
    case Kind::Float:
      return format_float_repr(payload_.real);
    case Kind::String:
      return quote_text(as_string());
    case Kind::Object: {
      const DepthGuard guard;
      return as_object().to_repr();
    }
    default: {
      ReprWriter writer;
      writer.write_value(*this);
      return std::move(writer.text);
    }
  }
}

std::string_view Value::get_type_name() const {
  static constexpr std::array<std::string_view, 9> names = {
      "NoneType", "bool", "int", "float", "Undefined", "str", "list", "tuple", "dict"};
  return is_object() ? as_object().get_type_name() : names[static_cast<std::size_t>(kind_)];
}

bool Value::operator==(const Value& other) const {
  if (is_object() || other.is_object()) {
    const DepthGuard guard;
    return (is_object() && as_object().is_equal_to(other)) ||
           (other.is_object() && other.as_object().is_equal_to(*this));
  }
  switch (kind_) {
    case Kind::Bool:
    case Kind::Int:
      return other.is_float() ? to_exact_integer(other.payload_.real) == payload_.integer
                              : (other.is_int() || other.is_bool()) &&
                                    payload_.integer == other.payload_.integer;
    case Kind::Float:
      return other.is_float() ? payload_.real == other.payload_.real : other.operator==(*this);
    case Kind::String:
      return other.is_string() && as_string() == other.as_string();
    case Kind::List:
    case Kind::Tuple:
      return kind_ == other.kind_ && are_lists_equal(as_list(), other.as_list());
    case Kind::Dict:
      return other.is_dict() && are_dicts_equal(as_dict(), other.as_dict());
    default:
      return kind_ == other.kind_;
  }
}

std::size_t Value::compute_hash() const {
  switch (kind_) {
    case Kind::None:
    case Kind::Undefined:
      return static_cast<std::size_t>(kind_);
    case Kind::Bool:
    case Kind::Int:
      return mix_hash_bits(payload_.integer);
    case Kind::Float:
      return mix_hash_bits(
          to_exact_integer(payload_.real).value_or(std::bit_cast<std::int64_t>(payload_.real)));
    case Kind::String:
      return std::hash<std::string_view>{}(as_string());
    case Kind::Tuple: {
      const DepthGuard guard;
      std::size_t combined = as_list().size();
      for (const Value& item : as_list()) {
        combined = mix_hash_bits(combined + item.compute_hash());
      }
      return combined;
    }
    case Kind::Object:
      return as_object().compute_hash();
    default:
      throw_error("unhashable type: '{}'", get_type_name());
  }
}

bool Value::is_identical_to(const Value& other) const {
  return kind_ == other.kind_ && (is_none() || std::bit_cast<std::uint64_t>(payload_) ==
                                                   std::bit_cast<std::uint64_t>(other.payload_));
}

std::string_view Value::get_undefined_reason() const {
  return is_undefined() && is_heap_allocated() ? get_cell_content<std::string>(payload_.cell)
                                               : std::string_view();
}

Value Value::make_deep_copy() const {
  std::size_t collection_count = 0;
  return copy_recursively(*this, collection_count);
}

std::vector<std::string> Value::as_strings() const {
  std::vector<std::string> texts;
  if (is_list()) {
    std::ranges::transform(as_list(), std::back_inserter(texts), &Value::to_str);
  } else if (has_value()) {
    texts.push_back(to_str());
  }
  return texts;
}

}  // namespace drumlin
