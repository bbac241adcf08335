#include "adapters/duckdb/binding_rules.h"

#include <array>

#include "sql/binder/bound_query.h"

namespace drumlin {
namespace {

constexpr auto pseudo_columns = std::to_array<PseudoColumn>({
    {.name = "rowid", .type_name = "BIGINT"},
    {.name = "user", .type_name = "VARCHAR", .needs_table = false},
});

constexpr auto implicit_qualifiers = std::to_array<std::string_view>({"alias", "unnamed_subquery"});

class DuckDbBindingRules final : public BindingRules {
 public:
  NameRules get_name_rules() const override {
    return {.ignores_case = true,
            .aliases_in_select = AliasVisibility::AfterColumns,
            .aliases_in_where = AliasVisibility::AfterColumns,
            .aliases_in_having = AliasVisibility::AfterColumns,
            .aliases_in_order_by = AliasVisibility::AfterColumns,
            .has_row_references = true,
            .has_method_calls = true,
            .has_dotted_fields = true,
            .has_implicit_lateral = true,
            .renames_duplicate_columns = true,
            .lists_using_columns_first = false,
            .prefers_using_columns = true,
            .unifies_using_types = false,
            .prefers_columns_to_keywords = true,
            .values_column_prefix = "col",
            .first_values_column_number = 0,
            .position_prefix = '#',
            .pseudo_columns = pseudo_columns,
            .implicit_qualifiers = implicit_qualifiers};
  }

  const TypeRules& get_type_rules() const override { return get_duckdb_type_rules(); }

  const FunctionCatalog& get_function_catalog() const override {
    return get_duckdb_function_catalog();
  }

  std::optional<std::string> get_default_name(const ast::Expression& expression,
                                              const BoundQuery& query) const override {
    const Resolution& resolution = query.get_resolution(expression);
    if (expression.kind == ast::ExpressionKind::Parameter &&
        resolution.kind == ResolutionKind::Column) {
      return std::string(query.get_column(resolution.column).name);
    }
    return format_duckdb_expression(expression);
  }
};

}  // namespace

const BindingRules& get_duckdb_binding_rules() {
  static const DuckDbBindingRules rules;
  return rules;
}

}  // namespace drumlin
