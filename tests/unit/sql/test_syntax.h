#pragma once

#include <span>
#include <string>
#include <string_view>

#include "sql/portable_type.h"
#include "sql/syntax.h"

namespace drumlin {

/// A dialect that has only a grammar and lexical rules.
class TestSyntax : public Syntax {
 public:
  explicit TestSyntax(Grammar grammar = {}, LexicalRules lexical_rules = {})
      : grammar_(grammar), lexical_rules_(lexical_rules) {}

  Grammar get_grammar() const override { return grammar_; }
  LexicalRules get_lexical_rules() const override { return lexical_rules_; }
  std::span<const NamedType> get_named_types() const override { return get_portable_named_types(); }
  std::string render_try_cast(std::string_view value, const DataType& /*from_type*/,
                              const DataType& to_type) const override {
    return "try_cast(" + std::string(value) + " as " + to_type.name + ")";
  }
  std::string render_regex_match(std::string_view text, std::string_view pattern) const override {
    return std::string(text) + " ~ " + render_literal(pattern);
  }

 private:
  Grammar grammar_;
  LexicalRules lexical_rules_;
};

inline const TestSyntax standard_test_syntax;
inline const TestSyntax duckdb_test_syntax({.has_prefix_aliases = true});
inline const TestSyntax snowflake_test_syntax({.has_colon_paths = true,
                                               .has_only_lambda_arrows = true,
                                               .has_bare_date_parts = true,
                                               .has_minus_operator = true,
                                               .has_additive_concatenation = true},
                                              {.backslash_escapes = true,
                                               .nested_comments = false,
                                               .slash_comments = true});

}  // namespace drumlin
