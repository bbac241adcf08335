#include "materialization/schema_evolution.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/error.h"
#include "common/text.h"
#include "planner/lossless_cast.h"

namespace drumlin {

std::optional<std::string> find_lossy_value(Session& session, const Relation& relation,
                                            const Column& column, const DataType& type) {
  const DataType& source_type = column.type;
  if (is_lossless_cast(source_type, type)) {
    return std::nullopt;
  }
  const Dialect& dialect = session.get_dialect();
  const QueryResult found = session.execute_sql(
      fmt::format("select cast({} as {}) from {} where {} limit 1", column.get_quoted_name(),
                  dialect.get_text_type(), relation.render_name(),
                  render_is_lossy_cast(dialect, column.get_quoted_name(), source_type, type)));
  return found.rows.empty() ? std::nullopt : std::optional(found.get_scalar().to_str());
}

namespace {

/// Returns a type that represents both the stored values and the batch's values, or throws.
DataType choose_column_type(Session& session, const Relation& table, const Relation& batch,
                            const ColumnPair& pair, OnSchemaChange policy) {
  const DataType& incoming = pair.batch.type;
  const DataType with_fields =
      add_new_struct_fields(session.get_dialect(), pair.stored.type, incoming);
  const bool lacks_fields = with_fields != pair.stored.type;
  const DataType& stored = policy == OnSchemaChange::Ignore ? pair.stored.type : with_fields;

  std::optional<std::string> value = find_lossy_value(session, batch, pair.batch, stored);
  if (!value) {
    return stored;
  }
  std::string cause =
      fmt::format("the batch has it as {}, with the value {}", pair.batch.type, *value);
  if (const std::optional<DataType> wider =
          find_wider_type(session.get_dialect(), stored, incoming)) {
    value = find_lossy_value(session, batch, pair.batch, *wider);
    if (!value) {
      value = find_lossy_value(session, table, pair.stored, *wider);
    }
    if (!value) {
      return *wider;
    }
    cause += fmt::format(", and {} would not hold {} exactly", wider->name, *value);
  }
  throw Error(fmt::format("column {} of {} is {} and cannot take the batch without loss: {}",
                          pair.stored.name, table.get_label(), pair.stored.type, cause))
      .with_hint(lacks_fields && policy == OnSchemaChange::Ignore
                     ? "set on_schema_change to append_new_columns to store the new fields"
                     : fmt::format("write cast({} as {}) in the query, or alter the table's column",
                                   pair.batch.name, pair.stored.type))
      .with_code(ErrorCode::LossyCast);
}

std::string join_names(const Columns& columns) {
  return join_strings(get_column_names(columns), ", ");
}

void add_ddl_note(EvolvedSchema& evolved, std::string text) {
  evolved.notes.emplace_back(std::move(text)).describes_ddl = true;
}

void change_indexed_columns(Session& session, const Relation& table, const std::vector<Step>& steps,
                            EvolvedSchema& evolved) {
  const auto change = [&] { session.get_protocol().change_columns(table, evolved.stored, steps); };
  if (std::ranges::all_of(
          steps, [](const Step& step) { return std::holds_alternative<AddColumn>(step); })) {
    change();
    return;
  }
  for (const std::string& columns :
       session.get_warehouse().run_without_indexes(session, table, change)) {
    evolved.notes.push_back("dropped the index on " + columns);
  }
}

/// Selects `batch` with the table's column names and types. Columns that the table ignores are
/// unchanged.
std::string render_converted_rows(const Syntax& syntax, const Relation& batch,
                                  const ColumnDiff& diff) {
  if (std::ranges::all_of(diff.shared,
                          [](const ColumnPair& pair) { return pair.stored == pair.batch; })) {
    return batch.render_name();
  }
  std::vector<std::string> values;
  values.reserve(diff.shared.size());
  for (const auto& [stored, incoming] : diff.shared) {
    values.push_back(
        stored.type == incoming.type
            ? fmt::format("{} as {}", incoming.get_quoted_name(), stored.get_quoted_name())
            : fmt::format(
                  "{} as {}",
                  syntax.render_exact_cast(incoming.get_quoted_name(), incoming.type, stored.type),
                  stored.get_quoted_name()));
  }
  for (const Column& column : diff.added) {
    values.push_back(column.get_quoted_name());
  }
  return fmt::format("(select {} from {})", join_strings(values, ", "), batch.render_name());
}

/// Returns the steps that adapt `table` to `batch`, and records the added columns and notes in
/// `evolved`.
std::vector<Step> plan_schema_evolution(Session& session, const Relation& table,
                                        const Relation& batch, ColumnDiff diff,
                                        OnSchemaChange policy, const Columns& optional_columns,
                                        EvolvedSchema& evolved) {
  diff.allow_missing_columns(optional_columns);
  std::vector<Step> steps = plan_column_changes(table, diff, policy);
  if (!diff.added.empty() && policy == OnSchemaChange::Ignore) {
    evolved.notes.push_back(make_warning(
        "NewColumnIgnored",
        "on_schema_change is 'ignore', so skipped new column " + join_names(diff.added)));
  } else if (!diff.added.empty()) {
    evolved.added = diff.added;
    add_ddl_note(evolved, "added column " + join_names(diff.added));
  }
  if (!diff.removed.empty() && policy == OnSchemaChange::SyncAllColumns) {
    evolved.notes.push_back(
        make_warning("ColumnDropped", "dropped column " + join_names(diff.removed)));
  }

  for (const ColumnPair& pair : diff.shared) {
    if (pair.stored.type == pair.batch.type) {
      continue;
    }
    const DataType type = choose_column_type(session, table, batch, pair, policy);
    if (type != pair.stored.type) {
      steps.emplace_back(RetypeColumn{
          .table = table, .column = session.get_dialect().make_column(pair.stored.name, type)});
      add_ddl_note(evolved, fmt::format("widened {} from {} to {}", pair.stored.name,
                                        pair.stored.type, type));
    }
  }
  return steps;
}

EvolvedSchema attach_batch_rows(const Syntax& syntax, EvolvedSchema evolved, const Relation& batch,
                                const Columns& batch_columns) {
  const ColumnDiff diff = diff_columns(evolved.stored, batch_columns);
  for (const ColumnPair& pair : diff.shared) {
    evolved.shared.push_back(pair.stored);
  }
  evolved.rows = render_converted_rows(syntax, batch, diff);
  return evolved;
}

}  // namespace

EvolvedSchema evolve_schema(Session& session, const Relation& table, const Relation& batch,
                            OnSchemaChange policy) {
  return evolve_schema(session, table, session.get_columns(table), batch,
                       session.get_columns(batch), policy);
}

EvolvedSchema evolve_schema(Session& session, const Relation& table, const Columns& stored,
                            const Relation& batch, const Columns& batch_columns,
                            OnSchemaChange policy, const Columns& optional_columns) {
  EvolvedSchema evolved{.stored = stored};
  // All steps are planned before the first is applied, because not every warehouse can roll back
  // DDL.
  const std::vector<Step> steps =
      plan_schema_evolution(session, table, batch, diff_columns(stored, batch_columns), policy,
                            optional_columns, evolved);
  change_indexed_columns(session, table, steps, evolved);
  if (!steps.empty()) {
    evolved.stored = session.get_columns(table);
  }
  return attach_batch_rows(session.get_dialect(), std::move(evolved), batch, batch_columns);
}

EvolvedSchema preview_schema_evolution(Session& session, const Relation& table,
                                       const Columns& stored, const Relation& batch,
                                       const Columns& batch_columns, OnSchemaChange policy,
                                       const Columns& optional_columns) {
  EvolvedSchema evolved{.stored = stored};
  for (const Step& step :
       plan_schema_evolution(session, table, batch, diff_columns(stored, batch_columns), policy,
                             optional_columns, evolved)) {
    if (const auto* add = std::get_if<AddColumn>(&step)) {
      evolved.stored.push_back(add->column);
    } else if (const auto* drop = std::get_if<DropColumn>(&step)) {
      std::erase(evolved.stored, drop->column);
    } else if (const auto* retype = std::get_if<RetypeColumn>(&step)) {
      *std::ranges::find(evolved.stored, retype->column.name, &Column::name) = retype->column;
    }
  }
  return attach_batch_rows(session.get_dialect(), std::move(evolved), batch, batch_columns);
}

}  // namespace drumlin
