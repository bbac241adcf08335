#pragma once

namespace drumlin {

/// The constructs that have different meanings in different dialects. The parser accepts every
/// other construct in all dialects, and leaves its rejection to the warehouse.
struct Grammar {
  /// `column:key.field` is a path into a semi-structured value.
  bool has_colon_paths = false;
  /// `select alias: expression`, and `from alias: table`.
  bool has_prefix_aliases = false;
  /// `x -> x + 1` in an argument list is always a lambda, because `->` is no JSON operator.
  bool has_only_lambda_arrows = false;
  /// `dateadd(day, 1, x)`: a date function accepts a bare word as its date part.
  bool has_bare_date_parts = false;
  /// `minus` is a synonym of `except`.
  bool has_minus_operator = false;
  /// `||` has the precedence of `+`, and not the lower one of user-defined operators.
  bool has_additive_concatenation = false;
};

}  // namespace drumlin
