#include "commands/plan/accepted_constructs.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include "sql/keywords.h"
#include "sql/syntax.h"

namespace drumlin {
namespace {

using Kind = ast::ExpressionKind;

/// An order-dependent hash of a construct's parts.
class Signature {
 public:
  Signature& add_number(std::uint64_t number) {
    hash_ = (hash_ ^ (hash_ >> 29) ^ number) * 0x9e3779b97f4a7c15 + 1;
    return *this;
  }
  Signature& add_text(std::string_view text) {
    return add_number(std::hash<std::string_view>{}(text));
  }
  /// Adds what the validity of an enclosing construct can depend on.
  Signature& add_operand(const BoundQuery& query, const ast::Expression* operand) {
    if (operand == nullptr) {
      return add_number(0);
    }
    const BoundExpression& bound = query.get_expression(*operand);
    const bool is_text = operand->kind == Kind::String || operand->kind == Kind::Keyword;
    return add_number(std::to_underlying(operand->kind))
        .add_text(bound.type->name)
        .add_text(is_text ? std::string_view(operand->text) : "")
        .add_number((bound.contains_aggregate ? 1U : 0U) + (bound.contains_window ? 2U : 0U));
  }
  Signature& add_columns(const BoundQuery& query, const ast::Query& select) {
    for (const OutputColumn& column : query.get_select(select).columns) {
      add_text(column.type->name);
    }
    return add_number(0);
  }
  std::uint64_t get_hash() const { return hash_; }

 private:
  std::uint64_t hash_ = 0;
};

/// Whether `expression` reads columns only inside aggregates. It is true if `expression` is null.
bool is_aggregate_value(const BoundQuery& query, const ast::Expression* expression) {
  if (expression == nullptr ||
      query.get_expression(*expression).function.kind == FunctionKind::Aggregate) {
    return true;
  }
  return expression->kind != Kind::Column && expression->kind != Kind::Star &&
         expression->query == nullptr && !query.get_expression(*expression).contains_window &&
         std::ranges::all_of(expression->operands, [&](const ast::Expression* operand) {
           return is_aggregate_value(query, operand);
         });
}

/// Whether each output of the aggregated `select` is a group key or an aggregate value.
bool has_plain_grouping(const BoundQuery& query, const ast::Query& select) {
  const BoundSelect& bound = query.get_select(select);
  for (std::uint32_t index = 0; index < bound.columns.size(); ++index) {
    const ast::Expression* expression = bound.columns[index].expression;
    if (expression == nullptr) {
      return false;
    }
    const bool is_key = std::ranges::any_of(bound.group_keys, [&](const GroupKey& key) {
      return key.output_index == index ||
             (key.input.table != nullptr && expression->kind == Kind::Column &&
              key.input == query.get_resolution(*expression).column);
    });
    const BoundExpression& value = query.get_expression(*expression);
    if (is_key ? value.contains_aggregate || value.contains_window
               : !is_aggregate_value(query, expression)) {
      return false;
    }
  }
  return !bound.is_correlated && select.order_by.empty() && select.qualify == nullptr &&
         select.distinct_on.empty() && is_aggregate_value(query, select.having);
}

bool has_known_types(const BoundQuery& query) {
  return std::ranges::all_of(query.tree->expressions, [&](const ast::Expression& expression) {
    return expression.kind == Kind::Star || expression.kind == Kind::Keyword ||
           !query.get_type(expression).name.empty();
  });
}

bool has_local_rules_only(const BoundQuery& query, const ast::Query& select) {
  const bool sorts_distinct_rows =
      (select.is_distinct || !select.distinct_on.empty()) && !select.order_by.empty();
  return !select.is_recursive && select.windows.empty() && select.rows.empty() &&
         !sorts_distinct_rows &&
         (!query.get_select(select).is_aggregated || has_plain_grouping(query, select));
}

std::uint64_t hash_expression(const BoundQuery& query, const ast::Expression& expression) {
  Signature signature;
  signature.add_operand(query, &expression).add_text(expression.text);
  for (const ast::Identifier& part : expression.name) {
    signature.add_text(part.name);
  }
  for (const ast::Expression* operand : expression.operands) {
    signature.add_operand(query, operand);
  }
  if (expression.query != nullptr) {
    signature.add_columns(query, *expression.query);
  }
  if (const ast::CallClauses* call = expression.call) {
    signature.add_number(call->is_distinct ? 1 : 0).add_number(call->order_by.size());
    signature.add_operand(query, call->filter);
    signature.add_text(call->window ? query.tree->get_text(call->window->span) : "");
  }
  return signature.get_hash();
}

std::uint64_t hash_clauses(const BoundQuery& query, const ast::Query& select) {
  Signature signature;
  for (const ast::Expression* clause :
       {select.where, select.having, select.qualify, select.limit, select.offset}) {
    signature.add_operand(query, clause);
  }
  for (const ast::Expression* key : select.group_by) {
    signature.add_operand(query, key);
  }
  for (const ast::SortKey& key : select.order_by) {
    signature.add_operand(query, key.expression);
  }
  for (const ast::Query* operand : select.operands) {
    signature.add_columns(query, *operand);
  }
  return (select.is_distinct ? signature.add_columns(query, select) : signature).get_hash();
}

std::uint64_t hash_join(const BoundQuery& query, const ast::TableReference& join) {
  Signature signature;
  signature.add_number(std::to_underlying(join.join_type)).add_operand(query, join.condition);
  for (const JoinKey& key : query.get_table(join).join_keys) {
    signature.add_text(query.get_column(key.left).type->name)
        .add_text(query.get_column(key.right).type->name);
  }
  return signature.get_hash();
}

/// Adds each run of three tokens, in which all names are alike, as are all literals. These cover
/// syntax that the parser accepts only because another warehouse has it.
void add_token_signatures(const BoundQuery& query, AcceptedConstructs::Signatures& signatures) {
  SqlLexer lexer(query.tree->sql, query.syntax->get_lexical_rules());
  std::array<std::uint64_t, 2> previous{};
  while (const std::optional<SqlToken> token = lexer.read_significant_token()) {
    const bool is_syntax = token->kind == TokenKind::Symbol ||
                           (token->kind == TokenKind::Word && is_reserved_word(token->text));
    const std::uint64_t current = Signature()
                                      .add_number(std::to_underlying(token->kind))
                                      .add_text(is_syntax ? token->text : "")
                                      .get_hash();
    signatures.push_back(
        Signature().add_number(previous[0]).add_number(previous[1]).add_number(current).get_hash());
    previous = {previous[1], current};
  }
}

}  // namespace

bool AcceptedConstructs::contains_all(const Signatures& signatures) const {
  const std::shared_lock lock(mutex_);
  return std::ranges::all_of(signatures,
                             [&](std::uint64_t hash) { return signatures_.contains(hash); });
}

void AcceptedConstructs::add_signatures(const Signatures& signatures) {
  const std::scoped_lock lock(mutex_);
  signatures_.insert(signatures.begin(), signatures.end());
}

std::optional<AcceptedConstructs::Signatures> compute_signatures(const BoundQuery& query) {
  const ast::SyntaxTree& tree = *query.tree;
  if (!query.is_fully_resolved() || !tree.pivots.empty() || !has_known_types(query)) {
    return std::nullopt;
  }
  AcceptedConstructs::Signatures signatures;
  for (const ast::Query& select : tree.queries) {
    if (!has_local_rules_only(query, select)) {
      return std::nullopt;
    }
    signatures.push_back(hash_clauses(query, select));
  }
  for (const ast::Expression& expression : tree.expressions) {
    if (expression.kind != Kind::Column && expression.kind != Kind::Number) {
      signatures.push_back(hash_expression(query, expression));
    }
  }
  for (const ast::TableReference& table : tree.tables) {
    if (table.kind == ast::TableKind::Join) {
      signatures.push_back(hash_join(query, table));
    }
  }
  add_token_signatures(query, signatures);
  return signatures;
}

}  // namespace drumlin
