#include "sql/analysis/volatile_constructs.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "common/text.h"
#include "sql/parser/traversal.h"

namespace drumlin {
namespace {

using Kind = ast::ExpressionKind;

/// PostgreSQL converts `'now'`, `'today 06:00'` and `'[yesterday,)'` from the current time.
bool has_current_time_word(const ast::Expression& expression) {
  constexpr auto words = std::to_array<std::string_view>({"now", "today", "yesterday", "tomorrow"});
  if (expression.kind != Kind::String) {
    return false;
  }
  const auto is_word_character = [](char character) {
    return (character >= 'a' && character <= 'z') || character == '_';
  };
  const auto is_same_token = [&](char left, char right) {
    return is_word_character(left) == is_word_character(right);
  };
  const std::string text = to_lower(expression.text);
  return std::ranges::any_of(text | std::views::chunk_by(is_same_token), [&](const auto& token) {
    return std::ranges::contains(words, std::string_view(token));
  });
}

/// An unknown type may be temporal too.
bool may_be_temporal(const DataType& type) {
  return type.is_date_or_timestamp() || type.category == TypeCategory::Time || type.name.empty() ||
         type.name.contains("range") || std::ranges::any_of(type.members, may_be_temporal);
}

/// Whether `expression` may convert one of those words, explicitly or to match another operand.
bool converts_current_time_word(const ast::Expression& expression, const BoundQuery& query) {
  if (std::ranges::none_of(expression.operands, [](const auto* operand) {
        return has_current_time_word(strip_parentheses(*operand));
      })) {
    return false;
  }
  const auto is_temporal = [&](const ast::Expression* value) {
    return may_be_temporal(query.get_type(*value));
  };
  return is_temporal(&expression) || std::ranges::any_of(expression.operands, is_temporal);
}

/// Whether the query may convert a string to a temporal type elsewhere than in the expression of
/// which it is an operand: in a cast of computed text, or to match another row.
bool has_indirect_time_conversion(const BoundQuery& query) {
  const auto converts_text = [&](const ast::Expression& expression) {
    const bool is_cast = expression.kind == Kind::Cast ||
                         (expression.kind == Kind::Call && expression.text == "date");
    if (!is_cast || expression.operands.empty() || !may_be_temporal(query.get_type(expression))) {
      return false;
    }
    const ast::Expression& operand = strip_parentheses(*expression.operands.front());
    const DataType& type = query.get_type(operand);
    return operand.kind != Kind::String &&
           (type.category == TypeCategory::Text || type.name.empty());
  };
  const auto merges_times = [&](const ast::Query& part) {
    return (part.kind == ast::QueryKind::SetOperation || part.kind == ast::QueryKind::Values) &&
           std::ranges::any_of(query.get_select(part).columns, [](const OutputColumn& column) {
             return may_be_temporal(*column.type);
           });
  };
  return std::ranges::any_of(query.tree->expressions, converts_text) ||
         std::ranges::any_of(query.tree->queries, merges_times);
}

/// Returns the strings with a current time word that may reach such a conversion.
ast::Expressions find_converted_time_words(const BoundQuery& query) {
  ast::Expressions strings;
  for (const ast::Expression& expression : query.tree->expressions) {
    if (has_current_time_word(expression)) {
      strings.push_back(&expression);
    }
  }
  if (strings.empty() || !has_indirect_time_conversion(query)) {
    return {};
  }
  for (const ast::Expression& expression : query.tree->expressions) {
    // A predicate does not pass on the values of its operands.
    if (equals_ignoring_case(query.get_type(expression).name, "boolean")) {
      for (const ast::Expression* operand : expression.operands) {
        std::erase(strings, operand);
      }
    }
  }
  return strings;
}

bool is_constant(const ast::Expression& expression) {
  if (const ast::Query* subquery = expression.query) {
    return subquery->kind == ast::QueryKind::Select && subquery->from == nullptr &&
           std::ranges::all_of(ast::get_children(subquery), [](ast::NodePointer child) {
             const auto* const* item = std::get_if<const ast::Expression*>(&child);
             return item != nullptr && is_constant(**item);
           });
  }
  return expression.kind != Kind::Column && expression.kind != Kind::Star &&
         expression.kind != Kind::Parameter && expression.kind != Kind::Call &&
         std::ranges::all_of(expression.operands,
                             [](const auto* operand) { return is_constant(*operand); });
}

/// Whether `expression` lists or numbers rows in their physical order, which the binder does not
/// report: `array(select ...)` without `order by`, or `row_number() over (order by 1)`.
bool follows_physical_order(const ast::Expression& expression, const BoundQuery& query) {
  if (expression.kind == Kind::Subquery) {
    return expression.text == "array" && expression.query->order_by.empty();
  }
  if (expression.kind != Kind::Call || !query.get_expression(expression).function.depends_on_ties) {
    return false;
  }
  std::vector<ast::SortKey> keys = expression.call->order_by;
  if (expression.call->window) {
    keys.append_range(expression.call->window->order_by);
  }
  return !keys.empty() && std::ranges::all_of(keys, [](const ast::SortKey& key) {
    return key.expression != nullptr && is_constant(*key.expression);
  });
}

std::string describe_expression(const ast::Expression& expression, const BoundQuery& query) {
  if (expression.kind == Kind::Call) {
    return expression.call->has_parentheses ? expression.text + "()" : expression.text;
  }
  return std::string(query.tree->get_text(expression.span));
}

}  // namespace

Determinism get_determinism(const ast::Expression& expression, const BoundQuery& query) {
  const BoundExpression& bound = query.get_expression(expression);
  if (expression.kind == Kind::Call && bound.function.determinism != Determinism::Deterministic) {
    return bound.function.determinism;
  }
  if (bound.resolution.kind == ResolutionKind::PseudoColumn) {
    if (bound.resolution.column.table != nullptr) {
      return Determinism::OrderDependent;
    }
    const std::string name = to_lower(expression.name.back().name);
    if (name != "level") {
      return name == "nextval" ? Determinism::Random : Determinism::Session;
    }
  }
  if (expression.kind == Kind::Parameter && bound.resolution.kind == ResolutionKind::None) {
    return Determinism::Session;
  }
  return converts_current_time_word(expression, query) ? Determinism::CurrentTime
                                                       : Determinism::Deterministic;
}

std::vector<VolatileConstruct> find_volatile_constructs(const BoundQuery& query) {
  std::vector<VolatileConstruct> constructs;
  const auto add_construct = [&](std::string_view name, Determinism determinism, ast::Span span) {
    if (!span.empty()) {
      constructs.push_back({.name = std::string(name), .determinism = determinism, .span = span});
    }
  };
  for (const ast::Expression& expression : query.tree->expressions) {
    if (const Determinism determinism = get_determinism(expression, query);
        determinism != Determinism::Deterministic) {
      add_construct(describe_expression(expression, query), determinism, expression.span);
    } else if (!query.external_tables.empty() && follows_physical_order(expression, query)) {
      add_construct(describe_expression(expression, query), Determinism::OrderDependent,
                    expression.span);
    }
  }
  for (const ast::Expression* word : find_converted_time_words(query)) {
    add_construct(describe_expression(*word, query), Determinism::CurrentTime, word->span);
  }
  for (const ast::TableReference& table : query.tree->tables) {
    add_construct("tablesample", Determinism::Random, table.sample);
    add_construct("time travel", Determinism::External, table.time_travel);
    if (table.kind == ast::TableKind::File) {
      add_construct(query.tree->get_text(table.source_span), Determinism::External,
                    table.source_span);
    } else if (table.join_type == ast::JoinType::Positional) {
      add_construct("positional join", Determinism::OrderDependent, table.span);
    }
  }
  for (const ast::Query& select : query.tree->queries) {
    add_construct("using sample", Determinism::Random, select.sample);
    if (!select.order_by.empty()) {
      continue;
    }
    if (const ast::Expression* count = select.limit != nullptr ? select.limit : select.offset;
        count != nullptr && !(count->kind == Kind::Number && count->text == "0")) {
      add_construct("limit without order by", Determinism::OrderDependent, count->span);
    }
    if (!select.distinct_on.empty()) {
      add_construct("distinct on without order by", Determinism::OrderDependent,
                    select.distinct_on.front()->span);
    }
  }
  std::ranges::stable_sort(constructs, {},
                           [](const VolatileConstruct& construct) { return construct.span.begin; });
  return constructs;
}

}  // namespace drumlin
