#include <fmt/format.h>

#include <algorithm>

#include "common/text.h"
#include "translation/operators.h"
#include "translation/overloads.h"
#include "translation/queries/expressions.h"

namespace drumlin::translation {
namespace {

std::string translate_frame_bound(Scope& scope, const ast::FrameBound& bound) {
  if (bound.kind == ast::BoundKind::CurrentRow) {
    return "current row";
  }
  std::string offset = "unbounded";
  if (bound.offset != nullptr) {
    offset = bound.offset->kind == ast::ExpressionKind::Interval
                 ? translate_interval(scope, *bound.offset)
                 : translate_expression(scope, *bound.offset).sql;
  }
  return offset + (bound.kind == ast::BoundKind::Preceding ? " preceding" : " following");
}

std::string translate_frame(Scope& scope, const ast::Frame& frame) {
  if (frame.unit == ast::FrameUnit::Groups || !frame.exclusion.empty()) {
    scope.get_origin(frame.span).reject_unsupported("window frame with GROUPS or EXCLUDE");
  }
  const std::string start = translate_frame_bound(scope, frame.start);
  return fmt::format("{} between {} and {}", frame.unit == ast::FrameUnit::Rows ? "rows" : "range",
                     start, translate_frame_bound(scope, frame.end));
}

/// Returns `window` with the clauses that it inherits from named windows.
ast::Window inherit_window_clauses(Scope& scope, ast::Window window) {
  // A definition may refer only to earlier ones, which excludes cycles.
  std::span<const ast::NamedWindow> definitions;
  if (scope.query != nullptr) {
    definitions = scope.query->windows;
  }
  while (window.base_name) {
    const auto found = std::ranges::find_if(definitions, [&](const ast::NamedWindow& definition) {
      return fold_name(definition.name) == fold_name(*window.base_name);
    });
    if (found == definitions.end()) {
      scope.get_origin(window.span)
          .reject_invalid("unknown window",
                          fmt::format("window '{}' is not defined", fold_name(*window.base_name)));
      break;
    }
    const ast::Window& base = found->window;
    window.base_name = base.base_name;
    window.partition_by.append_range(base.partition_by);
    window.order_by.append_range(base.order_by);
    window.frame = window.frame ? window.frame : base.frame;
    definitions = {definitions.begin(), found};
  }
  return window;
}

}  // namespace

void translate_window(Scope& scope, const ast::Window& window, FunctionClass function_class,
                      TranslatedClauses& clauses) {
  const ast::Window complete = inherit_window_clauses(scope, window);
  ++scope.window_depth;
  std::vector<std::string> partition_keys;
  for (const ast::Expression* key : complete.partition_by) {
    // `partition by (a, b)` is `partition by a, b`.
    const bool is_row = key->kind == ast::ExpressionKind::Row;
    for (const TypedSql& value :
         translate_each(scope, is_row ? key->operands : ast::Expressions{key})) {
      partition_keys.push_back(disambiguate_constant(make_equality_key(value)).sql);
    }
  }
  std::vector<std::string> sort_keys;
  for (const ast::SortKey& key : complete.order_by) {
    const TypedSql value = make_sort_key(translate_expression(scope, *key.expression));
    sort_keys.push_back(
        render_sort_key(disambiguate_constant(value).sql, key.is_descending, has_nulls_first(key)));
  }
  --scope.window_depth;
  clauses.partition_by = join_strings(partition_keys, ", ");
  clauses.order_by = join_strings(sort_keys, ", ");

  std::vector<std::string> parts;
  if (!partition_keys.empty()) {
    parts.push_back("partition by " + clauses.partition_by);
  }
  if (!sort_keys.empty()) {
    parts.push_back("order by " + clauses.order_by);
  }
  if (complete.frame) {
    parts.push_back(translate_frame(scope, *complete.frame));
  } else if (function_class == FunctionClass::WholePartitionWindow) {
    parts.emplace_back("rows between unbounded preceding and unbounded following");
  }
  clauses.over = fmt::format(" over ({})", join_strings(parts, " "));
}

bool has_nulls_first(const ast::SortKey& key) {
  return key.null_order == ast::NullOrder::Default ? key.is_descending
                                                   : key.null_order == ast::NullOrder::First;
}

TypedSql disambiguate_constant(TypedSql value) {
  if (value.constant || value.type.is(TypeKind::Null)) {
    value.sql = fmt::format("cast({} as {})", value.sql, to_lower(render_duckdb_type(value.type)));
  }
  return value;
}

}  // namespace drumlin::translation
