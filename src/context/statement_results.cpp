// Stores and loads the named results of `statement` blocks.
#include <fmt/format.h>

#include "context/name_resolution.h"
#include "context/values/table_value.h"

namespace drumlin {
namespace {

class AdapterResponse final : public Object {
 public:
  explicit AdapterResponse(Dict fields) : fields_(std::move(fields)) {}

  std::string_view get_type_name() const override { return "AdapterResponse"; }
  std::string to_repr() override { return fields_.get_value("_message").to_str(); }

  Value get_attribute(std::string_view name) override {
    if (name == "to_dict") {
      return make_bound_method([this](const Arguments&) { return Value(fields_); });
    }
    return fields_.get_value(name);
  }

 private:
  Dict fields_;
};

Value store_named_result(ContextState& state, const Value& name, const Value& response,
                         const Value& rows) {
  const Value table = rows.has_value() ? rows : make_table_value({});
  state.results.set_value(
      name, Dict{{"response", response}, {"data", get_table_matrix(table)}, {"table", table}});
  return "";
}

}  // namespace

Value make_response_value(const Value& message, const Value& code, const Value& rows_affected,
                          std::string_view query_id) {
  return make_object<AdapterResponse>(
      Dict{{"_message", replace_undefined(message)},
           {"code", replace_undefined(code)},
           {"rows_affected", replace_undefined(rows_affected)},
           {"query_id", query_id.empty() ? Value::make_none() : Value(query_id)}});
}

Value store_result(ContextState& state, const Arguments& arguments) {
  const auto [name, response, table] =
      arguments.bind_parameters("store_result", {"name", "response", "agate_table"}, 2);
  return store_named_result(state, name, response, table);
}

Value store_raw_result(ContextState& state, const Arguments& arguments) {
  const auto [name, message, code, rows_affected, table] = arguments.bind_parameters(
      "store_raw_result", {"name", "message", "code", "rows_affected", "agate_table"}, 1);
  return store_named_result(state, name, make_response_value(message, code, rows_affected), table);
}

Value load_result(ContextState& state, const Arguments& arguments) {
  const auto [name] = arguments.bind_parameters("load_result", {"name"});
  const Value* stored = state.results.find_value(name);
  if (stored == nullptr) {
    return Value::make_none();
  }
  Value result = *stored;
  if (result.is_none()) {
    throw Error(
        fmt::format("The 'statement' result named '{}' has already been loaded into a "
                    "variable",
                    name.to_str()));
  }
  if (name.to_str() != "main") {
    state.results.set_value(name, Value::make_none());
  }
  return result;
}

}  // namespace drumlin
