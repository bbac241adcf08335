#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <unordered_set>

#include "adapters/duckdb/binding_rules.h"
#include "common/text.h"
#include "sql/identifier_quote.h"
#include "sql/parser/traversal.h"

namespace drumlin {
namespace {

using Kind = ast::ExpressionKind;

/// The words of `duckdb_keywords()`.
constexpr std::string_view keyword_list =
    "abort absolute access action add admin after aggregate all also alter always analyse analyze "
    "and anti any approx array as asc asof assertion assignment asymmetric at attach attribute "
    "authorization backward before begin between bigint binary bit boolean both by cache call "
    "called cascade cascaded case cast catalog centuries century chain char character "
    "characteristics check checkpoint class close cluster coalesce collate collation column "
    "columns comment comments commit committed compression concurrently configuration conflict "
    "connect connection constraint constraints content continue conversion copy cost create cross "
    "csv cube current cursor cycle data database day days deallocate dec decade decades decimal "
    "declare default defaults deferrable deferred definer delete delimiter delimiters depends "
    "desc describe destroy detach dictionary disable discard disconnect distance distinct do "
    "document domain double drop each else enable encoding encrypted end enum error escape event "
    "exact except exclude excluding exclusive execute exists explain export export_state "
    "extension extensions external extract false family fetch filter first float following for "
    "force foreign forward freeze from full function functions generated glob global grant "
    "granted group grouping grouping_id groups handler having header hold hour hours identity if "
    "ignore ilike immediate immutable implicit import in include including increment index "
    "indexes inherit inherits initially inline inner inout input insensitive insert install "
    "instead int integer intersect interval into invoker is isnull isolation join json key label "
    "lambda language large last lateral leading leakproof left level like limit listen load local "
    "location lock locked logged macro map mapping match matched materialized maxvalue merge "
    "method microsecond microseconds millennia millennium millisecond milliseconds minute minutes "
    "minvalue mode month months move name names national natural nchar nearest new next no none "
    "not nothing notify notnull nowait null nullif nulls numeric object of off offset oids old on "
    "only operator option options or order ordinality others out outer over overlaps overlay "
    "overriding owned owner parallel parser partial partition partitioned passing password "
    "percent persistent pivot pivot_longer pivot_wider placing plans policy position positional "
    "pragma preceding precision prepare prepared preserve primary prior privileges procedural "
    "procedure program publication qualify quarter quarters quote range read real reassign "
    "recheck recursive ref references referencing refresh register reindex relative release "
    "rename repeatable replace replica reset resource resources respect restart restrict "
    "returning returns revoke right role rollback rollup row rows rule sample savepoint schema "
    "schemas scope scroll search second seconds secret secure security select semi sequence "
    "sequences serializable server session set setof sets share show similar similarity simple "
    "skip smallint snapshot some sorted source sql stable standalone start statement statistics "
    "stdin stdout storage stored strict strip struct subscription substring summarize symmetric "
    "sysid system table tables tablesample tablespace target temp template temporary text then "
    "ties time timestamp to trailing transaction transform treat trigger trim true truncate "
    "trusted try_cast tuple type types unbounded uncommitted unencrypted union unique unknown "
    "unlisten unlogged unpack unpivot until update use user using vacuum valid validate validator "
    "value values varchar variable variadic varying verbose version view views virtual volatile "
    "week weeks when where whitespace window with within without work wrapper write xml "
    "xmlattributes xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot "
    "xmlserialize xmltable year years yes zone";

bool is_keyword(std::string_view word) {
  static const auto keywords =
      std::views::split(keyword_list, ' ') |
      std::views::transform([](auto name) { return std::string_view(name); }) |
      std::ranges::to<std::unordered_set>();
  return keywords.contains(to_lower(word));
}

/// Prints an expression. `is_exact` becomes false at a construct whose text is not reproduced.
struct ExpressionPrinter {
  bool is_exact = true;

  std::string reject_expression() {
    is_exact = false;
    return {};
  }

  std::string format_list(std::span<const ast::Expression* const> expressions,
                          std::string_view separator) {
    std::vector<std::string> texts;
    for (const ast::Expression* expression : expressions) {
      texts.push_back(format_expression(*expression));
    }
    return join_strings(texts, separator);
  }

  std::string format_expression(const ast::Expression& expression) {
    const ast::Expressions& operands = expression.operands;
    const auto format_operand = [&](std::size_t index) {
      return format_expression(*operands[index]);
    };
    switch (expression.kind) {
      case Kind::Null:
        return "NULL";
      case Kind::Boolean:
        return expression.text;
      case Kind::Number:
        return expression.text.contains('_') ? reject_expression() : expression.text;
      case Kind::String:
        return fmt::format("'{}'", replace_substrings(expression.text, "'", "''"));
      case Kind::Column:
        return format_name(expression.name);
      case Kind::Parenthesized:
        return format_operand(0);
      case Kind::Prefix:
        return format_prefix(expression);
      case Kind::Infix:
        return format_infix(expression);
      case Kind::And:
      case Kind::Or:
        return format_connective(expression);
      case Kind::Concatenation:
        return std::ranges::fold_left(operands | std::views::drop(1),
                                      std::string(operands.size() - 1, '(') + format_operand(0),
                                      [&](std::string text, const ast::Expression* operand) {
                                        return std::move(text) + " || " +
                                               format_expression(*operand) + ")";
                                      });
      case Kind::Is:
        return expression.text != "null" ? reject_expression()
                                         : fmt::format("({} IS {}NULL)", format_operand(0),
                                                       expression.is_negated ? "NOT " : "");
      case Kind::Case:
        return format_case(operands);
      case Kind::Call:
        return format_call(expression);
      default:
        return reject_expression();
    }
  }

  static std::string format_name(const ast::Identifiers& name) {
    std::vector<std::string> parts;
    for (const ast::Identifier& part : name) {
      parts.push_back(format_duckdb_identifier(part.name));
    }
    return join_strings(parts, ".");
  }

  std::string format_prefix(const ast::Expression& operation) {
    const ast::Expression& operand = *operation.operands.front();
    if (operation.text == "-" && operand.kind == Kind::Number) {
      return "-" + format_expression(operand);
    }
    if (operand.kind != Kind::Column || (operation.text != "-" && operation.text != "not")) {
      return reject_expression();
    }
    const std::string text = format_expression(operand);
    return operation.text == "-" ? fmt::format("(-({}))", text) : fmt::format("(NOT {})", text);
  }

  std::string format_infix(const ast::Expression& operation) {
    if (operation.text.find_first_not_of("+-*/%<=>") != std::string::npos ||
        operation.text.starts_with("->")) {
      return reject_expression();
    }
    const std::string symbol = operation.text == "<>" ? "!=" : operation.text;
    return fmt::format("({})", format_list(operation.operands, " " + symbol + " "));
  }

  std::string format_connective(const ast::Expression& operation) {
    // DuckDB merges an operand that has the same operator.
    const bool is_nested = std::ranges::any_of(operation.operands, [&](const auto* operand) {
      return ast::strip_parentheses(*operand).kind == operation.kind;
    });
    const std::string_view separator = operation.kind == Kind::And ? " AND " : " OR ";
    return is_nested ? reject_expression()
                     : fmt::format("({})", format_list(operation.operands, separator));
  }

  std::string format_case(const ast::Expressions& operands) {
    std::string text = "CASE ";
    for (std::size_t index = 0; index + 1 < operands.size(); index += 2) {
      text += " WHEN (" + format_expression(*operands[index]) + ")";
      text += " THEN (" + format_expression(*operands[index + 1]) + ")";
    }
    return fmt::format("{} ELSE {} END", text,
                       operands.size() % 2 == 1 ? format_expression(*operands.back()) : "NULL");
  }

  std::string format_call(const ast::Expression& call) {
    constexpr auto rewritten_names = std::to_array<std::string_view>(
        {"date", "extract", "grouping", "grouping_id", "if", "ltrim", "overlay", "position", "row",
         "rtrim", "trim", "try", "unnest"});
    const ast::CallClauses& clauses = *call.call;
    if (call.name.size() > 1 || clauses.is_method || clauses.window || clauses.filter != nullptr ||
        !clauses.order_by.empty() || clauses.null_treatment != ast::NullTreatment::Default ||
        std::ranges::contains(rewritten_names, call.text)) {
      return reject_expression();
    }
    if (!clauses.has_parentheses) {
      return call.name.front().name;
    }
    if (call.text == "count" && !clauses.is_distinct &&
        (call.operands.empty() ||
         (call.operands.front()->kind == Kind::Star && call.operands.front()->name.empty()))) {
      return "count_star()";
    }
    const bool is_coalesce = call.text == "coalesce" || call.text == "ifnull";
    return fmt::format("{}({}{})", is_coalesce ? "COALESCE" : format_duckdb_identifier(call.text),
                       clauses.is_distinct ? "DISTINCT " : "", format_list(call.operands, ", "));
  }
};

}  // namespace

std::optional<std::string> format_duckdb_expression(const ast::Expression& expression) {
  ExpressionPrinter printer;
  std::string text = printer.format_expression(expression);
  return printer.is_exact ? std::optional(std::move(text)) : std::nullopt;
}

std::string format_duckdb_identifier(std::string_view name) {
  const std::string lower_name = to_lower(name);
  const bool is_plain =
      !name.empty() && (name.front() < '0' || name.front() > '9') &&
      lower_name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
  return is_plain && !is_keyword(name) ? std::string(name)
                                       : IdentifierQuote().quote_identifier(name);
}

}  // namespace drumlin
