#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "sql/binder/function_catalog.h"
#include "sql/binder/type_rules.h"

namespace drumlin {

/// Whether a clause can refer to the aliases of the select list, and which wins if an input column
/// has the same name.
enum class AliasVisibility : std::uint8_t { Hidden, AfterColumns, BeforeColumns };

/// A column that a stored table has although `*` omits it, such as `rowid`.
struct PseudoColumn {
  std::string_view name;
  std::string_view type_name;
  bool needs_table = true;  ///< False for a session value, such as `user`.
};

/// How one dialect resolves names. The defaults are standard SQL.
struct NameRules {
  /// Even quoted identifiers match in any letter case. Otherwise an unquoted identifier is folded
  /// by `Syntax::fold_identifier`, and names must then be equal.
  bool ignores_case = false;
  /// A session setting can have that effect, so a name that differs only in case is not reported.
  bool may_ignore_case = false;
  std::size_t max_name_bytes = std::string::npos;  ///< Longer identifiers are truncated.

  AliasVisibility aliases_in_select = AliasVisibility::Hidden;  ///< Of the preceding items.
  AliasVisibility aliases_in_where = AliasVisibility::Hidden;
  AliasVisibility aliases_in_group_by = AliasVisibility::AfterColumns;
  AliasVisibility aliases_in_having = AliasVisibility::Hidden;
  AliasVisibility aliases_in_qualify = AliasVisibility::AfterColumns;
  /// Within an expression. A sort key that is only a name always prefers an output column.
  AliasVisibility aliases_in_order_by = AliasVisibility::Hidden;

  /// An alias may be used before its definition, also in `from`. Such a use is left unresolved.
  bool has_forward_aliases = false;

  /// A table's name is an expression whose value is its whole row.
  bool has_row_references = false;
  /// `x.f()` may mean the call `f(x)`.
  bool has_method_calls = false;
  /// `column.field` needs no parentheses around `column`.
  bool has_dotted_fields = false;
  /// A subquery in `from` sees the preceding tables without `lateral`.
  bool has_implicit_lateral = false;
  /// A CTE may refer to itself without `recursive`.
  bool has_implicit_recursion = false;
  /// A CTE of a `with recursive` may refer to a later one.
  bool has_forward_cte_references = false;
  /// A repeated column name of a subquery or a created table gets a suffix: `a`, `a_1`.
  bool renames_duplicate_columns = false;
  /// `*` lists the columns of `using` first, and not at their positions in the left table.
  bool lists_using_columns_first = true;
  /// A name in `using` refers to that column, even if another joined table has the name.
  bool prefers_using_columns = false;
  /// A column of `using` has the common type of both sides in every kind of join.
  bool unifies_using_types = true;
  /// A name that two joined tables have is an error even if the select list or a `using` could
  /// decide which is meant.
  bool rejects_ambiguous_columns = true;
  /// An error in a CTE that nothing reads fails the query.
  bool binds_unused_ctes = false;
  /// `sequence.nextval` has the syntax of a column.
  bool has_sequence_columns = false;
  /// A column named `user` or `current_date` takes precedence over the function.
  bool prefers_columns_to_keywords = false;
  /// `pivot` names a column by its value's SQL, with the quotes of a string.
  bool quotes_pivot_names = false;

  /// The columns of `values` are named this prefix and a number.
  std::string_view values_column_prefix = "column";
  std::size_t first_values_column_number = 1;
  /// The character before the number of an input column, as in `$1`, or 0.
  char position_prefix = 0;
  std::span<const PseudoColumn> pseudo_columns;
  /// The functions `f` for which `t.f` means the call `f(t)`.
  std::span<const std::string_view> row_functions;
  /// The prefixes of qualifiers that the warehouse defines. Names with them are left unresolved.
  std::span<const std::string_view> implicit_qualifiers;
};

/// How one dialect resolves names, functions and types.
struct BindingRules {
  virtual ~BindingRules() = default;

  virtual NameRules get_name_rules() const { return {}; }
  virtual const TypeRules& get_type_rules() const;
  virtual const FunctionCatalog& get_function_catalog() const;

  /// Returns the name of the output column for `expression`, a bound select item that has no alias
  /// and is no plain column. Returns nullopt if the name is not certain.
  virtual std::optional<std::string> get_default_name(const ast::Expression& expression,
                                                      const BoundQuery& query) const;
};

}  // namespace drumlin
