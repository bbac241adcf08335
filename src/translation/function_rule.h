#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "translation/translate.h"

namespace drumlin::translation {

class Context;
struct FunctionRule;

enum class FunctionClass : std::uint8_t {
  Scalar,
  Volatile,   ///< A scalar function whose result differs between evaluations.
  Aggregate,  ///< May have `over`.
  Window,     ///< Requires `over`, and has DuckDB's default frame.
  /// Requires `over`. The default frame is the whole partition, as for `last_value`.
  WholePartitionWindow,
};

/// What a result depends on other than the argument values, for the binder's function catalog.
enum class Dependency : std::uint8_t {
  None,
  CurrentTime,
  Session,
  RowOrder,  ///< The physical order of rows, unless the call has `within group`.
  Ties,      ///< The order of rows with equal sort keys.
  Rounding,  ///< The order in which floating-point values are accumulated.
};

/// The translated clauses of an aggregate or window call.
struct TranslatedClauses {
  bool is_distinct = false;
  bool ignores_nulls = false;
  bool is_from_last = false;
  struct SortKey {
    TypedSql value;
    bool is_descending = false;
    bool has_nulls_first = false;
  };
  std::vector<SortKey> within_group;
  std::string over;          ///< ` over (...)`, or empty.
  std::string partition_by;  ///< The keys in `over`, without the keywords.
  std::string order_by;      ///< The sort keys in `over`, without the keywords.
};

/// A call whose arguments have been converted to the parameter types of its rule.
class FunctionCall {
 public:
  FunctionCall(Context& context, const FunctionRule& rule, ast::Span span)
      : context_(&context), rule_(&rule), span_(span) {}

  std::string name;  ///< As called, in lower case.
  std::vector<TypedSql> arguments;
  TranslatedClauses clauses;
  Type result_type;  ///< From the signature. Unknown if the signature has `?`.

  const TypedSql& operator[](std::size_t index) const { return arguments.at(index); }
  std::size_t size() const { return arguments.size(); }
  const FunctionRule& get_rule() const { return *rule_; }
  const Session& get_session() const;

  /// Expands a template over `arguments`.
  TypedSql expand(std::string_view duckdb_template, const Type& type) const;
  /// Expands a template in which `$1` is `values[0]`.
  TypedSql expand(std::string_view duckdb_template, const Type& type,
                  std::span<const TypedSql> values) const;
  TypedSql expand(std::string_view duckdb_template, const Type& type,
                  std::initializer_list<TypedSql> values) const;

  /// `value::type`
  TypedSql cast(const TypedSql& value, const Type& type) const;
  /// `try_cast(value as type)`
  TypedSql try_cast(const TypedSql& value, const Type& type) const;
  /// Converts `values` to their common type, and returns it.
  Type unify(std::span<TypedSql> values) const;
  /// Applies a Snowflake arithmetic or comparison operator, such as `/` or `is not distinct from`.
  TypedSql apply_operator(std::string_view symbol, const TypedSql& left,
                          const TypedSql& right) const;
  /// Returns a DuckDB expression that sorts and compares as `value` does in Snowflake.
  std::string make_sort_key(const TypedSql& value) const;
  /// Translates a call of another Snowflake scalar function.
  TypedSql call_function(std::string_view function, std::vector<TypedSql> values) const;

  /// Records that the call is unsupported, and returns a placeholder. `reason` completes
  /// "function NAME: ".
  TypedSql reject(std::string_view reason) const;

 private:
  Context* context_;
  const FunctionRule* rule_;
  ast::Span span_;
};

using FunctionHook = TypedSql (*)(FunctionCall&);

/// One overload of a Snowflake function. Of the overloads that accept the arguments, the one with
/// the fewest implicit casts is chosen, and then the first.
///
/// `signature` is `parameter, ... -> result`. An argument is implicitly cast to its parameter:
///   boolean float text binary date time ntz ltz tz variant array object   that type
///   integer     a BIGINT; a fraction is rounded
///   number      a Number of any scale
///   numeric     a Number or a Float; a Text or a Variant becomes a Float
///   timestamp   any of the three kinds; a Date, Text or Variant becomes a TimestampNtz
///   temporal    as `timestamp`, but a Date or a Time is unchanged
///   T           the common type of all `T` arguments
///   any         unchanged, so it may be of kind Null
///   part        a date part, bare or quoted. `constant` is its canonical name, such as `month`.
/// The prefix `const ` requires a literal, and `exact ` forbids implicit casts. The suffix `?`
/// makes a parameter optional, `=1` or `='x'` gives it a default, and `...` repeats it zero or more
/// times. The result is one of the types in the first line, `integer` (at most 18 digits),
/// `number(p,s)`, `T`, `$1` for the type of an argument, or `?` if the hook decides.
///
/// `duckdb` is a template of the DuckDB expression:
///   $1 ... $9   an argument. One that is repeated is evaluated once, except in an aggregate.
///   $*          all arguments, separated by commas. `$2*` starts at the second.
///   {distinct}  `distinct `            {order}  ` order by ...` from `within group`
///   {nulls}     ` ignore nulls`        {over}   ` over (...)`
/// Each clause is empty if the call lacks it. A call with a clause that its template lacks is
/// rejected; a hook must check `clauses` itself. Text in single quotes is not expanded.
struct FunctionRule {
  std::string_view names;  ///< In lower case, separated by spaces.
  std::string_view signature;
  std::string_view duckdb;
  FunctionClass function_class = FunctionClass::Scalar;
  /// Translates the call instead of `duckdb`. No argument has the kind Unknown.
  FunctionHook hook = nullptr;
  Dependency dependency = Dependency::None;
};

/// Returns every rule. The files in `functions/` define them.
std::span<const FunctionRule> get_function_rules();

/// Returns the overloads of the lower-case `name`.
std::span<const FunctionRule* const> find_function_rules(std::string_view name);

TypedSql make_text_literal(std::string_view text);
TypedSql make_integer_literal(std::int64_t value);
TypedSql make_null_literal();
/// Returns `text` as a DuckDB string literal.
std::string quote_text(std::string_view text);

/// Returns the canonical name of a date or time part or of one of its aliases, or nullopt.
std::optional<std::string_view> find_date_part(std::string_view name);

}  // namespace drumlin::translation
