#pragma once

#include "sql/grammar.h"
#include "sql/lexer.h"

namespace drumlin::translation {

inline constexpr LexicalRules snowflake_lexical_rules{
    .backslash_escapes = true, .nested_comments = false, .slash_comments = true};

inline constexpr Grammar snowflake_grammar{.has_colon_paths = true,
                                           .has_only_lambda_arrows = true,
                                           .has_bare_date_parts = true,
                                           .has_minus_operator = true,
                                           .has_additive_concatenation = true};

}  // namespace drumlin::translation
