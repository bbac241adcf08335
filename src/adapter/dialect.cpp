#include "adapter/dialect.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "adapter/transactional_protocol.h"
#include "common/hash.h"
#include "common/text.h"
#include "common/utf8.h"
#include "sql/expression.h"

namespace drumlin {
namespace {

std::string get_relation_keyword(const Relation& relation) {
  return relation.kind == RelationKind::Unknown
             ? "table"
             : replace_substrings(get_relation_kind_name(relation.kind), "_", " ");
}

std::string render_aliased_table(const Relation& table, const std::string& alias) {
  return alias.empty() ? table.render_name() : fmt::format("{} as {}", table.render_name(), alias);
}

std::vector<std::string> render_column_names(const TableDefinition& definition) {
  std::vector<std::string> names = definition.source_names;
  for (const Column& column : std::span(definition.columns).subspan(names.size())) {
    names.push_back(column.get_quoted_name());
  }
  return names;
}

/// Renders steps in the SQL that DuckDB, PostgreSQL and Snowflake have in common.
struct CommonStepRenderer {
  const Dialect& dialect;

  std::string operator()(const CreateSchema& step) const {
    return "create schema if not exists " + step.schema.with_identifier("").render_name();
  }

  std::string operator()(const DropSchema& step) const {
    return fmt::format("drop schema if exists {} cascade",
                       step.schema.with_identifier("").render_name());
  }

  std::string operator()(const CreateTable& step) const {
    const std::string head =
        fmt::format("create {}{}table {}{}", step.replace ? "or replace " : "",
                    step.temporary ? "temporary " : "", step.if_not_exists ? "if not exists " : "",
                    step.table.render_name());
    const Columns& columns = step.definition.columns;
    if (columns.empty()) {
      return fmt::format("{} as {}", head, parenthesize_query(step.query));
    }
    std::string sql = fmt::format("{} {}", head, render_table_definition(step.definition));
    if (!step.query.empty()) {
      sql += fmt::format(
          ";\ninsert into {0} ({1})\n(select {1} from {2} as model_subq)", step.table.render_name(),
          join_strings(render_column_names(step.definition), ", "), parenthesize_query(step.query));
    }
    return sql;
  }

  std::string operator()(const CloneTable& step) const {
    return fmt::format("create or replace table {} clone {}", step.table.render_name(),
                       step.source.render_name());
  }

  std::string operator()(const SwapTables& step) const {
    return fmt::format("alter table {} swap with {}", step.table.render_name(),
                       step.other.render_name());
  }

  std::string operator()(const CreateView& step) const {
    return fmt::format("create {}view {} as {}", step.replace ? "or replace " : "",
                       step.view.render_name(), parenthesize_query(step.query));
  }

  std::string operator()(const DropRelation& step) const {
    return fmt::format("drop {} if exists {} cascade", get_relation_keyword(step.relation),
                       step.relation.render_name());
  }

  std::string operator()(const RenameRelation& step) const {
    Relation new_name = step.to;
    new_name.included = {.database = false, .schema = false};
    const Relation& typed = step.from.kind == RelationKind::Unknown ? step.to : step.from;
    return fmt::format("alter {} {} rename to {}", get_relation_keyword(typed),
                       step.from.render_name(), new_name.render_name());
  }

  std::string operator()(const AddColumn& step) const {
    return fmt::format("alter table {} add column {} {}", step.table.render_name(),
                       step.column.get_quoted_name(), step.column.type);
  }

  std::string operator()(const DropColumn& step) const {
    return fmt::format("alter table {} drop column {}", step.table.render_name(),
                       step.column.get_quoted_name());
  }

  std::string operator()(const RenameColumn& step) const {
    return fmt::format("alter table {} rename column {} to {}", step.table.render_name(),
                       step.from.get_quoted_name(), step.to.get_quoted_name());
  }

  std::string operator()(const RetypeColumn& step) const {
    return fmt::format("alter table {} alter column {} set data type {}", step.table.render_name(),
                       step.column.get_quoted_name(), step.column.type);
  }

  std::string operator()(const InsertRows& step) const {
    return fmt::format("insert into {} ({})\n{}", step.table.render_name(),
                       render_column_list(step.columns), step.query);
  }

  std::string operator()(const DeleteRows& step) const {
    return fmt::format("delete from {}{}{}", render_aliased_table(step.table, step.alias),
                       step.condition.empty() ? "" : "\nwhere ", step.condition);
  }

  std::string operator()(const DeleteMatches& step) const {
    return fmt::format("delete from {}\nusing {} as {}\nwhere {}",
                       render_aliased_table(step.table, step.alias), step.source, batch_alias,
                       step.condition);
  }

  std::string operator()(const UpdateMatches& step) const {
    return fmt::format("update {} as {}\nset {}\nfrom {} as {}\nwhere {}", step.table.render_name(),
                       stored_alias, render_assignments(step.assignments), step.source, batch_alias,
                       step.condition);
  }

  std::string operator()(const MergeRows& step) const {
    std::string sql =
        fmt::format("merge into {} as {}\nusing {} as {}\non {}", step.table.render_name(),
                    stored_alias, step.source, batch_alias, step.condition);
    for (const MergeClause& clause : step.clauses) {
      sql += fmt::format("\nwhen {} then {}", clause.when, clause.action);
    }
    return sql;
  }

  std::string operator()(const SetComment& step) const {
    const std::string subject =
        step.column.empty()
            ? fmt::format("{} {}", get_relation_keyword(step.relation), step.relation.render_name())
            : fmt::format("column {}.{}", step.relation.render_name(),
                          dialect.quote_identifier(step.column));
    return fmt::format("comment on {} is {}", subject, dialect.render_literal(step.text));
  }
};

}  // namespace

std::string render_table_definition(const TableDefinition& definition) {
  const std::vector<std::string> names = render_column_names(definition);
  std::vector<std::string> entries;
  for (std::size_t i = 0; i < definition.columns.size(); ++i) {
    const Column& column = definition.columns[i];
    const bool has_constraint = i < definition.column_constraints.size();
    entries.emplace_back(
        trim_whitespace(fmt::format("{} {} {}", names[i], column.type,
                                    has_constraint ? definition.column_constraints[i] : "")));
  }
  entries.append_range(definition.table_constraints);
  return fmt::format("(\n  {}\n)", fmt::join(entries, ",\n  "));
}

bool is_internal_table(const Relation& table) {
  return to_lower(table.identifier).starts_with(internal_table_prefix);
}

std::unique_ptr<WriteProtocol> Dialect::make_write_protocol(Session& session) const {
  return make_transactional_protocol(session);
}

std::string Dialect::render_step(const Step& step) const {
  return std::visit(CommonStepRenderer{*this}, step);
}

Relation Dialect::make_temporary_relation(const Relation& target, std::string_view suffix) const {
  return {.identifier = make_suffixed_name(target, suffix),
          .kind = RelationKind::Table,
          .quoted = {{}, get_identifier_quote()}};
}

std::string Dialect::make_suffixed_name(const Relation& target, std::string_view suffix) const {
  std::string name = target.identifier + std::string(suffix);
  const std::size_t max_bytes = get_capabilities().max_relation_name_bytes;
  if (name.size() <= max_bytes) {
    return name;
  }
  // The hash distinguishes names that differ only in the truncated part.
  const std::string hash_suffix = "_" + compute_md5_hex(name).substr(0, 16);
  std::size_t prefix_length = max_bytes - hash_suffix.size();
  while (is_continuation_byte(name[prefix_length])) {
    --prefix_length;
  }
  return name.substr(0, prefix_length) + hash_suffix;
}

std::string Dialect::build_row_count_query(const Relation& table) const {
  return "select count(*) from " + table.render_name();
}

std::string Dialect::translate_type(std::string_view type) const {
  return equals_ignoring_case(type, "string") ? "TEXT" : std::string(type);
}

}  // namespace drumlin
