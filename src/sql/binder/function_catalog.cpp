#include "sql/binder/function_catalog.h"

namespace drumlin {

FunctionClass FunctionCatalog::classify_call(const ast::Expression& /*call*/,
                                             const BoundQuery& /*query*/) const {
  return {};
}

DataType FunctionCatalog::infer_result_type(const ast::Expression& /*call*/,
                                            const BoundQuery& /*query*/) const {
  return {};
}

TableSchema FunctionCatalog::get_table_columns(const ast::TableReference& /*table*/,
                                               const BoundQuery& /*query*/) const {
  return {.is_open = true};
}

DataType FunctionCatalog::infer_parameter_type(const ast::Expression& /*call*/,
                                               std::size_t /*parameter_index*/,
                                               const BoundQuery& /*query*/) const {
  return {};
}

bool FunctionCatalog::may_expand_to_columns(const ast::Expression& /*call*/,
                                            const BoundQuery& /*query*/) const {
  return false;
}

bool FunctionCatalog::is_built_in_schema(std::string_view /*schema*/) const { return false; }

}  // namespace drumlin
