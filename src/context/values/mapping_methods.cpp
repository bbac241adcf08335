#include "context/values/mapping_methods.h"

#include "value/operations.h"

namespace drumlin {

Value bind_mapping_method(Object& mapping, std::string_view name) {
  const Value self(&mapping);
  if (name == "get") {
    return make_function([self](const Arguments& arguments) {
      const auto [key, fallback] = arguments.bind_parameters("get", {"key", "default"}, 1);
      if (self.as_object().contains(key)) {
        return self.as_object().get_item(key);
      }
      return fallback.is_undefined() ? Value::make_none() : fallback;
    });
  }
  if (name != "keys" && name != "values" && name != "items") {
    return {};
  }
  return make_function([self, view = std::string(name)](const Arguments& arguments) {
    Dict entries;
    for (const Value& key : to_list(self)) {
      entries.set_value(key, view == "keys" ? Value::make_none() : self.as_object().get_item(key));
    }
    return call_method(entries, view, arguments);
  });
}

}  // namespace drumlin
