#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/text.h"
#include "sql/binder/scope.h"
#include "sql/parser/parse.h"

namespace drumlin::binding {

/// Binds one query. Internal to this directory, whose files each define one group of its methods.
class Binder {
 public:
  Binder(const ParsedQuery& query, const Syntax& syntax, const SchemaLookup& lookup);

  BoundQuery bind_root() &&;

 private:
  struct CteScope {
    const ast::Query* query = nullptr;
    std::size_t depth = 0;
    NameIndex names;  ///< Of the CTEs that are visible so far.
  };

  /// What the clauses of one Select share.
  struct SelectState {
    const ast::Query* query = nullptr;
    Scope scope;
    NameIndex aliases;
    ColumnSet grouped_columns;
  };

  /// What a failed search for a name has passed.
  struct NameSearch {
    TableReferences open_tables;
    std::size_t open_part_count = 1;
    const ScopeTable* qualified_table = nullptr;  ///< It matches the qualifier, but lacks the name.
    std::size_t qualifier_size = 0;
  };

  /// While it exists with `is_active`, errors are recorded as gaps.
  class ScopedLeniency {
   public:
    ScopedLeniency(Binder& binder, bool is_active)
        : flag_(binder.is_lenient_), previous_(binder.is_lenient_) {
      flag_ = flag_ || is_active;
    }
    ScopedLeniency(const ScopedLeniency&) = delete;
    ScopedLeniency& operator=(const ScopedLeniency&) = delete;
    ~ScopedLeniency() { flag_ = previous_; }

   private:
    bool& flag_;
    bool previous_;
  };

  // binder.cpp
  std::string_view store_name(std::string name);
  std::string_view get_name(const ast::Identifier& identifier);
  bool match_names(std::string_view left, std::string_view right) const;
  NameIndex make_name_index() const { return NameIndex(names_.ignores_case); }
  const DataType* store_type(DataType type);
  const DataType* get_column_type(const DataType* type, bool is_outermost = false);
  const DataType* find_common_type(std::span<const TypedValue> values);
  void report_error(ErrorCode code, std::string message, ast::Span span,
                    std::string suggestion = {});
  void report_unknown_column(const ast::Identifier& name, std::string_view context,
                             std::span<const std::string_view> candidates);
  bool differs_only_in_case(std::string_view name,
                            std::span<const std::string_view> candidates) const;
  void report_gap(std::string description, ast::Span span);
  void discard_errors_of_unused_ctes();

  // bind_query.cpp
  void bind_query(const ast::Query& query, const Scope* outer);
  void bind_ctes(const ast::Query& query, const Scope* outer);
  void retype_recursive_cte(const ast::Query& query);
  void bind_values(const ast::Query& query, const Scope* outer);
  void bind_set_operation(const ast::Query& query, const Scope* outer);
  void match_operands_by_position(const ast::Query& query);
  void match_operands_by_name(const ast::Query& query);
  void infer_operand_types(const ast::Query& query);
  void bind_result_modifiers(const ast::Query& query, const Scope* outer);
  std::optional<std::uint32_t> find_operand_column(const ast::Query& query, std::string_view name);

  // bind_select.cpp
  void bind_select(const ast::Query& query, const Scope* outer);
  void bind_select_item(SelectState& state, std::uint32_t item_index);
  void append_star_columns(SelectState& state, std::uint32_t item_index);
  std::string_view get_output_name(const ast::Expression& expression);
  bool may_expand_to_columns(const ast::Expression& expression);
  void bind_clause(const SelectState& state, const ast::Expression* expression,
                   AliasVisibility visibility, bool follows_grouping = false);
  void bind_group_by(SelectState& state);
  void bind_group_key(const ast::Expression& key, const Scope& scope);
  GroupKey make_group_key(const ast::Query& query, std::uint32_t output_index) const;
  void bind_named_windows(const SelectState& state);
  void bind_sort_keys(const SelectState& state);
  bool bind_ordinal(const ast::Expression& key, const ast::Query& query);
  void bind_output_reference(const ast::Expression& key, const ast::Query& query,
                             std::uint32_t output_index);

  // expand_star.cpp
  void bind_star(const ast::Expression& star, const Scope& scope);
  void expand_qualified_star(const ast::Expression& star, const Scope& scope,
                             StarExpansion& expansion);
  void expand_struct(const ast::Expression& star, const DataType& type, StarExpansion& expansion);
  void exclude_columns(const ast::Expression& star, const Scope& scope, StarExpansion& expansion);
  void replace_columns(const ast::Expression& star, const Scope& scope, StarExpansion& expansion);
  void rename_columns(const ast::Expression& star, StarExpansion& expansion);
  bool match_star_column(const ast::Identifiers& name, const OutputColumn& column,
                         const Scope& scope);

  // bind_table.cpp
  Namespace bind_table(const ast::TableReference& table, const Scope* lateral, const Scope* outer);
  bool bind_cte_reference(const ast::TableReference& table);
  void bind_external_table(const ast::TableReference& table);
  void bind_table_function(const ast::TableReference& table, const Scope* lateral);
  void copy_query_columns(BoundTable& table, const ast::Query& query,
                          const ast::Identifiers& aliases);
  void apply_column_aliases(BoundTable& table, const ast::Identifiers& aliases,
                            std::size_t first_column = 0);
  Namespace expose_table(const ast::TableReference& table, std::string_view name,
                         std::size_t first_column = 0);

  // bind_join.cpp
  Namespace bind_join(const ast::TableReference& join, const Scope* lateral, const Scope* outer);
  void merge_join_columns(const ast::TableReference& join, Namespace& left, Namespace& right);
  std::vector<ast::Identifier> get_join_names(const ast::TableReference& join,
                                              const Namespace& left, const Namespace& right);
  std::optional<ColumnId> find_join_column(const Namespace& side, const ast::Identifier& name);
  ColumnId merge_join_key(const ast::TableReference& join, JoinKey key);
  Namespace expose_aliased_join(const ast::TableReference& join, const Namespace& joined);

  // bind_pivot.cpp
  Namespace bind_pivot_table(const ast::TableReference& table, const Scope* lateral,
                             const Scope* outer);
  void bind_pivot(const ast::TableReference& table, const Scope& scope);
  void append_pivot_columns(const ast::TableReference& table);
  void bind_unpivot(const ast::TableReference& table, const Scope& scope);
  void append_unused_columns(const ast::TableReference& table, const Scope& scope);

  // bind_expression.cpp
  void bind_expression(const ast::Expression& expression, const Scope& scope);
  void bind_child(const ast::Expression& parent, const ast::Expression* child, const Scope& scope);
  void bind_subquery(const ast::Expression& expression, const Scope& scope);
  void bind_lambda(const ast::Expression& lambda, const ast::Expression* call, const Scope& scope);
  void bind_call(const ast::Expression& call, const Scope& scope);
  bool bind_call_name(const ast::Expression& call, const Scope& scope);
  void bind_arguments(const ast::Expression& call, FunctionKind kind, const Scope& scope);
  void bind_window(const ast::Expression* call, const ast::Window& window, const Scope& scope);
  FunctionClass apply_call_clauses(const ast::Expression& call, FunctionClass function) const;

  // resolve_name.cpp
  void bind_column(const ast::Expression& column, const Scope& scope);
  void bind_parameter(const ast::Expression& parameter, const Scope& scope);
  bool resolve_name(const ast::Expression& expression, std::span<const ast::Identifier> parts,
                    const Scope& scope, NameSearch& search);
  bool resolve_in_scope(const ast::Expression& expression, std::span<const ast::Identifier> parts,
                        const Scope& scope, NameSearch& search);
  bool resolve_qualified_name(const ast::Expression& expression,
                              std::span<const ast::Identifier> parts, const Scope& scope,
                              NameSearch& search);
  bool resolve_unqualified_name(const ast::Expression& expression, std::string_view name,
                                const Scope& scope, NameSearch& search);
  bool resolve_alias(const ast::Expression& expression, std::string_view name, const Scope& scope);
  bool resolve_lambda_parameter(const ast::Expression& expression, std::string_view name,
                                const Scope& scope);
  bool resolve_pseudo_column(const ast::Expression& expression, std::string_view name,
                             const ast::TableReference* table);
  void set_column(const ast::Expression& expression, ColumnId column, const Scope& scope);
  void mark_correlated(std::size_t depth);
  std::optional<NameIndex::Match> find_table_column(const ScopeTable& table, std::string_view name);
  ColumnSearch find_columns(const Namespace& from, std::string_view name);
  std::vector<const ScopeTable*> find_tables(const Namespace& from,
                                             std::span<const ast::Identifier> qualifier);

  // name_errors.cpp
  void report_unresolved_name(const ast::Expression& expression, const Scope& scope,
                              const NameSearch& search);
  bool may_be_defined_elsewhere(const ast::Expression& expression, const Scope& scope);
  bool is_selected_name(const ast::Expression& expression, const ast::Query& query,
                        bool needs_alias);
  void report_ambiguous_name(const ast::Expression& expression, const Scope& scope,
                             std::span<const ColumnId> matches);
  void report_unknown_table(const ast::Identifier& name, const Scope& scope);

  BoundExpression& get_bound(const ast::Expression& expression) {
    return result_.expressions[expression.index];
  }
  BoundTable& get_bound(const ast::TableReference& table) { return result_.tables[table.index]; }
  BoundSelect& get_bound(const ast::Query& query) { return result_.selects[query.index]; }

  const SchemaLookup& lookup_;
  const BindingRules& rules_;
  const TypeRules& types_;
  const FunctionCatalog& functions_;
  NameRules names_;
  BoundQuery result_;

  const DataType* unknown_type_ = nullptr;
  StringMap<const DataType*> types_by_name_;
  StringMap<std::uint32_t> external_indexes_;
  std::vector<const ast::Query*> query_stack_;
  std::vector<bool> is_query_bound_;
  std::vector<CteScope> cte_scopes_;
  bool is_lenient_ = false;
  bool is_in_aggregate_ = false;

  /// The body of the innermost CTE that is being bound, or else the root.
  const ast::Query* current_body_ = nullptr;
  std::vector<const ast::Query*> diagnostic_bodies_;  ///< `current_body_` for each diagnostic.
  /// By the index of a body: the bodies of the CTEs that it reads.
  std::vector<std::vector<const ast::Query*>> used_bodies_;
};

/// Gives each repeated name the first unused suffix of `_1`, `_2`, ... New names go to `storage`.
void rename_duplicate_columns(std::span<BoundColumn> columns, std::deque<std::string>& storage);

/// Returns the number in `text`, if it consists of digits and is at least 1.
std::optional<std::uint32_t> parse_ordinal(std::string_view text);

}  // namespace drumlin::binding
