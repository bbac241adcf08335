#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include "sql/grammar.h"
#include "sql/parser/ast.h"
#include "sql/parser/token_cursor.h"
#include "sql/syntax.h"

namespace drumlin {

/// Operator precedences, from the weakest to the strongest.
enum class Precedence : std::uint8_t {
  Or,
  And,
  Not,
  Is,
  Comparison,
  Predicate,  ///< `between`, `in` and `like`
  Other,
  Additive,
  Multiplicative,
  Power,
  TimeZone,
  Collate,
  Prefix,
};

/// A recursive descent parser that never backtracks. Use it directly to parse the queries and
/// expressions inside another statement, and otherwise use `parse_query`. Failures throw
/// `ParseException`.
class SqlParser : public TokenCursor {
 public:
  /// Parses `tree.sql`, and adds the nodes to `tree`, which must not move meanwhile.
  SqlParser(ast::SyntaxTree& tree, LexicalRules lexical_rules, Grammar grammar);
  SqlParser(ast::SyntaxTree& tree, const Syntax& syntax)
      : SqlParser(tree, syntax.get_lexical_rules(), syntax.get_grammar()) {}

  /// Whether a query starts at `offset`, inside any number of parentheses.
  bool is_query_start(std::size_t offset = 0) const;
  const ast::Query* parse_query();

  /// Parses operators of `min_precedence` or stronger.
  const ast::Expression* parse_expression(Precedence min_precedence = Precedence::Or);
  ast::Expressions parse_expression_list();
  ast::SelectItem parse_select_item();

  /// Parses the contents of a `from` clause.
  const ast::TableReference* parse_from_list();
  /// Parses one table, subquery or function with its alias.
  const ast::TableReference* parse_table();

  /// Consumes a type name with its parameters.
  ast::Span parse_type_name();
  /// Parses `(a, b)`, and skips any type after each name.
  ast::Identifiers parse_column_names();

  /// Parses items that commas separate. A comma may follow the last item.
  template <typename ParseItem>
  std::vector<std::invoke_result_t<ParseItem>> parse_list(ParseItem parse_item) {
    std::vector<std::invoke_result_t<ParseItem>> items;
    do {
      items.push_back(parse_item());
    } while (accept_key(",") && !is_list_end());
    return items;
  }

 private:
  /// Counts one level of recursion for its lifetime.
  class ScopedNesting {
   public:
    explicit ScopedNesting(SqlParser& parser);
    ScopedNesting(const ScopedNesting&) = delete;
    ScopedNesting& operator=(const ScopedNesting&) = delete;
    ~ScopedNesting() { --depth_; }

   private:
    std::size_t& depth_;
  };

  struct Subtree {
    std::uint32_t begin = 0;
    std::size_t height = 0;
  };

  // parser.cpp. An `add_` function stores a node that spans from `begin` to the last consumed
  // token.
  ast::Span complete_node(std::uint32_t begin);
  const ast::Expression* add_expression(std::uint32_t begin, ast::Expression expression);
  ast::TableReference* add_table(std::uint32_t begin, ast::TableReference table);
  ast::Query* add_query(std::uint32_t begin, ast::Query query);
  /// Adds a node with an empty span, for syntax that is omitted.
  const ast::Expression* add_implicit_expression(ast::ExpressionKind kind);
  bool is_list_end() const;
  bool is_reserved_word(std::size_t offset = 0) const;
  ast::Identifier read_alias();
  /// Reads the `'a.b'` of `identifier('a.b')`.
  ast::Identifiers read_name_in_string();

  // operators.cpp
  std::optional<Precedence> find_infix_precedence() const;
  const ast::Expression* parse_prefix_operation();
  const ast::Expression* parse_infix_operation(const ast::Expression* left, Precedence precedence);
  void parse_is_predicate(ast::Expression& predicate);
  void parse_keyword_predicate(ast::Expression& predicate);
  void parse_like_predicate(ast::Expression& predicate);
  void parse_right_operand(ast::Expression& operation, Precedence precedence);
  ast::Quantifier parse_quantifier();
  const ast::Expression* parse_postfix_operations(const ast::Expression* operand);
  void parse_subscript(ast::Expression& subscript);

  // primaries.cpp
  const ast::Expression* parse_primary();
  ast::Expression parse_symbol_primary();
  std::optional<ast::Expression> parse_keyword_primary();
  ast::Expression parse_parenthesized();
  ast::Expression parse_name_primary();
  ast::Expression parse_case();
  ast::Expression parse_cast();
  ast::Expression parse_typed_literal();
  ast::Expression parse_interval();
  ast::Expression parse_list_literal();
  ast::Expression parse_pairs(ast::ExpressionKind kind);
  ast::Expression parse_parameter(ast::Identifiers qualifier);
  ast::Expression parse_star(ast::Identifiers qualifier);

  // calls.cpp
  ast::Expression parse_call(ast::Identifiers name, const ast::Expression* receiver = nullptr);
  bool parse_keyword_arguments(ast::Expression& function);
  void parse_trim_arguments(ast::Expression& function);
  const ast::Expression* parse_argument(std::string_view function_name, std::size_t index);
  const ast::Expression* parse_lambda();
  const ast::Expression* parse_keyword();
  void parse_null_treatment(ast::CallClauses& clauses);
  void parse_call_suffixes(ast::CallClauses& clauses);
  ast::Window parse_window();
  ast::Frame parse_frame();
  ast::FrameBound parse_frame_bound();
  std::vector<ast::SortKey> parse_sort_keys();

  // queries.cpp
  const ast::Query* parse_parenthesized_query();
  ast::CommonTableExpression parse_cte(bool& is_recursive);
  std::optional<ast::SetOperator> find_set_operator() const;
  ast::Query* parse_set_operations(bool only_intersections);
  ast::Query* parse_query_operand();
  ast::Query* parse_values();
  ast::Query* parse_select();
  void parse_select_list(ast::Query& query);
  bool parse_select_clause(ast::Query& query);
  const ast::Expression* parse_grouping_element();
  bool parse_limit_clause(ast::Query& query);

  // tables.cpp
  const ast::TableReference* parse_joins();
  std::optional<ast::TableReference> parse_join_operator();
  ast::TableReference* parse_table_source();
  bool is_aliased_values(std::size_t offset) const;
  void parse_table_call(ast::TableReference& table);
  bool is_table_alias() const;
  void parse_table_suffixes(ast::TableReference& table);
  ast::Span parse_sample();
  ast::Span parse_time_travel();

  // pivots.cpp
  bool is_pivot_clause() const;
  ast::TableReference* parse_pivot_clause(const ast::TableReference* input);
  const ast::TableReference* parse_pivot_statement();
  ast::PivotColumn parse_pivot_column();
  std::vector<ast::SelectItem> parse_unpivot_names();

  ast::SyntaxTree& tree_;
  Grammar grammar_;
  LexicalRules lexical_rules_;
  std::size_t depth_ = 0;
  bool is_in_connect_by_ = false;
  std::vector<Subtree> subtrees_;  ///< The nodes that have no parent yet, in source order.
};

}  // namespace drumlin
