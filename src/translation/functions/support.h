#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "translation/function_rule.h"

// Operations that the hooks of several families share.
namespace drumlin::translation {

/// Whether the function is a `try_` form, which returns null for invalid input.
bool is_try_form(const FunctionCall& call);

/// Returns `$N` for the argument at `index`, or the argument if it is a literal. An expression may
/// repeat a placeholder, and `substitute_arguments` then evaluates the argument once.
TypedSql make_placeholder(const FunctionCall& call, std::size_t index);

/// Replaces the placeholders in `body` by the arguments of `call`.
TypedSql substitute_arguments(const FunctionCall& call, const TypedSql& body);

/// Returns a DuckDB list of `values`, whose elements have the DuckDB type `element_type`.
TypedSql make_list(std::span<const TypedSql> values, std::string_view element_type);

/// Completes a conversion of the first argument. `converted` has placeholders, and is null for
/// invalid input. Unless `call` is a `try_` form, that raises an error which names `target`.
TypedSql complete_conversion(const FunctionCall& call, const TypedSql& converted,
                             std::string_view target);

/// Sorts the DuckDB list `list` of values of `element_type` in ascending order, and removes its SQL
/// nulls.
TypedSql sort_elements(const TypedSql& list, const Type& element_type = TypeKind::Variant);

/// Returns the Array of the strings in the DuckDB list `strings`.
TypedSql make_text_array(const TypedSql& strings);

/// Returns the Object of `entries`, a DuckDB list of rows of a key and a Variant. An entry with a
/// SQL null is omitted, and a duplicate key is an error.
TypedSql make_object(const TypedSql& entries);

/// Returns the elements of the list `left` that remain after each element of `right` has removed
/// one equal element.
TypedSql subtract_multiset(const TypedSql& left, const TypedSql& right);

/// Rejects each clause of an aggregate or window call that `allowed_clauses` does not name in the
/// notation of templates, such as `{distinct}{order}`.
void check_clauses(const FunctionCall& call, std::string_view allowed_clauses);

/// Returns `dividend / divisor`, or null if `divisor` is zero.
TypedSql divide_or_null(const FunctionCall& call, const TypedSql& dividend,
                        const TypedSql& divisor);

}  // namespace drumlin::translation
