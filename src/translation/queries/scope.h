#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "translation/context.h"

namespace drumlin::translation {

struct ResultColumn {
  std::string name;
  /// The quoted name in DuckDB. It is unique in its query, whatever the letter case.
  std::string sql_name;
  Type type;
  std::optional<std::string> constant;  ///< The value of a literal, which affects common types.
};

struct TranslatedQuery {
  std::string sql;
  std::vector<ResultColumn> columns;
  bool is_open = false;  ///< It also has the columns of a table whose columns are not known.
};

struct SourceColumn {
  std::string name;
  TypedSql value;
  bool is_stored = false;  ///< An unquoted reference matches it in any letter case.
  /// After a join with `using`, a name in both operands refers to the left one's column.
  bool is_shadowed = false;
  std::string unsupported_type;  ///< The stored type, if Snowflake has no equivalent.
  /// For the SEQ column of a table function, the number of sources whose row numbers it uses.
  std::size_t numbered_source_count = 0;
};

/// A table, subquery or function in a `from` clause.
struct Source {
  std::string name;       ///< The qualifier of its columns in Snowflake, or empty.
  std::string schema;     ///< Of a table that has no alias.
  std::string sql;        ///< Without an alias.
  std::string sql_alias;  ///< Quoted, and unique among the enclosing scopes.
  std::vector<SourceColumn> columns;
  bool is_open = false;
  bool is_lateral = false;
  bool needs_row_number = false;
  std::string join_prefix;  ///< The join operator that precedes it.
  std::string join_suffix;  ///< The join condition that follows it.

  /// Adds a column that DuckDB calls `sql_name`.
  SourceColumn& add_column(std::string column_name, std::string_view sql_name, const Type& type);
  void add_stored_columns(std::span<const StoredColumn> stored_columns);
  /// Makes `query` the contents of this source.
  void assign_query(const TranslatedQuery& query);
};

/// An output column of a `select`, which other clauses may refer to by its alias.
struct SelectEntry {
  std::string name;
  const ast::Expression* expression = nullptr;  ///< Null for a column of a star.
  std::optional<TypedSql> value;                ///< Set once it is translated.
  bool has_alias = false;
  bool is_being_translated = false;
  bool has_aggregate = false;
  bool has_window = false;
};

struct CommonTable {
  std::string name;
  TranslatedQuery query;  ///< Its `sql` is the quoted name.
};

/// A parameter of a lambda or of a SQL function.
struct Variable {
  std::string name;
  TypedSql value;
};

/// The clause that is being translated, where that affects name resolution.
enum class Clause : std::uint8_t { From, Select, Other, Having, OrderBy };

/// The names that are visible in one query block.
class Scope {
 public:
  explicit Scope(Context& translation_context) : context(translation_context) {}
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope() = default;
  static Scope make_child(Scope& parent) { return Scope(parent.context, &parent); }

  Origin get_origin(ast::Span span) const { return {context, span}; }

  /// Appends a source without columns. `publish_columns` completes it.
  Source& add_source(std::string name);
  /// Makes the columns of the last source visible to unqualified references.
  void publish_columns();
  /// Returns the contents of the `from` clause. Call it after all expressions are translated.
  std::string render_sources(std::size_t first_index = 0) const;
  bool has_open_source() const;

  /// Returns the value of a column of this scope's sources.
  TypedSql use_column(const SourceColumn& column, ast::Span span);
  const Source* find_source(std::span<const ast::Identifier> qualifier) const;
  const CommonTable* find_common_table(std::string_view name) const;

  Context& context;
  Scope* const parent = nullptr;
  bool hides_parent_names = false;  ///< Set for the body of a SQL function.

  std::vector<CommonTable> common_tables;
  std::vector<Variable> variables;
  std::deque<Source> sources;
  std::vector<SourceColumn> columns;           ///< In the order of `*`.
  std::optional<std::string> generator_index;  ///< The row index of a `generator` source.

  const ast::Query* query = nullptr;
  std::deque<SelectEntry> entries;
  std::vector<std::string> grouping_keys;
  Clause clause = Clause::Other;
  int aggregate_depth = 0;
  int window_depth = 0;
  int aggregate_count = 0;  ///< The calls so far, including those in referenced aliases.
  int window_count = 0;

 private:
  Scope(Context& translation_context, Scope* parent_scope)
      : context(translation_context), parent(parent_scope) {}

  bool has_sql_alias(std::string_view sql_alias) const;
};

/// Returns the columns that `name` refers to: the exact matches, or else the stored columns that
/// differ only in letter case.
std::vector<const SourceColumn*> match_columns(std::span<const SourceColumn> columns,
                                               const ast::Identifier& name);

/// Returns a column for each of `names`, with unique SQL names and no type.
std::vector<ResultColumn> make_result_columns(std::span<const std::string> names);

}  // namespace drumlin::translation
