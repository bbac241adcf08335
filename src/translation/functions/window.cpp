#include <fmt/format.h>

#include <array>

#include "translation/functions/families.h"
#include "translation/functions/support.h"
#include "translation/literals.h"
#include "translation/operators.h"

namespace drumlin::translation {
namespace {

using enum FunctionClass;

/// Returns an `over` clause with the partition of `call`, and its order if `is_cumulative`.
std::string render_window(const FunctionCall& call, bool is_cumulative) {
  const TranslatedClauses& clauses = call.clauses;
  std::string window = clauses.partition_by.empty() ? "" : "partition by " + clauses.partition_by;
  if (is_cumulative) {
    window += fmt::format(" order by {} rows unbounded preceding", clauses.order_by);
  }
  return fmt::format(" over ({})", window);
}

TypedSql translate_nth_value(FunctionCall& call) {
  check_clauses(call, "{nulls}");
  constexpr std::int64_t max_position = 1000;
  const std::int64_t position = get_integer_constant(call[1]).value_or(0);
  if (position < 1 || position > max_position) {
    return call.reject("the position must be from 1 to 1000");
  }
  if (!call.clauses.is_from_last) {
    return call.expand("nth_value($1, $2{nulls}){over}", call.result_type);
  }
  return call.expand(call.clauses.ignores_nulls
                         ? "list_extract(list($1) filter (where $1 is not null){over}, -$2)"
                         : "list_extract(list($1){over}, -$2)",
                     call.result_type);
}

TypedSql translate_ratio_to_report(FunctionCall& call) {
  check_clauses(call, "");
  call.clauses.over = render_window(call, false);
  const Type sum_type = call[0].type.is(TypeKind::Float)
                            ? call[0].type
                            : Type::make_number(max_precision, call[0].type.scale);
  return divide_or_null(call, call[0], call.expand("sum($1){over}", sum_type));
}

/// Counts the events from the start of the partition, by the rule's template.
TypedSql count_events(FunctionCall& call) {
  check_clauses(call, "");
  if (call.clauses.order_by.empty()) {
    return call.reject("the OVER clause requires ORDER BY");
  }
  if (call[0].sql.contains(" over (")) {
    return call.reject(
        "a window function in the argument is not supported; select it as a column first");
  }
  call.clauses.over = render_window(call, true);
  return call.expand(call.get_rule().duckdb, call.result_type, {make_equality_key(call[0])});
}

using enum Dependency;

constexpr auto rules = std::to_array<FunctionRule>({
    {"row_number", "-> integer", "row_number(){over}", Window, nullptr, Ties},
    {"rank", "-> integer", "rank(){over}", Window},
    {"dense_rank", "-> integer", "dense_rank(){over}", Window},
    {"percent_rank", "-> float", "percent_rank(){over}", Window},
    {"cume_dist", "-> float", "cume_dist(){over}", Window},
    {"ntile", "integer -> integer", "ntile($1){over}", Window, nullptr, Ties},
    {"lag", "T, integer=1 -> T", "lag($1, $2{nulls}){over}", Window, nullptr, Ties},
    {"lag", "T, integer, T -> T", "lag($1, $2, $3{nulls}){over}", Window, nullptr, Ties},
    {"lead", "T, integer=1 -> T", "lead($1, $2{nulls}){over}", Window, nullptr, Ties},
    {"lead", "T, integer, T -> T", "lead($1, $2, $3{nulls}){over}", Window, nullptr, Ties},
    {"first_value", "any -> $1", "first_value($1{nulls}){over}", WholePartitionWindow, nullptr,
     Ties},
    {"last_value", "any -> $1", "last_value($1{nulls}){over}", WholePartitionWindow, nullptr, Ties},
    {"nth_value", "any, const integer -> $1", "", WholePartitionWindow, translate_nth_value, Ties},
    {"ratio_to_report", "numeric -> ?", "", Window, translate_ratio_to_report, Rounding},
    {"conditional_true_event", "boolean -> integer", "count(case when $1 then 1 end){over}", Window,
     count_events, Ties},
    // DuckDB cannot nest `lag` in a window, so each row compares the neighbors in its frame.
    {"conditional_change_event", "any -> integer",
     "invoke(lambda _values: len(list_filter(_values, lambda _value, _index: "
     "_value <> _values[_index - 1])), list($1){over})",
     Window, count_events, Ties},
});

}  // namespace

FunctionRules get_window_rules() { return rules; }

}  // namespace drumlin::translation
