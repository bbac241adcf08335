#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/time.h"
#include "sql/column.h"
#include "sql/grammar.h"
#include "sql/lexer.h"

namespace drumlin {

struct BindingRules;

/// Renders the expressions that planners need in one warehouse's SQL. The defaults are standard
/// SQL.
class Syntax {
 public:
  virtual ~Syntax() = default;

  virtual LexicalRules get_lexical_rules() const = 0;
  virtual Grammar get_grammar() const { return {}; }
  /// Returns the rules by which the binder resolves names, functions and types.
  virtual const BindingRules& get_binding_rules() const;

  virtual IdentifierQuote get_identifier_quote() const { return {}; }
  std::string quote_identifier(std::string_view name) const;

  /// Returns the type names that this dialect adds to standard SQL's, or defines differently.
  virtual std::span<const NamedType> get_named_types() const = 0;
  DataType parse_type(std::string_view type_name) const;

  Column make_column(std::string name, DataType type) const;
  Column make_column(std::string name, std::string_view type_name) const;

  /// Returns a string literal whose value is exactly `text`.
  virtual std::string render_literal(std::string_view text) const;

  /// Returns the stored name for the unquoted identifier `name`.
  virtual std::string fold_identifier(std::string_view name) const { return std::string(name); }

  /// Equality under which null equals null, in a form that the warehouse can join on efficiently.
  virtual std::string render_null_safe_equality(std::string_view left,
                                                std::string_view right) const;

  /// Returns expressions that are equal under `render_null_safe_equality` if and only if all of
  /// `values` are. There may be fewer of them than `values`.
  virtual std::vector<std::string> pack_values(std::vector<std::string> values) const {
    return values;
  }

  /// The text expression `text` under a collation that compares bytes.
  virtual std::string render_binary_collation(std::string_view text) const;

  /// A cast that returns null if `value` cannot be converted to `to_type`.
  virtual std::string render_try_cast(std::string_view value, const DataType& from_type,
                                      const DataType& to_type) const = 0;

  /// A cast of a `value` that is known to be representable in `to_type`.
  virtual std::string render_exact_cast(std::string_view value, const DataType& from_type,
                                        const DataType& to_type) const;

  /// The condition that the regular expression `pattern` matches anywhere in `text`.
  virtual std::string render_regex_match(std::string_view text, std::string_view pattern) const = 0;

  /// A list of expressions for `partition by` that separates rows unless their values in `columns`
  /// are identical, whatever their collations, also for types that have no equality operator.
  virtual std::string render_row_identity(std::span<const Column> columns) const;

  /// The text of `value`, whose type is `type`. No session format parameter affects it.
  virtual std::string render_as_text(std::string_view value, const DataType& type) const;
  /// The inverse of `render_as_text`, for a date, time or timestamp `type`.
  virtual std::string render_from_text(std::string_view text, const DataType& type) const;
  /// A constant of `get_timestamp_type` that represents `instant` in UTC.
  std::string render_timestamp(Instant instant) const;
  /// Converts the expression `timestamp`, of `get_timestamp_type`, to `zoned_type`. It is
  /// interpreted as UTC regardless of the session's time zone.
  std::string render_utc_as_zoned(std::string_view timestamp, const DataType& zoned_type) const;

  /// Whether a zoned timestamp has its own offset, which a cast to a type without a zone discards.
  virtual bool supports_time_offsets() const { return false; }
  /// Whether a VALUES list accepts any expression, and not only scalar constants.
  virtual bool supports_expressions_in_values() const { return true; }
  /// Whether a correlated subquery may have any predicates on the outer row.
  virtual bool supports_any_correlation() const { return true; }

  virtual DataType get_text_type() const { return parse_type("varchar"); }
  virtual DataType get_timestamp_type() const { return parse_type("timestamp"); }
  virtual DataType get_zoned_timestamp_type() const { return parse_type("timestamptz"); }
  virtual DataType get_double_type() const { return parse_type("double precision"); }
};

}  // namespace drumlin
