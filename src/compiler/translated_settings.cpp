#include "compiler/translated_settings.h"

#include <fmt/format.h>

#include <algorithm>

#include "planner/snapshot_config.h"
#include "sql/expression.h"
#include "sql/parser/parse.h"

namespace drumlin {
namespace {

/// Whether `expression` qualifies a name by `alias`.
bool has_qualifier(std::string_view expression, std::string_view alias, LexicalRules rules) {
  SqlLexer lexer(expression, rules);
  bool follows_alias = false;
  while (const std::optional<SqlToken> token = lexer.read_significant_token()) {
    if (follows_alias && token->matches_word(".")) {
      return true;
    }
    follows_alias = equals_ignoring_case(as_identifier(token->text).value_or(""), alias);
  }
  return false;
}

/// Translates the conditions that compare a batch with its stored table.
class MergeSettingTranslator {
 public:
  MergeSettingTranslator(NodeRun& run, const std::string& query)
      : session_(run.session), table_(run.node.relation), query_(query) {}

  const Columns& get_batch_columns() {
    if (!batch_columns_) {
      batch_columns_ = session_.describe_query(query_);
    }
    return *batch_columns_;
  }

  void translate_expression(std::string_view setting, std::string& expression) {
    Columns stored = session_.get_columns(table_);
    for (const Column& column : get_batch_columns()) {
      if (find_column(stored, column.name) == nullptr) {
        stored.push_back(column);  // The run may add it.
      }
    }
    std::vector<ExpressionInput> inputs = {
        {stored_alias, stored}, {table_.identifier, stored}, {batch_alias, get_batch_columns()}};
    std::erase_if(inputs, [&](const ExpressionInput& input) {
      return !has_qualifier(expression, input.alias, get_source_lexical_rules(session_));
    });
    if (inputs.empty()) {
      inputs.push_back({.columns = std::move(stored)});
    }
    expression = translate_setting(session_, setting, expression, inputs);
  }

  void translate_expressions(std::string_view setting, std::vector<std::string>& expressions) {
    for (std::string& expression : expressions) {
      translate_expression(setting, expression);
    }
  }

  void translate_update(MergeUpdate& update) {
    if (update.expressions.is_valid()) {
      StringPairs assignments = update.expressions.get_value();
      for (auto& [column, expression] : assignments) {
        translate_expression("the update expression of " + column, expression);
      }
      update.expressions = std::move(assignments);
    }
  }

  void translate_merge_config(MergeConfig& merge) {
    translate_update(merge.update);
    translate_expressions("merge_update_condition", merge.update_conditions);
    translate_expressions("merge_insert_condition", merge.insert_conditions);
    for (std::vector<CustomMergeClause>* clauses : {&merge.when_matched, &merge.when_not_matched}) {
      for (CustomMergeClause& clause : *clauses) {
        translate_update(clause.update);
        translate_expressions("merge_clauses", clause.conditions);
        translate_expressions("merge_clauses", clause.insert_values);
      }
    }
  }

 private:
  Session& session_;
  const Relation& table_;
  const std::string& query_;
  std::optional<Columns> batch_columns_;
};

bool has_expression(const Key& key) {
  return std::ranges::any_of(
      key, [](const KeyPart& part) { return !as_identifier(part.source_text).has_value(); });
}

}  // namespace

std::string translate_setting(Session& session, std::string_view setting,
                              const std::string& expression,
                              std::span<const ExpressionInput> inputs) {
  const auto has_named_column = [&](const ExpressionInput& input) {
    return find_column(input.columns, as_identifier(expression).value_or(expression)) != nullptr;
  };
  if (expression.empty() || std::ranges::any_of(inputs, has_named_column)) {
    return expression;
  }
  try {
    return translate_expression(session, expression, inputs);
  } catch (Error& error) {
    error.message = fmt::format("cannot translate {}: {}", setting, error.message);
    throw;
  }
}

std::string translate_time_setting(Session& session, std::string_view setting,
                                   const std::string& expression, const std::string& rows,
                                   const Columns& columns) {
  if (!is_translating(session)) {
    return expression;
  }
  const ExpressionInput input{.columns = columns};
  std::string translated = translate_setting(session, setting, expression, {&input, 1});
  const DataType type =
      session.describe_query(fmt::format("select {} from {} as batch", translated, rows))
          .at(0)
          .type;
  const SqlTranslator& translator = *session.get_dialect().get_translator();
  if (!translator.is_encoded_type(type) || !translator.get_source_type(type).has_time_zone) {
    return translated;
  }
  const std::string instant = fmt::format(
      "cast({} as {})", parenthesize_query(expression),
      translator.get_source_type(session.get_dialect().parse_type("TIMESTAMP WITH TIME ZONE")));
  return translate_setting(session, setting, instant, {&input, 1});
}

Key translate_select_list(Session& session, std::string_view setting, Key entries,
                          const Columns& columns) {
  for (KeyPart& entry : entries) {
    const auto parsed =
        parse_expressions(entry.source_text, get_source_dialect(session.get_dialect()));
    if (parsed && find_column(columns, entry.source_text) == nullptr) {
      const ast::Expression& expression = *parsed->items.at(0).expression;
      if (expression.kind == ast::ExpressionKind::Star) {
        continue;
      }
      entry.source_text = parsed->tree.get_text(expression.span);
    }
    entry = translate_key(session, setting, {entry}, columns).front();
  }
  return entries;
}

Key translate_key(Session& session, std::string_view setting, Key key, const Columns& columns) {
  const ExpressionInput input{.columns = columns};
  for (KeyPart& part : key) {
    if (!as_identifier(part.source_text)) {
      part.source_text = translate_setting(session, setting, part.source_text, {&input, 1});
    }
  }
  return key;
}

IncrementalSettings translate_incremental_settings(NodeRun& run, IncrementalSettings settings,
                                                   const std::string& query) {
  if (!is_translating(run.session)) {
    return settings;
  }
  MergeSettingTranslator translator(run, query);
  if (has_expression(settings.keys.key)) {
    settings.keys.key =
        translate_key(run.session, "unique_key", settings.keys.key, translator.get_batch_columns());
  }
  if (std::optional<std::string>& condition = settings.keys.delete_when) {
    const ExpressionInput input{.columns = translator.get_batch_columns()};
    condition = translate_setting(run.session, "meta.delete_when", *condition, {&input, 1});
  }
  if (settings.has_macro_override()) {
    return settings;
  }
  translator.translate_expressions("incremental_predicates", settings.predicates);
  // Assigned in place, because callers hold references into the config.
  MergeConfig merge = run.node.config.get_parsed().incremental.merge;
  translator.translate_merge_config(merge);
  if (!run.translated_config) {
    run.translated_config = run.node.config.get_parsed();
  }
  run.translated_config->incremental.merge = std::move(merge);
  return settings;
}

SnapshotHistory read_executable_history(Session& session, const Node& snapshot) {
  SnapshotHistory history = read_history_config(snapshot, session.get_dialect());
  history.valid_to_current =
      translate_setting(session, "dbt_valid_to_current", history.valid_to_current);
  if (is_translating(session) && has_expression(history.key)) {
    if (const Columns columns = session.get_columns(history.table); !columns.empty()) {
      history.key = translate_key(session, "unique_key", history.key, columns);
    }
  }
  return history;
}

}  // namespace drumlin
