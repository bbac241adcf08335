#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/error_code.h"
#include "sql/binder/function_catalog.h"
#include "sql/binder/table_schema.h"
#include "sql/parser/ast.h"

// The result of binding: side tables for the nodes of a syntax tree. A list of columns is "open" if
// there may be other columns than those listed, at any positions.
namespace drumlin {

class Syntax;

/// Identifies `BoundQuery::get_table(*table).columns[index]`.
struct ColumnId {
  const ast::TableReference* table = nullptr;
  std::uint32_t index = 0;

  bool operator==(const ColumnId&) const = default;
};

using TableReferences = std::vector<const ast::TableReference*>;

enum class ResolutionKind : std::uint8_t {
  None,             ///< Not a name, or one that was not resolved. See `open_tables`.
  Column,           ///< `column`
  OutputColumn,     ///< The output of `query` at `index`: an alias, or an ordinal such as `1`.
  LambdaParameter,  ///< The parameter at `index` of `lambda`, a Lambda or Comprehension.
  Row,              ///< The whole row of `column.table`.
  PseudoColumn,     ///< A pseudo-column of `column.table`, or of no table if that is null.
};

/// What a name refers to. It is set for a Column; for an ordinal in `group by`, `order by` or
/// `distinct on`; for the positional Parameters `$1` and `#1`; and for the `x` of the Call
/// `x.lower()` and of the Star `x.*` if `x` is a struct.
struct Resolution {
  ResolutionKind kind = ResolutionKind::None;
  bool is_correlated = false;  ///< It belongs to an enclosing query, or to a lateral's left side.
  /// How many parts of `Expression::name` were resolved. The remaining parts are struct fields.
  std::uint8_t part_count = 0;
  std::uint16_t query_distance = 0;  ///< The number of queries between the name and its source.
  std::uint32_t index = 0;
  ColumnId column;
  const ast::Query* query = nullptr;  ///< With the kind None: it is some unknown column of this.
  const ast::Expression* lambda = nullptr;
  /// The open tables of which the name may be an unlisted column, instead of what `kind` says.
  TableReferences open_tables;
};

struct BoundColumn {
  std::string_view name;           ///< As the warehouse stores it. Empty if it is not certain.
  const DataType* type = nullptr;  ///< Never null. The unknown type has an empty name.
};

/// A column of a query. In a Select, either `expression` or `input.table` is set. In other queries
/// neither is: the values come from `BoundSelect::operand_columns`, or from `rows` at this index.
struct OutputColumn {
  std::string_view name;           ///< As the warehouse names it. Empty if it is not certain.
  const DataType* type = nullptr;  ///< Never null.
  /// A select item, or a star's `replace` item. For a field that `struct.*` selects, the Star.
  const ast::Expression* expression = nullptr;
  ColumnId input;                ///< The column that a star selects.
  std::uint32_t item_index = 0;  ///< In `Query::items`.
};

struct StarExpansion {
  std::vector<OutputColumn> columns;
  TableReferences open_tables;  ///< The tables whose unlisted columns it also selects.
  bool is_open = false;
  /// It selects an unknown subset of `columns`, as `columns('pattern')` does. Implies `is_open`.
  bool is_superset = false;
};

/// A key of `group by`. An alias or ordinal is replaced by the output column's definition.
struct GroupKey {
  const ast::Expression* expression = nullptr;  ///< May be a GroupingSets. Null if `input` is set.
  ColumnId input;                               ///< Set if the key is just one input column.
  std::optional<std::uint32_t> output_index;    ///< Set for an alias, an ordinal and `all`.
};

/// The binding of one Query of any kind.
struct BoundSelect {
  /// A name may be repeated. See `get_output_schema` for the names that a table would get.
  std::vector<OutputColumn> columns;
  bool is_open = false;
  /// It has `group by`, `having` or an aggregate, so without `group_keys` it returns one row.
  bool is_aggregated = false;
  bool is_correlated = false;             ///< It refers to a column that is defined outside it.
  std::vector<std::uint32_t> open_items;  ///< The `Query::items` that produce unlisted columns.
  std::vector<GroupKey> group_keys;
  /// For a SetOperation or Parenthesized: `operand_columns[operand][column]` is the index of that
  /// operand's column, or nullopt if it is absent (`by name`) or not known.
  std::vector<std::vector<std::optional<std::uint32_t>>> operand_columns;
};

/// Two columns that `using` or `natural` compares.
struct JoinKey {
  ColumnId left;
  ColumnId right;
};

/// Where a column of a Join, Pivot or Unpivot gets its values.
struct ColumnDerivation {
  std::vector<ColumnId> inputs;
  ast::Expressions expressions;
};

/// The binding of one TableReference.
struct BoundTable {
  /// After column aliases. For a CTE or Subquery, index i is column i of `query`; for an external
  /// table, column i of its schema. Names resolve through a Join to the joined tables, so it has
  /// only those columns of `using` that are neither side's: in a full join, or with a new type.
  std::vector<BoundColumn> columns;
  bool is_open = false;
  const ast::CommonTableExpression* cte = nullptr;
  bool is_recursive_reference = false;          ///< It is inside the definition of `cte`.
  const ast::Query* query = nullptr;            ///< Of a CTE or Subquery.
  std::optional<std::uint32_t> external_index;  ///< In `BoundQuery::external_tables`.
  std::vector<JoinKey> join_keys;
  /// `using` or `natural` also compares columns that `join_keys` lacks, because a side is open.
  bool has_unknown_join_keys = false;
  std::vector<ColumnDerivation> derivations;  ///< For a Join, Pivot or Unpivot: one per column.
};

/// A table that the query reads and does not define. All references by one name share an entry.
struct ExternalTable {
  const ast::Identifiers* name = nullptr;
  std::shared_ptr<const TableSchema> schema;  ///< Null if it is unknown.
};

/// An error that the warehouse is certain to report.
struct BindingDiagnostic {
  ErrorCode code = ErrorCode::None;
  std::string message;
  std::string suggestion;  ///< A name to write instead, or empty.
  ast::Span span;
};

/// A part of a query whose columns are not known, so that errors may go unreported.
struct BindingGap {
  std::string description;  ///< `the columns of main.orders`
  ast::Span span;
};

struct BoundExpression {
  const DataType* type = nullptr;   ///< Never null.
  FunctionClass function;           ///< Of a Call.
  bool contains_aggregate = false;  ///< Also through an alias, but not in a subquery.
  bool contains_window = false;     ///< Likewise.
  /// Likewise, for a Table or Unknown function, which may change the number of rows.
  bool may_return_rows = false;
  const ast::Query* owner = nullptr;  ///< The innermost query that contains it.
  Resolution resolution;
  const StarExpansion* expansion =
      nullptr;  ///< Of a Star, except in `count(*)` and `order by all`.
};

/// It refers to the syntax tree, so the `ParsedQuery` must outlive it and must not be moved.
struct BoundQuery {
  BoundQuery() = default;
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): moving a deque allocates.
  BoundQuery(BoundQuery&&) = default;
  BoundQuery& operator=(BoundQuery&&) = default;
  BoundQuery(const BoundQuery&) = delete;
  BoundQuery& operator=(const BoundQuery&) = delete;
  ~BoundQuery() = default;

  const BoundExpression& get_expression(const ast::Expression& expression) const {
    return expressions[expression.index];
  }
  const DataType& get_type(const ast::Expression& expression) const {
    return *get_expression(expression).type;
  }
  const Resolution& get_resolution(const ast::Expression& expression) const {
    return get_expression(expression).resolution;
  }
  const BoundTable& get_table(const ast::TableReference& table) const {
    return tables[table.index];
  }
  const BoundColumn& get_column(ColumnId column) const {
    return get_table(*column.table).columns[column.index];
  }
  const BoundSelect& get_select(const ast::Query& query) const { return selects[query.index]; }
  const BoundSelect& get_output() const { return get_select(*root); }

  /// Whether every column list is complete and every name is resolved. Types and functions may
  /// still be unknown.
  bool is_fully_resolved() const { return gaps.empty() && diagnostics.empty(); }

  const ast::SyntaxTree* tree = nullptr;
  const ast::Query* root = nullptr;
  const Syntax* syntax = nullptr;
  std::vector<BindingDiagnostic> diagnostics;  ///< In source order.
  std::vector<BindingGap> gaps;
  std::vector<ExternalTable> external_tables;

  /// Indexed like the nodes of `tree`.
  std::vector<BoundExpression> expressions;
  std::vector<BoundTable> tables;
  std::vector<BoundSelect> selects;

  /// The storage that the views and pointers above refer to.
  std::deque<std::string> owned_names;
  std::deque<DataType> owned_types;
  std::deque<StarExpansion> owned_expansions;
};

}  // namespace drumlin
