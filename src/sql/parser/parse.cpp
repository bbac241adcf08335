#include "sql/parser/parse.h"

#include <utility>

#include "sql/parser/parser.h"

namespace drumlin {
namespace {

/// Calls `parse_contents(parser, result)`, which must consume all of `sql`.
template <typename Result>
std::expected<Result, ParseFailure> parse_text(std::string sql, const Syntax& syntax,
                                               void (*parse_contents)(SqlParser&, Result&)) {
  std::expected<Result, ParseFailure> result(std::in_place);
  result->tree.sql = std::move(sql);
  try {
    SqlParser parser(result->tree, syntax);
    parse_contents(parser, *result);
    parser.expect_end();
  } catch (const ParseException& exception) {
    result = std::unexpected(exception.failure);
  }
  return result;
}

}  // namespace

std::expected<ParsedQuery, ParseFailure> parse_query(std::string sql, const Syntax& syntax) {
  return parse_text<ParsedQuery>(
      std::move(sql), syntax,
      [](SqlParser& parser, ParsedQuery& result) { result.root = parser.parse_query(); });
}

std::expected<ParsedExpressions, ParseFailure> parse_expressions(std::string sql,
                                                                 const Syntax& syntax) {
  return parse_text<ParsedExpressions>(
      std::move(sql), syntax, [](SqlParser& parser, ParsedExpressions& result) {
        result.items = parser.parse_list([&] { return parser.parse_select_item(); });
      });
}

}  // namespace drumlin
