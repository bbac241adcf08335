#include "sql/statement.h"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <optional>
#include <utility>

#include "common/text.h"

namespace drumlin {
namespace {

using enum SqlCommand;

constexpr auto command_keywords = std::to_array<std::pair<std::string_view, SqlCommand>>(
    {{"select", Query},        {"with", Query},        {"(", Query},
     {"from", Query},          {"values", Query},      {"table", Query},
     {"pivot", Query},         {"unpivot", Query},     {"show", Inspect},
     {"describe", Inspect},    {"desc", Inspect},      {"explain", Inspect},
     {"summarize", Inspect},   {"list", Inspect},      {"insert", Insert},
     {"update", Update},       {"delete", Delete},     {"merge", Merge},
     {"truncate", Truncate},   {"copy", Copy},         {"put", Copy},
     {"create", Create},       {"alter", Alter},       {"drop", Drop},
     {"grant", Annotate},      {"revoke", Annotate},   {"comment", Annotate},
     {"begin", Begin},         {"start", Begin},       {"commit", Commit},
     {"end", Commit},          {"rollback", Rollback}, {"abort", Rollback},
     {"savepoint", Savepoint}, {"release", Savepoint}, {"set", Set},
     {"reset", Set},           {"unset", Set},         {"use", Use},
     {"load", Load},           {"prepare", Prepare},   {"pragma", Prepare},
     {"execute", Execute}});

bool matches_any_word(const SqlToken& token, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words,
                             [&](std::string_view word) { return token.matches_word(word); });
}

/// Unlike `TokenCursor`, it reads tokens on demand, because a statement can have megabytes of rows.
class StatementClassifier {
 public:
  StatementClassifier(std::string_view statement, LexicalRules rules)
      : statement_(statement), lexer_(statement, rules) {
    advance_token();
  }

  StatementSummary classify_statement() && {
    const auto* entry = std::ranges::find_if(command_keywords, [&](const auto& candidate) {
      return token_.matches_word(candidate.first);
    });
    if (entry != command_keywords.end()) {
      summary_.command = entry->second;
      advance_token();
    }
    if (summary_.is_ddl() || summary_.command == Use) {
      read_object_type();
    }
    summary_.remainder = token_.text.empty()
                             ? std::string_view()
                             : std::string_view(token_.text.begin(), statement_.end());
    if (summary_.controls_transaction() || summary_.command == Prepare) {
      read_transaction_options();
    } else if (!read_targets()) {
      summary_.targets.clear();
    }
    return std::move(summary_);
  }

 private:
  void advance_token() { token_ = lexer_.read_significant_token().value_or(SqlToken{}); }

  bool accept_any(std::initializer_list<std::string_view> words) {
    const bool is_match = matches_any_word(token_, words);
    if (is_match) {
      advance_token();
    }
    return is_match;
  }

  void read_transaction_options() {
    if (summary_.command == Begin) {
      // Followed by anything else, `begin` opens a block of statements.
      if (!token_.text.empty() &&
          !accept_any({"transaction", "work", "isolation", "name", "read", "deferrable", "not"})) {
        summary_.command = Other;
      }
    } else if (summary_.command == Prepare) {
      // `prepare transaction as select 1` prepares a statement that is named `transaction`.
      if (accept_any({"transaction"}) && token_.kind == TokenKind::String) {
        summary_.command = Commit;
        summary_.is_two_phase = true;
      }
    } else {
      accept_any({"work", "transaction"});
      if (matches_any_word(token_, {"to", "prepared"})) {
        summary_.command = token_.matches_word("to") ? Savepoint : Other;
      }
      summary_.is_chained = accept_any({"and"}) && accept_any({"chain"});
    }
  }

  void read_object_type() {
    do {
      summary_.is_temporary |= accept_any({"temp", "temporary", "volatile"});
    } while (accept_any({"or", "replace", "alter", "local", "global", "transient", "unlogged",
                         "secure", "dynamic", "materialized", "recursive"}));
    summary_.object_type = to_lower(token_.text);
    advance_token();
  }

  /// Returns whether all targets were read.
  bool read_targets() {
    if (summary_.is_dml()) {
      accept_any({"overwrite"});
      accept_any({"into", "from"});
      return !matches_any_word(token_, {"all", "first", "or", "only"}) && read_target();
    }
    if (summary_.command == Truncate) {
      accept_any({"table"});
    } else if (!summary_.is_ddl() ||
               (summary_.object_type != "table" && summary_.object_type != "view")) {
      return false;
    }
    if (accept_any({"if"})) {
      accept_any({"not"});
      accept_any({"exists"});
    }
    do {
      if (!read_target()) {
        return false;
      }
    } while (accept_any({","}) || (accept_any({"rename", "swap"}) && accept_any({"to", "with"})));
    return true;
  }

  bool read_target() {
    SqlName& name = summary_.targets.emplace_back();
    do {
      if (!as_identifier(token_.text) || token_.matches_word("identifier")) {
        return false;
      }
      name.push_back(token_.text);
      advance_token();
    } while (accept_any({"."}));
    return true;
  }

  std::string_view statement_;
  SqlLexer lexer_;
  SqlToken token_{};
  StatementSummary summary_;
};

}  // namespace

bool StatementSummary::is_dml() const {
  return command == Insert || command == Update || command == Delete || command == Merge;
}

bool StatementSummary::is_ddl() const {
  return command == Create || command == Alter || command == Drop;
}

bool StatementSummary::controls_transaction() const {
  return command == Begin || ends_transaction();
}

bool StatementSummary::ends_transaction() const { return command == Commit || command == Rollback; }

bool StatementSummary::may_alter_connection() const {
  return is_temporary || command == Set || command == Use || command == Prepare;
}

bool StatementSummary::may_commit_implicitly() const {
  return !is_dml() && !controls_transaction() &&
         !std::ranges::contains(std::array{Query, Inspect, Truncate, Set, Use}, command);
}

StatementSummary classify_statement(std::string_view statement, LexicalRules rules) {
  return StatementClassifier(statement, rules).classify_statement();
}

bool contains_nested_write(std::string_view statement, LexicalRules rules) {
  SqlLexer lexer(statement, rules);
  const auto read_token = [&] { return lexer.read_significant_token().value_or(SqlToken{}); };
  SqlToken second_previous{};
  SqlToken previous = read_token();
  const bool is_explain = previous.matches_word("explain");
  SqlToken word = read_token();
  if (word.matches_word("into") && matches_any_word(previous, {"insert", "merge"})) {
    previous = std::exchange(word, read_token());
  }
  bool follows_update = false;
  for (SqlToken next = read_token(); !next.text.empty(); next = read_token()) {
    // Elsewhere the keywords of statements may be the names of columns.
    const bool opens_statement =
        (is_explain && matches_any_word(previous, {")", "analyze", "analyse", "verbose"})) ||
        (previous.matches_word("(") && matches_any_word(second_previous, {"as", "materialized"}));
    const bool may_follow_ctes = previous.matches_word(")");
    follows_update |= may_follow_ctes && word.matches_word("update");
    if ((opens_statement && matches_any_word(word, {"update", "create", "drop", "alter", "copy",
                                                    "truncate", "execute", "refresh", "call"})) ||
        ((opens_statement || may_follow_ctes) && word.matches_word("delete") &&
         next.matches_word("from")) ||
        (follows_update && word.matches_word("set")) ||
        (word.matches_word("into") && !previous.matches_word(".") && !next.matches_word("name")) ||
        (word.matches_word("procedure") && previous.matches_word("as") && next.matches_word("("))) {
      return true;
    }
    second_previous = std::exchange(previous, std::exchange(word, next));
  }
  return false;
}

bool may_write_rows(std::string_view statement, LexicalRules rules) {
  const StatementSummary summary = classify_statement(statement, rules);
  if (summary.command == Query || summary.command == Inspect) {
    return contains_nested_write(statement, rules);
  }
  return !summary.controls_transaction() && summary.command != Savepoint;
}

std::string_view strip_leading_comments(std::string_view statement, LexicalRules rules) {
  const std::optional<SqlToken> token = SqlLexer(statement, rules).read_significant_token();
  return {token ? token->text.begin() : statement.end(), statement.end()};
}

}  // namespace drumlin
