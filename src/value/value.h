#pragma once

#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace drumlin {

class Dict;
class Object;
class Value;
using List = std::vector<Value>;

/// The reference-counted heap storage of a Value.
class HeapCell {
 public:
  HeapCell() = default;
  HeapCell(const HeapCell&) = delete;
  HeapCell& operator=(const HeapCell&) = delete;
  virtual ~HeapCell() = default;

 private:
  friend class Value;
  std::atomic<std::uint32_t> reference_count_{0};
};

/// A Python value. Lists, dicts and objects have reference semantics, as in Python. Threads may
/// share a value that none of them mutates, so pass a template the result of `make_deep_copy` for
/// any shared value.
class Value {
 public:
  enum class Kind : std::uint8_t {
    None,
    Bool,
    Int,
    Float,
    Undefined,
    String,
    List,
    Tuple,
    Dict,
    Object,
  };

  /// Jinja's undefined, which also represents a failed lookup or an omitted argument.
  Value() = default;
  template <std::same_as<bool> T>
  Value(T flag) : kind_(Kind::Bool), payload_{.integer = flag ? 1 : 0} {}
  template <std::integral T>
    requires(!std::same_as<T, bool> && !std::same_as<T, char>)
  Value(T number) : kind_(Kind::Int), payload_{.integer = static_cast<std::int64_t>(number)} {}
  Value(double number) : kind_(Kind::Float), payload_{.real = number} {}
  Value(std::string text);
  Value(std::string_view text);
  Value(const char* text);
  Value(List items);
  Value(Dict entries);
  /// Adds a reference to an `object` created by `make_object`. Pass `this` to keep an object alive.
  explicit Value(Object* object);

  static Value make_none();
  static Value make_tuple(List items);
  /// Returns an undefined value with a `reason` that error messages use to name what was missing.
  static Value make_undefined(std::string reason);
  static Value from_strings(const std::vector<std::string>& items);

  Value(const Value& other) noexcept : kind_(other.kind_), payload_(other.payload_) {
    add_reference();
  }
  Value(Value&& other) noexcept
      : kind_(std::exchange(other.kind_, Kind::None)), payload_(other.payload_) {}
  Value& operator=(Value other) noexcept {
    std::swap(kind_, other.kind_);
    std::swap(payload_, other.payload_);
    return *this;
  }
  ~Value() {
    if (is_heap_allocated()) {
      release_reference();
    }
  }

  Kind get_kind() const { return kind_; }
  bool is_undefined() const { return kind_ == Kind::Undefined; }
  bool is_none() const { return kind_ == Kind::None; }
  /// Neither undefined nor none.
  bool has_value() const { return !is_undefined() && !is_none(); }
  bool is_bool() const { return kind_ == Kind::Bool; }
  bool is_int() const { return kind_ == Kind::Int; }
  bool is_float() const { return kind_ == Kind::Float; }
  bool is_string() const { return kind_ == Kind::String; }
  /// A list or a tuple.
  bool is_list() const { return kind_ == Kind::List || kind_ == Kind::Tuple; }
  bool is_dict() const { return kind_ == Kind::Dict; }
  bool is_object() const { return kind_ == Kind::Object; }

  /// Each throws an Error that names the expected and actual types if the value is of another kind.
  std::int64_t as_int() const;  ///< Also accepts a bool.
  double as_float() const;      ///< Accepts any number.
  const std::string& as_string() const;
  List& as_list() const;
  Dict& as_dict() const;
  Object& as_object() const;

  /// The object if it is a T, else null.
  template <class T>
  T* get_if() const {
    return is_object() ? dynamic_cast<T*>(&as_object()) : nullptr;
  }

  /// Returns the dict entry for `key`; undefined if `key` is absent or this is not a dict, so
  /// lookups can be chained.
  const Value& operator[](std::string_view key) const;

  /// Python's `bool()`, `str()`, `repr()`, `type().__name__`, `==` and `hash()`.
  bool is_truthy() const;
  std::string to_str() const;
  std::string to_repr() const;
  std::string_view get_type_name() const;
  bool operator==(const Value& other) const;
  std::size_t compute_hash() const;

  /// Python's `is`.
  bool is_identical_to(const Value& other) const;
  /// Returns an address shared only by copies of this value; null for none, bools, 64-bit ints and
  /// floats.
  const void* get_identity() const { return is_heap_allocated() ? payload_.cell : nullptr; }
  /// Returns the reason passed to `make_undefined`, or an empty string.
  std::string_view get_undefined_reason() const;
  /// Returns a copy that shares no list or dict with this value.
  Value make_deep_copy() const;
  /// For a setting that accepts one item or a list: returns `to_str()` of each item, or an empty
  /// vector for none or undefined.
  std::vector<std::string> as_strings() const;

 private:
  union Payload {
    std::int64_t integer;
    double real;
    HeapCell* cell;
  };

  Value(Kind kind, HeapCell* cell);
  bool is_heap_allocated() const { return kind_ >= Kind::Undefined && payload_.cell != nullptr; }
  void add_reference() const {
    if (is_heap_allocated()) {
      payload_.cell->reference_count_.fetch_add(1, std::memory_order_relaxed);
    }
  }
  void release_reference() noexcept;
  [[noreturn]] void throw_type_error(std::string_view expected) const;

  Kind kind_ = Kind::Undefined;
  Payload payload_{.cell = nullptr};
};

/// A Python dict: any hashable keys, in insertion order.
class Dict {
 public:
  using Entry = std::pair<Value, Value>;

  Dict() = default;
  Dict(std::initializer_list<Entry> entries);

  /// Returns the value for the string `key`, or undefined if it is absent.
  const Value& get_value(std::string_view key) const;
  bool contains(std::string_view key) const;
  /// Returns the value for a `key` of any hashable type, or null if it is absent.
  const Value* find_value(const Value& key) const;
  void set_value(Value key, Value value);
  /// Removes `key` and returns its value, or undefined if it was absent.
  Value erase(const Value& key);
  void update_entries(const Dict& other);
  void reserve(std::size_t count) { entries_.reserve(count); }

  std::size_t size() const { return entries_.size(); }
  bool empty() const { return entries_.empty(); }
  std::vector<Entry>::const_iterator begin() const { return entries_.begin(); }
  std::vector<Entry>::const_iterator end() const { return entries_.end(); }

 private:
  template <class Key>
  std::size_t find_entry_index(const Key& key) const;
  void add_to_index(std::size_t entry_index);
  void remove_from_index(std::size_t entry_index);

  std::vector<Entry> entries_;
  std::vector<std::uint32_t>
      slots_;  ///< A hash index, built once the dict is too large for a linear scan.
};

}  // namespace drumlin
