#include "sql/binder/function_table.h"

#include <ranges>

#include "sql/binder/binding_rules.h"
#include "sql/binder/bound_query.h"
#include "sql/syntax.h"

namespace drumlin {

FunctionTable::FunctionTable(std::span<const FunctionGroup> groups) {
  for (const FunctionGroup& group : groups) {
    for (const auto name : std::views::split(group.names, ' ')) {
      groups_by_name_.emplace(std::string_view(name), &group);
    }
  }
}

FunctionClass FunctionTable::classify_call(const ast::Expression& call,
                                           const BoundQuery& /*query*/) const {
  const auto found = groups_by_name_.find(call.text);
  return found == groups_by_name_.end() ? FunctionClass() : found->second->function;
}

DataType FunctionTable::infer_result_type(const ast::Expression& call,
                                          const BoundQuery& query) const {
  const auto found = groups_by_name_.find(call.text);
  if (found == groups_by_name_.end()) {
    return {};
  }
  const FunctionGroup& group = *found->second;
  if (group.infer_type != nullptr) {
    return group.infer_type(call, query);
  }
  return group.type_name.empty() ? DataType() : query.syntax->parse_type(group.type_name);
}

const DataType& get_argument_type(const ast::Expression& call, std::size_t index,
                                  const BoundQuery& query) {
  static const DataType unknown_type;
  return index < call.operands.size() ? query.get_type(*call.operands[index]) : unknown_type;
}

DataType infer_common_argument_type(const ast::Expression& call, const BoundQuery& query) {
  return query.syntax->get_binding_rules().get_type_rules().find_common_type(
      get_typed_values(call.operands, query), query);
}

DataType make_list_type(const DataType& element) {
  // Each level copies the inner ones, so a long chain of CTEs must not nest without a limit.
  if (element.name.empty() || element.category == TypeCategory::Null ||
      element.name.ends_with("[][][][]")) {
    return {};
  }
  DataType list;
  list.name = element.name + "[]";
  list.category = TypeCategory::List;
  list.members.push_back(element);
  return list;
}

DataType get_element_type(const DataType& list) {
  return list.category == TypeCategory::List ? list.members.front() : DataType();
}

}  // namespace drumlin
