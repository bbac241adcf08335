#include "value/python/named_tuple.h"

#include <fmt/format.h>

#include "value/object.h"
#include "value/operations.h"

namespace drumlin {
namespace {

class NamedTuple final : public Object {
 public:
  NamedTuple(std::string_view type_name, Dict fields)
      : type_name_(type_name), fields_(std::move(fields)) {}

  std::string_view get_type_name() const override { return type_name_; }
  Value get_attribute(std::string_view name) override { return fields_.get_value(name); }
  Value get_item(const Value& key) override { return resolve_item(to_tuple(), key); }
  Cursor make_cursor() override { return drumlin::make_cursor(to_tuple()); }
  std::optional<std::size_t> get_length() override { return fields_.size(); }
  std::size_t compute_hash() override { return to_tuple().compute_hash(); }
  bool is_equal_to(const Value& other) override { return to_tuple() == other; }
  std::string to_repr() override {
    std::string text;
    for (const auto& [name, value] : fields_) {
      text += fmt::format("{}{}={}", text.empty() ? "" : ", ", name.to_str(), value.to_repr());
    }
    return fmt::format("{}({})", type_name_, text);
  }

 private:
  Value to_tuple() const { return Value::make_tuple(to_list(call_method(fields_, "values", {}))); }

  std::string_view type_name_;
  Dict fields_;
};

}  // namespace

Value make_named_tuple(std::string_view type_name, Dict fields) {
  return make_object<NamedTuple>(type_name, std::move(fields));
}

}  // namespace drumlin
