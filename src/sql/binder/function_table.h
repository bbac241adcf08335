#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_map>

#include "sql/binder/function_catalog.h"

namespace drumlin {

/// Computes the result type of a call.
using ResultRule = DataType (*)(const ast::Expression& call, const BoundQuery& query);

/// Functions that have the same class and the same rule for their result type.
struct FunctionGroup {
  std::string_view names;  ///< In lower case, separated by spaces.
  FunctionClass function;
  std::string_view type_name;  ///< The result type, if it is fixed.
  ResultRule infer_type = nullptr;
};

/// A catalog that is defined by a constant table.
class FunctionTable : public FunctionCatalog {
 public:
  explicit FunctionTable(std::span<const FunctionGroup> groups);

  FunctionClass classify_call(const ast::Expression& call, const BoundQuery& query) const override;
  DataType infer_result_type(const ast::Expression& call, const BoundQuery& query) const override;

 private:
  std::unordered_map<std::string_view, const FunctionGroup*> groups_by_name_;
};

/// The classes that such tables use.
namespace function_classes {

inline constexpr FunctionClass scalar{FunctionKind::Scalar, Determinism::Deterministic};
inline constexpr FunctionClass current_time{FunctionKind::Scalar, Determinism::CurrentTime};
inline constexpr FunctionClass random_value{FunctionKind::Scalar, Determinism::Random};
inline constexpr FunctionClass session_value{FunctionKind::Scalar, Determinism::Session};
inline constexpr FunctionClass aggregate{FunctionKind::Aggregate, Determinism::Deterministic};
inline constexpr FunctionClass summation{.kind = FunctionKind::Aggregate,
                                         .determinism = Determinism::Deterministic,
                                         .accumulates_rounding = true};
inline constexpr FunctionClass tied_aggregate{.kind = FunctionKind::Aggregate,
                                              .determinism = Determinism::Deterministic,
                                              .depends_on_ties = true};
inline constexpr FunctionClass ordered_aggregate{FunctionKind::Aggregate,
                                                 Determinism::OrderDependent};
inline constexpr FunctionClass ranking{FunctionKind::Window, Determinism::Deterministic};
inline constexpr FunctionClass ordered_window{FunctionKind::Window, Determinism::OrderDependent};
inline constexpr FunctionClass row_source{FunctionKind::Table, Determinism::Deterministic};
inline constexpr FunctionClass external_source{FunctionKind::Table, Determinism::External};

}  // namespace function_classes

/// Returns the type of the argument at `index`, which is unknown if there is none.
const DataType& get_argument_type(const ast::Expression& call, std::size_t index,
                                  const BoundQuery& query);

/// A `ResultRule` that returns the common type of all arguments.
DataType infer_common_argument_type(const ast::Expression& call, const BoundQuery& query);

/// Returns the type of a list of `element`, which is unknown if `element` is unknown or null.
DataType make_list_type(const DataType& element);
/// Returns the type of the elements of `list`, which is unknown if `list` is no List.
DataType get_element_type(const DataType& list);

}  // namespace drumlin
