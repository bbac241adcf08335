#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "sql/binder/table_schema.h"

namespace drumlin {

struct BoundQuery;

enum class FunctionKind : std::uint8_t {
  Unknown,  ///< Possibly user-defined, and possibly an aggregate.
  Scalar,
  Aggregate,
  Window,  ///< Also an aggregate with `over`.
  Table,   ///< It returns any number of rows, even in a select list, as `unnest` does.
};

/// What a result depends on, other than the set of input rows.
enum class Determinism : std::uint8_t {
  Deterministic,
  CurrentTime,
  Random,          ///< Also sequences, transaction ids and samples.
  Session,         ///< The user, a setting, a variable or the catalog.
  OrderDependent,  ///< The physical order of rows: `string_agg` or `first` without `order by`.
  External,        ///< A file, another database, or a table that is named by a string.
  Unknown,
};

struct FunctionClass {
  FunctionKind kind = FunctionKind::Unknown;
  Determinism determinism = Determinism::Unknown;
  /// Rows with equal sort keys allow more than one correct result: `row_number`, `arg_max`.
  bool depends_on_ties = false;
  /// With floating-point input, the last digits depend on the order of rows: `sum`, `stddev`.
  bool accumulates_rounding = false;

  bool operator==(const FunctionClass&) const = default;
};

/// The built-in functions of one dialect. The defaults know no function. In every method, `call` is
/// a Call whose operands are already bound, so `query.get_type(operand)` is valid.
class FunctionCatalog {
 public:
  virtual ~FunctionCatalog() = default;

  /// Returns the class of `call` regardless of its clauses. The binder then applies them: `over`
  /// makes it a Window, and `order by` turns OrderDependent into `depends_on_ties`.
  virtual FunctionClass classify_call(const ast::Expression& call, const BoundQuery& query) const;

  /// Returns the result type of `call`, or the unknown type.
  virtual DataType infer_result_type(const ast::Expression& call, const BoundQuery& query) const;

  /// Returns the columns of `table`, a Function, before its column aliases and `with ordinality`.
  virtual TableSchema get_table_columns(const ast::TableReference& table,
                                        const BoundQuery& query) const;

  /// Returns the type of the parameter at `parameter_index` of a Lambda operand of `call`. Only the
  /// operands that are no Lambdas are already bound.
  virtual DataType infer_parameter_type(const ast::Expression& call, std::size_t parameter_index,
                                        const BoundQuery& query) const;

  /// Whether `call` in a select list may produce several columns, as `unnest` of a struct does.
  virtual bool may_expand_to_columns(const ast::Expression& call, const BoundQuery& query) const;

  /// Whether `schema` holds the built-in functions. A call with another qualifier is Unknown.
  virtual bool is_built_in_schema(std::string_view schema) const;
};

}  // namespace drumlin
