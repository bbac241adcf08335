#include "sql/binder/binder.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace drumlin::binding {
namespace {

/// A suggestion compares a name with every column, so later errors get none.
constexpr std::size_t max_suggestion_count = 100;

}  // namespace

Binder::Binder(const ParsedQuery& query, const Syntax& syntax, const SchemaLookup& lookup)
    : lookup_(lookup),
      rules_(syntax.get_binding_rules()),
      types_(rules_.get_type_rules()),
      functions_(rules_.get_function_catalog()),
      names_(rules_.get_name_rules()),
      is_query_bound_(query.tree.queries.size()),
      current_body_(query.root),
      used_bodies_(query.tree.queries.size()) {
  result_.tree = &query.tree;
  result_.root = query.root;
  result_.syntax = &syntax;
  unknown_type_ = &result_.owned_types.emplace_back();
  result_.expressions.assign(query.tree.expressions.size(), {.type = unknown_type_});
  result_.tables.resize(query.tree.tables.size());
  result_.selects.resize(query.tree.queries.size());
}

BoundQuery Binder::bind_root() && {
  bind_query(*result_.root, nullptr);
  for (OutputColumn& column : get_bound(*result_.root).columns) {
    column.type = get_column_type(column.type, true);
  }
  if (!names_.binds_unused_ctes) {
    discard_errors_of_unused_ctes();
  }
  std::ranges::stable_sort(result_.diagnostics, {}, [](const BindingDiagnostic& diagnostic) {
    return diagnostic.span.begin;
  });
  return std::move(result_);
}

std::string_view Binder::store_name(std::string name) {
  return result_.owned_names.emplace_back(std::move(name));
}

std::string_view Binder::get_name(const ast::Identifier& identifier) {
  const std::string_view name = truncate_name(identifier.name, names_.max_name_bytes);
  if (identifier.is_quoted || names_.ignores_case) {
    return name;
  }
  std::string folded_name = result_.syntax->fold_identifier(name);
  return folded_name == name ? name : store_name(std::move(folded_name));
}

bool Binder::match_names(std::string_view left, std::string_view right) const {
  return names_.ignores_case ? equals_ignoring_case(left, right) : left == right;
}

const DataType* Binder::store_type(DataType type) {
  if (type.name.empty()) {
    return unknown_type_;
  }
  const auto [entry, is_new] = types_by_name_.try_emplace(type.name);
  if (is_new) {
    entry->second = &result_.owned_types.emplace_back(std::move(type));
  }
  return entry->second;
}

const DataType* Binder::get_column_type(const DataType* type, bool is_outermost) {
  return type->category == TypeCategory::Null
             ? store_type(types_.resolve_null_type(is_outermost, result_))
             : type;
}

const DataType* Binder::find_common_type(std::span<const TypedValue> values) {
  return store_type(types_.find_common_type(values, result_));
}

void Binder::report_error(ErrorCode code, std::string message, ast::Span span,
                          std::string suggestion) {
  if (is_lenient_) {
    report_gap(std::string(result_.tree->get_text(span)), span);
    return;
  }
  result_.diagnostics.push_back({.code = code,
                                 .message = std::move(message),
                                 .suggestion = std::move(suggestion),
                                 .span = span});
  diagnostic_bodies_.push_back(current_body_);
}

void Binder::report_unknown_column(const ast::Identifier& name, std::string_view context,
                                   std::span<const std::string_view> candidates) {
  const ScopedLeniency leniency(*this, differs_only_in_case(name.name, candidates));
  std::string suggestion;
  if (!is_lenient_ && result_.diagnostics.size() < max_suggestion_count) {
    const std::vector<std::string> names(candidates.begin(), candidates.end());
    suggestion = find_closest_match(name.name, names).value_or("");
  }
  if (!suggestion.empty() && !names_.ignores_case) {
    // Unless it is quoted, a name in another letter case would be folded again.
    const bool needs_quotes = result_.syntax->fold_identifier(suggestion) != suggestion;
    suggestion = needs_quotes ? result_.syntax->quote_identifier(suggestion) : suggestion;
  }
  report_error(ErrorCode::UnknownColumn, fmt::format("unknown column '{}'{}", name.name, context),
               name.span, std::move(suggestion));
}

bool Binder::differs_only_in_case(std::string_view name,
                                  std::span<const std::string_view> candidates) const {
  return names_.may_ignore_case && std::ranges::any_of(candidates, [&](std::string_view candidate) {
           return equals_ignoring_case(candidate, name);
         });
}

void Binder::report_gap(std::string description, ast::Span span) {
  result_.gaps.push_back({.description = std::move(description), .span = span});
}

void Binder::discard_errors_of_unused_ctes() {
  if (result_.diagnostics.empty()) {
    return;
  }
  std::vector<bool> is_used(used_bodies_.size());
  for (std::vector<const ast::Query*> pending{result_.root}; !pending.empty();) {
    const std::uint32_t index = pending.back()->index;
    pending.pop_back();
    if (!is_used[index]) {
      is_used[index] = true;
      pending.append_range(used_bodies_[index]);
    }
  }
  std::vector<BindingDiagnostic> diagnostics = std::exchange(result_.diagnostics, {});
  for (std::size_t index = 0; index < diagnostics.size(); ++index) {
    if (is_used[diagnostic_bodies_[index]->index]) {
      result_.diagnostics.push_back(std::move(diagnostics[index]));
    } else {
      report_gap("an unused CTE with an error: " + diagnostics[index].message,
                 diagnostics[index].span);
    }
  }
}

void rename_duplicate_columns(std::span<BoundColumn> columns, std::deque<std::string>& storage) {
  NameIndex names(true);
  std::vector<std::size_t> last_suffixes(columns.size());
  for (BoundColumn& column : columns) {
    if (const auto match = names.find_name(column.name)) {
      std::string new_name;
      do {
        new_name = fmt::format("{}_{}", column.name, ++last_suffixes[match->index]);
      } while (names.find_name(new_name));
      column.name = storage.emplace_back(std::move(new_name));
    }
    names.append_name(column.name);
  }
}

std::optional<std::uint32_t> parse_ordinal(std::string_view text) {
  std::uint32_t ordinal = 0;
  const char* const end = std::to_address(text.end());
  const auto result = std::from_chars(std::to_address(text.begin()), end, ordinal);
  return result.ptr == end && ordinal > 0 ? std::optional(ordinal) : std::nullopt;
}

}  // namespace drumlin::binding
