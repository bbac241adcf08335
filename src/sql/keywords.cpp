#include "sql/keywords.h"

#include <algorithm>
#include <array>

#include "common/text.h"

namespace drumlin {
namespace {

// clang-format off
constexpr auto reserved_words = std::to_array<std::string_view>({
    "account", "all", "alter", "analyse", "analyze", "and", "anti", "any", "array", "as", "asc",
    "asof", "asymmetric", "at", "authorization", "between", "binary", "both", "by", "case",
    "cast", "check", "collate", "collation", "column", "concurrently", "connect", "connection",
    "constraint", "create", "cross", "current", "current_date", "current_time",
    "current_timestamp", "current_user", "database", "default", "deferrable", "delete", "desc",
    "describe", "distinct", "do", "drop", "else", "end", "except", "exists", "false", "fetch",
    "following", "for", "foreign", "freeze", "from", "full", "glob", "grant", "group",
    "gscluster", "having", "ilike", "in", "increment", "initially", "inner", "insert",
    "intersect", "into", "is", "isnull", "issue", "join", "lambda", "lateral", "leading",
    "left", "like", "limit", "localtime", "localtimestamp", "match_condition", "minus",
    "natural", "not", "notnull", "null", "of", "offset", "on", "only", "or", "order",
    "organization", "outer", "overlaps", "pivot", "pivot_longer", "pivot_wider", "placing",
    "positional", "primary", "qualify", "references", "regexp", "returning", "revoke", "right",
    "rlike", "row", "rows", "sample", "schema", "select", "semi", "set", "show", "similar",
    "some", "start", "summarize", "symmetric", "table", "tablesample", "then", "to", "trailing",
    "trigger", "true", "try_cast", "union", "unique", "unpack", "unpivot", "update", "using",
    "values", "variadic", "verbose", "view", "when", "whenever", "where", "window", "with"});
// clang-format on
static_assert(std::ranges::is_sorted(reserved_words));

}  // namespace

bool is_reserved_word(std::string_view word) {
  return std::ranges::binary_search(reserved_words, std::string_view(to_lower(word)));
}

}  // namespace drumlin
