#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "jinja/engine/lexer.h"
#include "jinja/engine/syntax_tree.h"

namespace drumlin::engine {

/// Parses expressions from tokens and stores their nodes in a Program.
class ExpressionParser {
 public:
  explicit ExpressionParser(Program& program) : program_(program) {}

 protected:
  /// The grammar of a tuple's elements.
  enum class TupleItemKind : std::uint8_t { Expressions, WithoutConditionals, Primaries };

  /// Increments the nesting depth for its lifetime. Throws if the depth exceeds `max_nesting`.
  class NestingGuard {
   public:
    explicit NestingGuard(ExpressionParser& parser);
    NestingGuard(const NestingGuard&) = delete;
    NestingGuard& operator=(const NestingGuard&) = delete;
    ~NestingGuard() { --depth_; }

   private:
    int& depth_;
  };

  void set_tokens(std::vector<Token> tokens);
  const Token& peek_token() const { return *next_; }
  const char* get_position() const { return next_->text.begin(); }
  const Token& consume_token() { return next_->kind == TokenKind::End ? *next_ : *next_++; }
  bool is_at_token(TokenKind kind) const { return next_->kind == kind; }
  /// Whether the next token is the symbol or name `token_text`.
  bool is_at_token(std::string_view token_text) const;
  bool accept_token(std::string_view token_text);
  void expect_token(std::string_view token_text);
  const Token& expect_token(TokenKind kind, std::string_view description);
  [[noreturn]] void throw_syntax_error(const char* position, std::string message) const;
  [[noreturn]] void throw_unexpected_token(std::string_view description) const;

  Expression* make_expression(ExpressionKind kind, const char* position,
                              std::vector<Expression*> operands = {});
  Expression* make_name(std::string_view name, const char* position);

  Expression* parse_expression();
  /// Parses a single expression, or a tuple if there is a comma.
  Expression* parse_tuple(TupleItemKind item_kind = TupleItemKind::Expressions,
                          bool in_parentheses = false);
  /// Parses one filter. The `|` must already be consumed.
  Expression* parse_filter(Expression* input);

  Program& program_;

 private:
  Expression* make_constant(Value value, const char* position);
  Expression* parse_or_expression();
  Expression* parse_and_expression();
  Expression* parse_not_expression();
  Expression* parse_comparison();
  std::optional<Comparison> accept_comparison();
  Expression* parse_arithmetic_expression(int precedence);
  Expression* parse_concatenation();
  Expression* parse_filter_chain();
  Expression* parse_unary_expression();
  Expression* parse_primary_expression();
  Expression* parse_name_or_keyword();
  Expression* parse_strings();
  Expression* parse_collection(ExpressionKind kind, std::string_view closing_token);
  Expression* parse_postfix_expression(Expression* owner);
  Expression* parse_attribute(Expression* owner);
  Expression* parse_subscript(Expression* owner);
  Expression* parse_call(Expression* function);
  Expression* parse_test(Expression* input);
  std::string_view parse_dotted_name();
  void parse_arguments(std::vector<Expression*>& operands);
  Expression* parse_argument();

  std::vector<Token> tokens_;
  const Token* next_ = nullptr;
  int depth_ = 0;
};

}  // namespace drumlin::engine
