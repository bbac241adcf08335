#include "parser/primary_keys.h"

#include <algorithm>

#include "parser/references.h"
#include "project/settings.h"

namespace drumlin {
namespace {

using Names = std::vector<std::string>;

struct TestedColumns {
  Names unique;
  Names disabled_unique;  ///< Columns whose uniqueness test is disabled.
  Names not_null;
};

void record_tested_columns(const Node& node, StringMap<TestedColumns>& tested) {
  if (!node.generic_test) {
    return;
  }
  const GenericTest& test = *node.generic_test;
  const bool is_unique = test.name == "unique" || test.name == "unique_combination_of_columns";
  if (!is_unique && test.name != "not_null") {
    return;
  }
  TestedColumns& columns = tested[test.attached_node];
  Names& unique = node.config.get_flag("enabled") ? columns.unique : columns.disabled_unique;
  const Value& column = test.arguments.get_value("column_name");
  for (const Value& name :
       column.is_string() ? List{column}
                          : get_list_items(test.arguments.get_value("combination_of_columns"))) {
    append_unique(is_unique ? unique : columns.not_null, name.to_str());
  }
}

Names infer_primary_key(const Node& model, const TestedColumns& tested) {
  const auto is_key = [](const Value& constraint) { return constraint["type"] == "primary_key"; };
  for (const Value& constraint : get_list_items(model.extra.get_value("constraints"))) {
    if (is_key(constraint)) {
      return constraint["columns"].as_strings();
    }
  }
  for (const ColumnInfo& column : model.columns) {
    if (std::ranges::any_of(column.constraints, is_key)) {
      return {column.name};
    }
  }
  Names unique_not_null = tested.not_null;
  std::erase_if(unique_not_null, [&](const std::string& name) {
    return !std::ranges::contains(tested.unique, name) &&
           !std::ranges::contains(tested.disabled_unique, name);
  });
  if (!unique_not_null.empty()) {
    return unique_not_null;
  }
  return tested.unique.empty() ? tested.disabled_unique : tested.unique;
}

}  // namespace

void infer_primary_keys(Manifest& manifest) {
  StringMap<TestedColumns> tested;
  for (const Node& node : manifest.get_nodes()) {
    record_tested_columns(node, tested);
  }
  for (const Node& node : manifest.disabled) {
    record_tested_columns(node, tested);
  }
  for (Node& node : manifest.get_nodes()) {
    if (node.type != ResourceType::Model) {
      continue;
    }
    if (Names key = infer_primary_key(node, tested[node.unique_id]); !key.empty()) {
      std::ranges::sort(key);
      node.extra.set_value("primary_key", Value::from_strings(key));
    }
  }
}

}  // namespace drumlin
