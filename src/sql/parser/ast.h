#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The syntax tree of a query, for all dialects. A `SyntaxTree` owns the nodes, which refer to each
// other by pointer. A pointer to an absent clause is null.
namespace drumlin::ast {

struct Expression;
struct Query;
struct TableReference;

/// A half-open range of byte offsets into `SyntaxTree::sql`.
struct Span {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  bool empty() const { return begin == end; }
  bool operator==(const Span&) const = default;
};

struct Identifier {
  std::string name;  ///< Without quotes, in the letter case of the source.
  bool is_quoted = false;
  Span span;
};

using Identifiers = std::vector<Identifier>;
using Expressions = std::vector<const Expression*>;

enum class NullOrder : std::uint8_t { Default, First, Last };

struct SortKey {
  const Expression* expression = nullptr;  ///< A Star for `order by all`.
  bool is_descending = false;
  NullOrder null_order = NullOrder::Default;
  Span span;
};

enum class FrameUnit : std::uint8_t { Rows, Range, Groups };
enum class BoundKind : std::uint8_t { Preceding, CurrentRow, Following };

struct FrameBound {
  BoundKind kind = BoundKind::CurrentRow;
  const Expression* offset = nullptr;  ///< Null for `unbounded` and `current row`.
};

struct Frame {
  FrameUnit unit = FrameUnit::Rows;
  FrameBound start;
  FrameBound end;
  Span exclusion;  ///< `exclude ties`
  Span span;
};

struct Window {
  std::optional<Identifier> base_name;  ///< `over w`, or `over (w order by ...)`.
  Expressions partition_by;
  std::vector<SortKey> order_by;
  std::optional<Frame> frame;
  Span span;  ///< Includes the parentheses.
};

enum class NullTreatment : std::uint8_t { Default, Ignore, Respect };

/// The optional parts of a function call.
struct CallClauses {
  bool is_distinct = false;
  bool has_parentheses = true;  ///< False for `current_date`.
  bool is_method = false;       ///< `(x).lower()`, whose first operand is `x`.
  bool is_within_group = false;
  bool is_from_last = false;  ///< `nth_value(x, 2) from last`
  NullTreatment null_treatment = NullTreatment::Default;
  std::vector<SortKey> order_by;  ///< Inside the parentheses, or after `within group`.
  const Expression* filter = nullptr;
  std::optional<Window> window;
};

struct SelectItem {
  const Expression* expression = nullptr;
  std::optional<Identifier> alias;
  Span span;
};

struct StarRename {
  Identifiers column;
  Identifier new_name;
};

struct StarClauses {
  std::vector<Identifiers> exclude;
  std::vector<SelectItem> replace;
  std::vector<StarRename> rename;
  /// `* ilike 'pattern'`, or the argument of `columns(...)`. The matching columns are selected.
  const Expression* pattern = nullptr;
  std::string pattern_operator;  ///< `ilike`, `not like`, ..., or `columns`.
};

/// Each comment gives the syntax, and the meaning of `text`, `name` and `operands` if they are set.
enum class ExpressionKind : std::uint8_t {
  Null,
  Boolean,    ///< text: `true` or `false`.
  Number,     ///< text: as written.
  String,     ///< text: the value, with escapes decoded.
  Binary,     ///< `x'ff'` or `b'01'`. text: as written.
  Keyword,    ///< A bare word that is no column: a date part, `both`, `default`. text: lower case.
  Parameter,  ///< `$1`, `$name`, `?` or `#1`. text: as written. name: the `t` of `t.$1`.
  Column,     ///< name: `a.b.c`. Trailing parts may be fields of a struct.
  Star,       ///< name: the qualifier of `t.*`. Also `columns(...)`. Has `star`.
  Parenthesized,  ///< operands: the one expression.
  Prefix,         ///< text: `not`, `-`, `+`, `~`, `@`, `prior`, `connect_by_root`, `variadic`.
  Infix,          ///< text: `+`, `=`, `<>` (also for `!=`), `->>`, `is distinct from`, `is not
                  ///< distinct from`, `at time zone`, `overlaps`, ... operands: left and right.
  And,            ///< operands: two or more.
  Or,             ///< operands: two or more.
  Concatenation,  ///< `a || b || c`. operands: two or more.
  Is,             ///< text: `null`, `true`, `false` or `unknown`. May be negated.
  Between,        ///< operands: value, low, high. May be negated. text: empty or `symmetric`.
  In,             ///< operands: the value, then the list unless it has a `query`. May be negated.
                  ///< text: `collection` for DuckDB's `x in y` without parentheses.
  Like,           ///< text: `like`, `ilike`, `rlike`, `regexp`, `glob` or `similar to`.
                  ///< operands: value, pattern, optional escape. May be negated. With a
                  ///< `quantifier`, the pattern is a Row of patterns, or one expression.
  Quantified,     ///< `x = any (...)`. text: the operator. Has a `quantifier`. operands: `x`, then
                  ///< an array unless it has a `query`.
  Exists,         ///< Has a `query`.
  Subquery,       ///< A scalar subquery. Has a `query`. text: `array` for `array(select ...)`.
  Case,           ///< operands: condition and result pairs, then the `else` result if odd.
  SimpleCase,     ///< operands: the subject, then as for Case.
  Cast,           ///< text: the type as written. Also `x::t` and `date '...'`. Has `type_span`.
  TryCast,        ///< As Cast.
  Interval,       ///< operands: the amount. text: the lower-case unit, or empty.
  Collate,        ///< operands: the value. text: the collation.
  Call,           ///< name: the function. text: its last part in lower case. operands: the
                  ///< arguments. Has `call`. Keyword syntax is normalized: `extract(p from x)` has
                  ///< (Keyword p, x); `position(a in b)` (a, b); `substring(x from a for b)`
                  ///< (x, a, b); `overlay` (x, y, from, for); `trim(leading c from x)` is `ltrim`
                  ///< with (x, c). `count(*)` has a Star operand. In `x.lower()`, `x` is in `name`.
  NamedArgument,  ///< `key => value` or `key := value`. name: the key. operands: the value.
  Lambda,         ///< name: the parameters. operands: the body. In DuckDB `x -> y` in an argument
                  ///< list is a Lambda only for the functions that take one.
  Row,            ///< `(a, b)`, or `()` in a grouping set.
  List,           ///< `[a, b]` or `array[a, b]`.
  Comprehension,  ///< `[f for x in list if c]`. name: the variables. operands: list, f, optional c.
  Struct,         ///< `{'k': v}`. operands: key and value pairs. A bare key is a String.
  Map,            ///< `map {k: v}`. operands: key and value pairs.
  Subscript,      ///< operands: the value and the index.
  Slice,          ///< operands: value, low, high, optional step. An omitted bound is an empty Null.
  Field,          ///< `(x).key` or `x[0].key`. operands: the value. name: the key.
  Path,           ///< `x:key`. operands: the value. name: the key. `x:a.b` is a Field of a Path.
  GroupingSets,   ///< text: `rollup`, `cube` or `grouping sets`. operands: the elements.
  OuterJoinMarker  ///< `column(+)`. operands: the column.
};

enum class Quantifier : std::uint8_t { None, Any, All };

struct Expression {
  ExpressionKind kind = ExpressionKind::Null;
  bool is_negated = false;
  Quantifier quantifier = Quantifier::None;
  std::uint32_t index = 0;  ///< In `SyntaxTree::expressions`. Analyses use it as a key.
  Span span;
  Span type_span;
  std::string text;
  Identifiers name;
  Expressions operands;
  const Query* query = nullptr;
  const CallClauses* call = nullptr;
  const StarClauses* star = nullptr;
};

enum class TableKind : std::uint8_t {
  Named,     ///< `name`. Also `identifier('a.b')` and `table('a.b')` with a constant argument.
  File,      ///< `'data.csv'` or `@stage/path`.
  Subquery,  ///< `query`, which may be a `values` list.
  Function,  ///< `function`, without any enclosing `table(...)`.
  Join,      ///< `left` and `right`. A comma is a Join of type Comma.
  Pivot,     ///< `left` and `pivot`.
  Unpivot,   ///< `left` and `pivot`.
};

enum class JoinType : std::uint8_t {
  Comma,
  Cross,
  Inner,
  Left,
  Right,
  Full,
  Semi,
  Anti,
  Positional
};

/// `column in (value [as alias], ...)`
struct PivotColumn {
  const Expression* column = nullptr;  ///< For an unpivot, a Column that names the label column.
  std::vector<SelectItem> values;      ///< Empty if the values depend on the data.
  const Query* value_query = nullptr;
};

struct Pivot {
  /// The aggregates of a pivot. For an unpivot, Columns that name the value columns.
  std::vector<SelectItem> values;
  std::vector<PivotColumn> columns;
  Expressions group_by;
  const Expression* default_value = nullptr;  ///< `default on null (...)`
  bool includes_nulls = false;
};

struct TableReference {
  TableKind kind = TableKind::Named;
  std::uint32_t index = 0;  ///< In `SyntaxTree::tables`.
  Span span;                ///< Includes `lateral`, the alias and the modifiers.
  Span source_span;         ///< Only the name, the parenthesized query or the call.
  Identifiers name;
  const Query* query = nullptr;
  const Expression* function = nullptr;
  bool is_lateral = false;
  bool has_ordinality = false;
  bool is_parenthesized = false;  ///< `(a join b on c)`
  std::optional<Identifier> alias;
  Identifiers column_aliases;
  Span sample;       ///< `tablesample ...` or `sample ...`
  Span time_travel;  ///< `at (...)`, `before (...)` or `changes (...) at (...)`

  JoinType join_type = JoinType::Inner;
  bool is_natural = false;
  bool is_asof = false;
  const TableReference* left = nullptr;
  const TableReference* right = nullptr;
  const Expression* condition = nullptr;
  const Expression* match_condition = nullptr;  ///< Of Snowflake's `asof join`.
  Identifiers using_columns;

  const Pivot* pivot = nullptr;
};

struct CommonTableExpression {
  Identifier name;
  Identifiers column_aliases;
  const Query* query = nullptr;
  Span span;
};

struct NamedWindow {
  Identifier name;
  Window window;
};

enum class QueryKind : std::uint8_t {
  Select,  ///< Also `from t`, `table t` and a `pivot` statement, with an empty-span Star item.
  Values,  ///< `rows`
  SetOperation,   ///< `operands`, two or more, combined from left to right by one operator.
  Parenthesized,  ///< `operands`, exactly one. The outer query may add `with`, `order by`, `limit`.
};

enum class SetOperator : std::uint8_t { Union, Intersect, Except };

struct Query {
  QueryKind kind = QueryKind::Select;
  std::uint32_t index = 0;  ///< In `SyntaxTree::queries`.
  Span span;                ///< From `with` to `limit`. It excludes a subquery's parentheses.
  Span body_span;           ///< Excludes `with`, `order by` and `limit`.

  bool is_recursive = false;
  std::vector<CommonTableExpression> ctes;

  bool is_distinct = false;
  Expressions distinct_on;
  std::vector<SelectItem> items;
  const TableReference* from = nullptr;
  const Expression* where = nullptr;
  const Expression* start_with = nullptr;
  const Expression* connect_by = nullptr;
  bool groups_by_all = false;
  Expressions group_by;
  const Expression* having = nullptr;
  std::vector<NamedWindow> windows;
  const Expression* qualify = nullptr;
  Span sample;  ///< `using sample ...`

  std::vector<Expressions> rows;

  SetOperator set_operator = SetOperator::Union;
  bool keeps_duplicates = false;  ///< `all`
  bool matches_by_name = false;
  std::vector<const Query*> operands;

  std::vector<SortKey> order_by;
  const Expression* limit = nullptr;  ///< Also of `top` and `fetch first`.
  const Expression* offset = nullptr;
  bool has_limit_modifier = false;  ///< `percent` or `with ties`
  Span locking;                     ///< `for update`
};

/// Owns a SQL text and its nodes. Moving it keeps every pointer to a node valid.
struct SyntaxTree {
  SyntaxTree() = default;
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): moving a deque allocates.
  SyntaxTree(SyntaxTree&&) = default;
  SyntaxTree& operator=(SyntaxTree&&) = default;
  SyntaxTree(const SyntaxTree&) = delete;
  SyntaxTree& operator=(const SyntaxTree&) = delete;
  ~SyntaxTree() = default;

  std::string_view get_text(Span span) const {
    return std::string_view(sql).substr(span.begin, span.end - span.begin);
  }

  std::string sql;
  /// Every node is reachable from the root, so a search for one kind of node can scan these.
  std::deque<Expression> expressions;
  std::deque<TableReference> tables;
  std::deque<Query> queries;
  std::deque<CallClauses> calls;
  std::deque<StarClauses> stars;
  std::deque<Pivot> pivots;
};

}  // namespace drumlin::ast
