// Implements `_native`, which gives the built-in macros access to the dialect, the planners and the
// catalog.
#include <fmt/format.h>

#include <array>

#include "adapter/translation.h"
#include "context/contract.h"
#include "context/name_resolution.h"
#include "context/values/relation_value.h"
#include "planner/strategies.h"
#include "sql/expression.h"
#include "sql/lexer.h"
#include "sql/time_window.h"
#include "value/operations.h"

namespace drumlin {
namespace {

using State = ContextState;

/// Converts `value` to a relation, querying the warehouse for its kind if the template did not
/// specify one.
Relation resolve_relation_kind(State& state, const Value& value) {
  Relation relation = to_relation(value);
  if (relation.kind == RelationKind::Unknown && state.is_executing()) {
    relation.kind = state.get_session()->find_relation(relation).value_or(relation).kind;
  }
  return relation;
}

std::string to_query_text(const State& state, const Value& sql) {
  return std::string(strip_terminator(sql.to_str(), state.get_dialect().get_lexical_rules()));
}

/// Throws if a cascading drop of `relation` would remove a protected object.
void check_dependents(State& state, const Relation& relation) {
  if (state.is_executing()) {
    state.get_session()->check_dependents({.relation = relation});
  }
}

Value render_create_schema(State& state, const Arguments& arguments) {
  const auto [schema] = arguments.bind_parameters("create_schema", {"relation"});
  return state.get_dialect().render_step(CreateSchema{to_relation(schema)});
}

Value render_drop_schema(State& state, const Arguments& arguments) {
  const auto [schema] = arguments.bind_parameters("drop_schema", {"relation"});
  return state.get_dialect().render_step(DropSchema{to_relation(schema)});
}

Value check_query_against_contract(State& state, const Arguments& arguments) {
  const std::string query =
      to_query_text(state, arguments.bind_parameters("check_contract", {"sql"})[0]);
  if (state.is_executing() && has_contract(state.node)) {
    const ScopedGraphUnlock graph_unlock(state);
    check_contract(state.node, *state.session, translate_query(*state.session, query));
  }
  return "";
}

Value render_create_table(State& state, const Arguments& arguments) {
  const auto [temporary, relation, sql, replace] =
      arguments.bind_parameters("create_table_as", {"temporary", "relation", "sql", "replace"}, 3);
  Relation table = to_relation(relation);
  if (replace.is_truthy() && !temporary.is_truthy()) {
    check_dependents(state, table);
  }
  TableDefinition definition;
  if (temporary.is_truthy()) {
    table = state.get_dialect().make_temporary_relation(table, "");
  } else if (has_contract(state.node)) {
    definition = build_contract_definition(state.node, state.get_dialect(), state.context);
  }
  return state.get_dialect().render_step(
      CreateTable{.table = std::move(table),
                  .query = to_query_text(state, sql),
                  .definition = std::move(definition),
                  .temporary = temporary.is_truthy(),
                  .replace = replace.is_truthy(),
                  .settings = state.node.config.merge_with_defaults()});
}

Value render_create_view(State& state, const Arguments& arguments) {
  const auto [relation, sql, replace] =
      arguments.bind_parameters("create_view_as", {"relation", "sql", "replace"}, 2);
  return state.get_dialect().render_step(
      CreateView{.view = to_relation(relation),
                 .query = to_query_text(state, sql),
                 .replace = replace.is_truthy(),
                 .settings = state.node.config.merge_with_defaults()});
}

Value render_drop_relation(State& state, const Arguments& arguments) {
  const auto [relation, keeps_dependents] =
      arguments.bind_parameters("drop_relation", {"relation", "keeps_dependents"}, 1);
  if (!keeps_dependents.is_truthy()) {
    check_dependents(state, to_relation(relation));
  }
  return state.get_dialect().render_step(DropRelation{resolve_relation_kind(state, relation)});
}

Value render_rename_relation(State& state, const Arguments& arguments) {
  const auto [from, to] =
      arguments.bind_parameters("rename_relation", {"from_relation", "to_relation"});
  // Dependents follow the rename, and a materialization drops its backup only after it commits.
  if (to_relation(to).identifier.ends_with("__dbt_backup")) {
    check_dependents(state, to_relation(from));
  }
  return state.get_dialect().render_step(
      RenameRelation{.from = resolve_relation_kind(state, from), .to = to_relation(to)});
}

template <class Change>
Value render_alter_column(State& state, const Arguments& arguments) {
  const auto [relation, column] = arguments.bind_parameters("alter_column", {"relation", "column"});
  return state.get_dialect().render_step(
      Change{.table = to_relation(relation), .column = to_column(state.get_dialect(), column)});
}

Value render_set_comment(State& state, const Arguments& arguments) {
  const auto [relation, text, column] =
      arguments.bind_parameters("comment", {"relation", "text", "column"}, 2);
  return state.get_dialect().render_step(
      SetComment{.relation = resolve_relation_kind(state, relation),
                 .column = to_text_or_empty(column),
                 .text = to_text_or_empty(text)});
}

/// Executes SQL that replaces a relation, preserving the views that depend on it.
Value execute_preserving_dependents(State& state, const Arguments& arguments) {
  const auto [relation, sql] =
      arguments.bind_parameters("run_keeping_dependents", {"relation", "sql"});
  const Relation replaced = to_relation(relation);
  const std::string text = sql.to_str();
  if (state.is_executing()) {
    const ScopedGraphUnlock graph_unlock(state);
    state.session->preserve_dependents(replaced,
                                       [&] { execute_source_sql(*state.session, text, 0); });
  }
  return "";
}

Value call_temporary_relation_method(State& state, const Arguments& arguments) {
  const auto [relation, suffix] =
      arguments.bind_parameters("make_temp_relation", {"relation", "suffix"});
  return make_relation_value(
      state.get_dialect().make_temporary_relation(to_relation(relation), suffix.to_str()));
}

Value call_columns_method(State& state, const Arguments& arguments) {
  const auto [relation] = arguments.bind_parameters("get_columns_in_relation", {"relation"});
  if (!state.is_executing()) {
    return List();
  }
  // Packages also pass a relation's name as text.
  const Reference reference = relation.is_string()
                                  ? Reference{.substitute_sql = relation.as_string()}
                                  : to_reference(relation);
  // A unit test's fixture has the columns of the relation that it replaces.
  if (reference.substitute_sql.empty() || reference.relation.kind == RelationKind::Cte) {
    return make_column_values(state.get_dialect(), state.get_columns(reference.relation));
  }
  return make_column_values(
      state.get_dialect(),
      describe_source_query(*state.get_session(), "select * from " + reference.substitute_sql));
}

Value call_literal_method(State& state, const Arguments& arguments) {
  return state.get_dialect().render_literal(
      arguments.bind_parameters("literal", {"text"})[0].to_str());
}

Value render_parenthesized_query(State& state, const Arguments& arguments) {
  return parenthesize_query(
      to_query_text(state, arguments.bind_parameters("bracketed", {"sql"})[0]));
}

Value call_table_method(State& /*state*/, const Arguments& arguments) {
  const auto [names, rows] = arguments.bind_parameters("table", {"names", "rows"});
  QueryResult result;
  for (std::string& name : names.as_strings()) {
    result.columns.push_back({.name = std::move(name)});
  }
  for (const Value& row : to_list(rows)) {
    result.rows.push_back(to_list(row));
  }
  return make_table_value(std::move(result));
}

/// Converts the arguments of a built-in strategy macro to the planner's input.
BatchWrite parse_batch_write_arguments(const State& state, const Arguments& arguments) {
  const auto [target, source, columns, key, predicates] = arguments.bind_parameters(
      "strategy", {"target", "source", "dest_columns", "unique_key", "incremental_predicates"}, 3);
  BatchWrite write{.table = to_relation(target),
                   .source = source.to_str(),
                   .key = parse_key_value(key),
                   .predicates = predicates.as_strings()};
  for (const Value& column : to_list(columns)) {
    write.columns.push_back(to_column(state.get_dialect(), column));
  }
  for (KeyPart& part : write.key) {
    part.nullable = write.key.size() > 1;
  }
  return write;
}

std::string render_step_script(const State& state, const std::vector<Step>& steps) {
  std::vector<std::string> statements;
  statements.reserve(steps.size());
  for (const Step& step : steps) {
    statements.push_back(state.get_dialect().render_step(step));
  }
  return join_strings(statements, "\n;\n");
}

Value call_default_strategy_method(State& state, const Arguments& arguments) {
  return state.get_dialect().get_default_strategy(
      arguments.bind_parameters("default_strategy", {"key"})[0].is_truthy());
}

Value render_append_strategy(State& state, const Arguments& arguments) {
  return render_step_script(state, plan_append(parse_batch_write_arguments(state, arguments)));
}

Value render_delete_insert_strategy(State& state, const Arguments& arguments) {
  return render_step_script(
      state,
      plan_delete_insert(state.get_dialect(), parse_batch_write_arguments(state, arguments)));
}

Value render_merge_strategy(State& state, const Arguments& arguments) {
  return render_step_script(
      state, plan_merge(state.get_dialect(), parse_batch_write_arguments(state, arguments),
                        state.node.config.get_parsed().incremental.merge));
}

Value render_overwrite_strategy(State& state, const Arguments& arguments) {
  const BatchWrite write = parse_batch_write_arguments(state, arguments);
  const Key partitions = resolve_partition_key(state.node.config.get_parsed(), write.columns);
  return render_step_script(state, plan_overwrite(state.get_dialect(), write, partitions));
}

Value render_microbatch_strategy(State& state, const Arguments& arguments) {
  const std::optional<std::string>& event_time = state.node.config.get_parsed().event_time;
  if (!state.filter.batch || !event_time) {
    throw Error("The microbatch strategy applies only to one batch of a model with an event_time");
  }
  BatchWrite write = parse_batch_write_arguments(state, arguments);
  const Column* column = find_column(write.columns, as_identifier(*event_time).value_or(""));
  write.window_condition =
      render_time_in_window(state.get_dialect(), *event_time,
                            column != nullptr ? column->type : DataType(), *state.filter.batch);
  return render_step_script(state, plan_window_replacement(state.get_dialect(), write));
}

constexpr auto members = std::to_array<Member>({
    {"is_incremental",
     [](State& state, const Arguments&) { return Value(state.context.is_incremental()); }},
    {"should_full_refresh",
     [](State& state, const Arguments&) { return Value(state.context.should_full_refresh()); }},
    {"columns", call_columns_method},
    {"literal", call_literal_method},
    {"bracketed", render_parenthesized_query},
    {"table", call_table_method},
    {"temporary_relation", call_temporary_relation_method},
    {"run_keeping_dependents", execute_preserving_dependents},
    {"create_schema_sql", render_create_schema},
    {"drop_schema_sql", render_drop_schema},
    {"check_contract", check_query_against_contract},
    {"create_table_sql", render_create_table},
    {"create_view_sql", render_create_view},
    {"drop_sql", render_drop_relation},
    {"rename_sql", render_rename_relation},
    {"add_column_sql", render_alter_column<AddColumn>},
    {"drop_column_sql", render_alter_column<DropColumn>},
    {"retype_column_sql", render_alter_column<RetypeColumn>},
    {"comment_sql", render_set_comment},
    {"default_strategy", call_default_strategy_method},
    {"append_sql", render_append_strategy},
    {"delete_insert_sql", render_delete_insert_strategy},
    {"merge_sql", render_merge_strategy},
    {"overwrite_sql", render_overwrite_strategy},
    {"window_sql", render_microbatch_strategy},
});

}  // namespace

Value make_native_object(ContextState& state) { return bind_members(state, "_native", members); }

}  // namespace drumlin
