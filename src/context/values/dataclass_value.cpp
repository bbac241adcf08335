#include "context/values/dataclass_value.h"

#include "context/values/mapping_methods.h"
#include "value/operations.h"

namespace drumlin {
namespace {

class Dataclass final : public Object {
 public:
  Dataclass(std::string_view type_name, Dict fields, Dict extra_attributes)
      : type_name_(type_name),
        fields_(std::move(fields)),
        extra_attributes_(std::move(extra_attributes)) {}

  std::string_view get_type_name() const override { return type_name_; }
  bool is_mapping() const override { return true; }
  Cursor make_cursor() override { return drumlin::make_cursor(fields_); }
  std::optional<std::size_t> get_length() override { return fields_.as_dict().size(); }
  Value get_item(const Value& key) override { return fields_[key.to_str()]; }
  std::string to_repr() override { return fields_.to_repr(); }

  Value get_attribute(std::string_view name) override {
    if (name == "to_dict") {
      return make_bound_method([this](const Arguments&) { return fields_.make_deep_copy(); });
    }
    if (extra_attributes_.contains(name)) {
      return extra_attributes_.get_value(name);
    }
    return fields_[name].is_undefined() ? bind_mapping_method(*this, name) : fields_[name];
  }

 private:
  std::string type_name_;
  Value fields_;
  Dict extra_attributes_;
};

}  // namespace

Value make_dataclass_value(std::string_view type_name, Dict fields, Dict extra_attributes) {
  return make_object<Dataclass>(type_name, std::move(fields), std::move(extra_attributes));
}

}  // namespace drumlin
