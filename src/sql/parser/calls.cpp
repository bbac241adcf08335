// Function calls, with their arguments, sort keys and windows.
#include <algorithm>
#include <array>
#include <utility>

#include "common/text.h"
#include "sql/parser/parser.h"

namespace drumlin {
namespace {

using ast::Expression;
using Kind = ast::ExpressionKind;

bool is_date_part_argument(std::string_view function_name, std::size_t index) {
  constexpr auto functions =
      std::to_array<std::string_view>({"dateadd", "datediff", "date_part", "date_trunc", "timeadd",
                                       "timediff", "timestampadd", "timestampdiff", "extract"});
  return index == 0 ? std::ranges::contains(functions, function_name)
                    : index == 1 && function_name == "last_day";
}

bool is_lambda_argument(std::string_view function_name, std::size_t index) {
  if (function_name.starts_with("list_") || function_name.starts_with("array_")) {
    function_name.remove_prefix(function_name.find('_') + 1);
  }
  constexpr auto functions =
      std::to_array<std::string_view>({"transform", "apply", "filter", "reduce", "columns"});
  return index == 1 && std::ranges::contains(functions, function_name);
}

}  // namespace

Expression SqlParser::parse_call(ast::Identifiers name, const Expression* receiver) {
  Expression function{.kind = Kind::Call, .text = to_lower(name.back().name)};
  function.name = std::move(name);
  ast::CallClauses clauses{.has_parentheses = accept_key("("), .is_method = receiver != nullptr};
  if (receiver != nullptr) {
    function.operands.push_back(receiver);
  }
  if (clauses.has_parentheses) {
    const bool is_plain_name = receiver == nullptr && function.name.size() == 1;
    if (!is_at_any({")", "order"}) && !(is_plain_name && parse_keyword_arguments(function))) {
      clauses.is_distinct = accept_key("distinct");
      accept_key("all");
      // In `x.list_transform(...)`, the qualifier is the first argument.
      std::size_t index = is_plain_name ? 0 : 1;
      function.operands.append_range(
          parse_list([&] { return parse_argument(function.text, index++); }));
    }
    parse_null_treatment(clauses);
    if (accept_keys({"order", "by"})) {
      clauses.order_by = parse_sort_keys();
    }
    parse_null_treatment(clauses);
    expect_key(")");
    parse_call_suffixes(clauses);
  }
  function.call = &tree_.calls.emplace_back(std::move(clauses));
  return function;
}

/// Parses the arguments of the standard functions that separate them by keywords, and returns
/// whether `function` is one.
bool SqlParser::parse_keyword_arguments(Expression& function) {
  ast::Expressions& operands = function.operands;
  const std::string& name = function.text;
  if ((name == "extract" || name == "date_part") && is_at("from", 1)) {
    operands.push_back(parse_keyword());
    expect_key("from");
    operands.push_back(parse_expression());
    return true;
  }
  if (name == "trim") {
    parse_trim_arguments(function);
    return true;
  }
  if (name != "position" && name != "substring" && name != "overlay") {
    return false;
  }
  operands.push_back(parse_expression(name == "position" ? Precedence::Other : Precedence::Or));
  if (name == "substring" && is_at("for")) {
    reject_token("`from`");
  }
  while (accept_any({",", "in", "placing", "from", "for"})) {
    operands.push_back(parse_expression());
  }
  return true;
}

void SqlParser::parse_trim_arguments(Expression& function) {
  if (is_at_any({"leading", "trailing", "both"}) && !is_at_any({",", ")"}, 1)) {
    if (!is_at("both")) {
      function.text = is_at("leading") ? "ltrim" : "rtrim";
      function.name.back().name = function.text;
    }
    read_token();
  }
  if (!is_at("from")) {
    function.operands.push_back(parse_expression());
  }
  if (accept_key("from")) {
    function.operands.insert(function.operands.begin(), parse_expression());
  } else if (accept_key(",")) {
    function.operands.push_back(parse_expression());
  }
}

const Expression* SqlParser::parse_argument(std::string_view function_name, std::size_t index) {
  const std::uint32_t begin = get_begin();
  if (grammar_.has_bare_date_parts && is_identifier() && is_at_any({",", ")"}, 1) &&
      is_date_part_argument(function_name, index)) {
    return parse_keyword();
  }
  if (is_identifier() && is_at_any({"=>", ":="}, 1)) {
    Expression argument{.kind = Kind::NamedArgument, .name = {read_identifier()}};
    read_token();
    const ScopedNesting nesting(*this);
    argument.operands = {parse_argument(function_name, index)};
    return add_expression(begin, std::move(argument));
  }
  const bool has_arrow = (is_identifier() || is_at("(")) && is_at("->", get_offset_after_group());
  if ((is_at("lambda") && is_identifier(1) && is_at_any({":", ","}, 2)) ||
      (has_arrow &&
       (grammar_.has_only_lambda_arrows || is_lambda_argument(function_name, index)))) {
    return parse_lambda();
  }
  if (is_at_any({"select", "with"})) {  // Snowflake accepts `f(select ...)`.
    return add_expression(begin, {.kind = Kind::Subquery, .query = parse_query()});
  }
  return parse_expression();
}

const Expression* SqlParser::parse_lambda() {
  const std::uint32_t begin = get_begin();
  const bool has_keyword = is_at("lambda") && !is_at("->", 1);
  if (has_keyword) {
    read_token();
  }
  const bool has_parentheses = accept_key("(");
  Expression lambda{.kind = Kind::Lambda, .name = parse_list([&] { return read_identifier(); })};
  if (has_parentheses) {
    expect_key(")");
  }
  expect_key(has_keyword ? ":" : "->");
  lambda.operands = {parse_expression()};
  return add_expression(begin, std::move(lambda));
}

const Expression* SqlParser::parse_keyword() {
  const std::uint32_t begin = get_begin();
  return add_expression(begin, {.kind = Kind::Keyword, .text = to_lower(read_alias().name)});
}

void SqlParser::parse_null_treatment(ast::CallClauses& clauses) {
  if (accept_keys({"ignore", "nulls"})) {
    clauses.null_treatment = ast::NullTreatment::Ignore;
  } else if (accept_keys({"respect", "nulls"})) {
    clauses.null_treatment = ast::NullTreatment::Respect;
  }
}

void SqlParser::parse_call_suffixes(ast::CallClauses& clauses) {
  if (clauses.order_by.empty() && accept_keys({"within", "group", "(", "order", "by"})) {
    clauses.is_within_group = true;
    clauses.order_by = parse_sort_keys();
    expect_key(")");
  }
  if (accept_keys({"filter", "("})) {
    accept_key("where");
    clauses.filter = parse_expression();
    expect_key(")");
  }
  if (is_at("from") && is_at_any({"first", "last"}, 1) &&
      is_at_any({"over", "ignore", "respect"}, 2)) {
    read_token();
    clauses.is_from_last = read_token().key == "last";
  }
  parse_null_treatment(clauses);
  if (is_at("over") && (is_at("(", 1) || (is_identifier(1) && !is_reserved_word(1)))) {
    read_token();
    clauses.window = parse_window();
  }
}

ast::Window SqlParser::parse_window() {
  const std::uint32_t begin = get_begin();
  ast::Window window;
  if (accept_key("(")) {
    if (is_identifier() && !is_at_any({"partition", "order", "rows", "range", "groups"})) {
      window.base_name = read_identifier();
    }
    if (accept_keys({"partition", "by"})) {
      window.partition_by = parse_expression_list();
    }
    if (accept_keys({"order", "by"})) {
      window.order_by = parse_sort_keys();
    }
    if (is_at_any({"rows", "range", "groups"})) {
      window.frame = parse_frame();
    }
    expect_key(")");
  } else {
    window.base_name = read_identifier();
  }
  window.span = get_span_from(begin);
  return window;
}

ast::Frame SqlParser::parse_frame() {
  const std::uint32_t begin = get_begin();
  ast::Frame frame;
  if (const std::string_view unit = read_token().key; unit != "rows") {
    frame.unit = unit == "range" ? ast::FrameUnit::Range : ast::FrameUnit::Groups;
  }
  const bool has_end = accept_key("between");
  frame.start = parse_frame_bound();
  if (has_end) {
    expect_key("and");
    frame.end = parse_frame_bound();
  }
  const std::uint32_t exclusion_begin = get_begin();
  if (accept_key("exclude")) {
    if (!accept_keys({"current", "row"}) && !accept_keys({"no", "others"}) &&
        !accept_any({"group", "ties"})) {
      reject_token("`current row`, `group`, `ties` or `no others`");
    }
    frame.exclusion = get_span_from(exclusion_begin);
  }
  frame.span = get_span_from(begin);
  return frame;
}

ast::FrameBound SqlParser::parse_frame_bound() {
  ast::FrameBound bound;
  if (accept_keys({"current", "row"})) {
    return bound;
  }
  if (!accept_key("unbounded")) {
    bound.offset = parse_expression(Precedence::Other);
  }
  bound.kind = accept_key("preceding") ? ast::BoundKind::Preceding : ast::BoundKind::Following;
  if (bound.kind == ast::BoundKind::Following) {
    expect_key("following");
  }
  return bound;
}

std::vector<ast::SortKey> SqlParser::parse_sort_keys() {
  return parse_list([&] {
    const std::uint32_t begin = get_begin();
    ast::SortKey key;
    key.expression =
        accept_key("all")
            ? add_expression(begin, {.kind = Kind::Star, .star = &tree_.stars.emplace_back()})
            : parse_expression();
    key.is_descending = !accept_key("asc") && accept_key("desc");
    if (accept_keys({"nulls", "first"})) {
      key.null_order = ast::NullOrder::First;
    } else if (accept_keys({"nulls", "last"})) {
      key.null_order = ast::NullOrder::Last;
    }
    key.span = get_span_from(begin);
    return key;
  });
}

}  // namespace drumlin
