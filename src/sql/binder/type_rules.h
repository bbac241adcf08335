#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "sql/data_type.h"
#include "sql/parser/ast.h"

namespace drumlin {

struct BoundQuery;

/// One of several values that must have a common type.
struct TypedValue {
  const DataType* type = nullptr;               ///< Never null.
  const ast::Expression* expression = nullptr;  ///< Null for a column that a star selects.
  bool is_column = false;  ///< It is a column of a set operation, `values`, `using` or `unpivot`.
};

/// How one dialect types expressions other than columns, subqueries and calls. Every method may
/// return the unknown type, `DataType()`, and must do so rather than guess. The operands of
/// `expression` are already bound, so `query.get_type(operand)` is valid.
class TypeRules {
 public:
  virtual ~TypeRules() = default;

  /// Calls the method below that fits the kind of `expression`. A predicate has the boolean type,
  /// and a Case has the common type of its results.
  virtual DataType infer_type(const ast::Expression& expression, const BoundQuery& query) const;

  virtual DataType get_boolean_type(const BoundQuery& query) const;

  /// For Null, Number, String, Binary and Interval.
  virtual DataType infer_literal_type(const ast::Expression& literal,
                                      const BoundQuery& query) const;

  /// For Concatenation, and for a Prefix or Infix that is neither `not` nor a comparison.
  virtual DataType infer_operator_type(const ast::Expression& operation,
                                       const BoundQuery& query) const;

  /// For Subscript, Slice, Field and Path. The default handles a struct's Field.
  virtual DataType infer_member_type(const ast::Expression& access, const BoundQuery& query) const;

  /// For Row, List, Comprehension, Struct, Map and `array(select ...)`.
  virtual DataType infer_constructor_type(const ast::Expression& constructor,
                                          const BoundQuery& query) const;

  /// Returns the type that a cast to `type_name` produces, as the warehouse would report it.
  virtual DataType resolve_type_name(std::string_view type_name, const BoundQuery& query) const;

  /// Returns the type of a Case, or of a column of a set operation or `values`. The default ignores
  /// the null type, and requires the other types to be equal.
  virtual DataType find_common_type(std::span<const TypedValue> values,
                                    const BoundQuery& query) const;

  /// Returns the type of the field `name` of a value of `type`. The default handles structs.
  virtual DataType get_field_type(const DataType& type, std::string_view name,
                                  const BoundQuery& query) const;

  /// Returns the type that a value of the null type has as a column of a subquery, or of the
  /// outermost query if `is_outermost`. The default is the unknown type.
  virtual DataType resolve_null_type(bool is_outermost, const BoundQuery& query) const;
};

/// Returns the type of the literal `null`, whose category is Null.
const DataType& get_null_type();

/// Returns the types of `expressions`, for `TypeRules::find_common_type`.
std::vector<TypedValue> get_typed_values(std::span<const ast::Expression* const> expressions,
                                         const BoundQuery& query);

}  // namespace drumlin
