#include "adapters/snowflake/catalog.h"

#include <fmt/format.h>

#include <algorithm>

#include "adapter/column_listing.h"
#include "adapter/staging_name.h"
#include "adapters/snowflake/snowflake.h"
#include "adapters/snowflake/types.h"
#include "sql/data_type.h"

namespace drumlin {
namespace {

constexpr std::size_t rows_per_show = 10'000;
/// The information schema is slow, so it is read only after this many tables of a schema have been
/// described individually.
constexpr int max_individual_describes = 3;

std::string to_stored_identifier(const std::string& part, bool quoted) {
  if (quoted) {
    return part;
  }
  return part.starts_with('"') ? as_identifier(part).value_or(part) : to_upper(part);
}

std::string render_schema_name(const Relation& relation) {
  return relation.with_identifier("").render_name();
}

RelationKind get_listed_kind(const QueryResult& listing, const List& row) {
  if (get_result_cell(listing, row, "is_dynamic") == "Y") {
    return RelationKind::DynamicTable;
  }
  const std::string kind =
      to_lower(replace_substrings(get_result_cell(listing, row, "kind").to_str(), " ", "_"));
  return parse_relation_kind(kind).value_or(RelationKind::External);
}

/// Whether `statement` can create, drop or alter a relation, or remove rows from one.
bool may_invalidate_relations(const StatementSummary& statement) {
  using enum SqlCommand;
  constexpr std::array independent_commands{Query, Inspect, Use, Set, Annotate, Copy};
  constexpr auto independent_objects =
      std::to_array<std::string_view>({"session", "warehouse", "file", "stage", "function"});
  return !statement.controls_transaction() &&
         !std::ranges::contains(independent_commands, statement.command) &&
         !std::ranges::contains(independent_objects, statement.object_type);
}

}  // namespace

Relation to_stored_relation(const Relation& relation) {
  return {.database = to_stored_identifier(relation.database, relation.quoted.database),
          .schema = to_stored_identifier(relation.schema, relation.quoted.schema),
          .identifier = to_stored_identifier(relation.identifier, relation.quoted.identifier),
          .kind = relation.kind};
}

QueryResult query_if_exists(Login& login, const std::string& statement) {
  try {
    return login.execute_logged_statement(statement);
  } catch (const Error& error) {
    if (!is_not_found_error(error)) {
      throw;
    }
    return {};
  }
}

QueryResult fetch_show_rows(Login& login, const std::string& command) {
  QueryResult all;
  std::string from_clause;
  for (bool has_more = true; has_more;) {
    QueryResult page =
        query_if_exists(login, fmt::format("{} limit {}{}", command, rows_per_show, from_clause));
    has_more = page.rows.size() == rows_per_show;
    if (has_more) {
      from_clause = " from " + get_snowflake_dialect().render_literal(
                                   get_result_cell(page, page.rows.back(), "name").to_str());
    }
    all.columns = std::move(page.columns);
    all.rows.append_range(page.rows);
  }
  return all;
}

std::vector<Relation> CatalogCache::list_relations(Login& login, const Relation& schema) {
  const QueryResult listing =
      fetch_show_rows(login, "show objects in schema " + render_schema_name(schema));
  std::vector<Relation> relations;
  for (const List& row : listing.rows) {
    const std::string name = get_result_cell(listing, row, "name").to_str();
    if (!name.starts_with("_DRUMLIN__")) {
      relations.push_back(schema.with_identifier(name).with_kind(get_listed_kind(listing, row)));
    }
  }
  return relations;
}

CatalogCache::Entry* CatalogCache::find_valid_entry(const Relation& relation) {
  Schema& schema = schemas_[render_schema_name(relation)];
  if (!schema.entries || invalidated_names_.contains(relation.identifier)) {
    return nullptr;
  }
  const auto found = schema.entries->find(relation.identifier);
  return found != schema.entries->end() ? &found->second : nullptr;
}

std::optional<Relation> CatalogCache::find_relation(Login& login, const Relation& relation) {
  std::unique_lock lock(mutex_);
  Schema& schema = schemas_[render_schema_name(relation)];
  if (!schema.entries) {
    // The lock is held during the query, so that an older listing cannot overwrite another thread's
    // invalidation.
    const QueryResult listing =
        fetch_show_rows(login, "show objects in schema " + render_schema_name(relation));
    schema = {.entries = StringMap<Entry>()};
    for (const List& row : listing.rows) {
      const std::string name = get_result_cell(listing, row, "name").to_str();
      const RelationKind kind = get_listed_kind(listing, row);
      (*schema.entries)[name] = {.kind = kind,
                                 .has_rows = get_result_cell(listing, row, "rows").is_truthy()};
      if (kind == RelationKind::Table && is_abandoned_staging_table(name)) {
        const Relation table = relation.with_identifier(name).with_kind(kind);
        abandoned_tables_.emplace(table.render_name(), table);
      }
    }
  }
  if (!invalidated_names_.contains(relation.identifier)) {
    const Entry* entry = find_valid_entry(relation);
    return entry != nullptr ? std::optional(relation.with_kind(entry->kind)) : std::nullopt;
  }
  lock.unlock();
  const QueryResult listing =
      fetch_show_rows(login, fmt::format("show objects like {} in schema {}",
                                         get_snowflake_dialect().render_literal(
                                             replace_substrings(relation.identifier, "\\", "_")),
                                         render_schema_name(relation)));
  for (const List& row : listing.rows) {
    if (get_result_cell(listing, row, "name") == relation.identifier) {
      return relation.with_kind(get_listed_kind(listing, row));
    }
  }
  return std::nullopt;
}

std::vector<RelationColumns> CatalogCache::list_columns(Login& login, const Relation& schema) {
  const QueryResult listed = login.execute_logged_statement(fmt::format(
      "select table_name, column_name, data_type, coalesce(character_maximum_length, 0), "
      "coalesce(numeric_precision, 0), coalesce(numeric_scale, 0), coalesce(datetime_precision, "
      "0), "
      "collation_name from {}.information_schema.columns where table_schema = {} "
      "order by table_name, ordinal_position",
      get_snowflake_dialect().quote_identifier(schema.database),
      get_snowflake_dialect().render_literal(schema.schema)));
  std::set<std::string> incomplete_names;
  std::vector<RelationColumns> relations =
      group_listed_columns(schema, listed.rows, [&](const List& row) {
        const std::string type =
            format_snowflake_type(row[2].to_str(), {.length = row[3].as_int(),
                                                    .precision = row[4].as_int(),
                                                    .scale = row[5].as_int(),
                                                    .second_digits = row[6].as_int()});
        Column column = get_snowflake_dialect().make_column(row[1].to_str(), type);
        // Only DESCRIBE reports the full type name with a collation or the members of a structured
        // type.
        if (row[7].has_value() || (column.type.category == TypeCategory::Other &&
                                   type != "BOOLEAN" && type != "VARIANT")) {
          incomplete_names.insert(row[0].to_str());
        }
        return column;
      });
  for (auto& [relation, columns] : relations) {
    if (incomplete_names.contains(relation.identifier)) {
      columns.clear();
    }
  }
  return relations;
}

void CatalogCache::read_columns(Login& login, const Relation& schema) {
  try {
    for (auto& [relation, columns] : list_columns(login, schema)) {
      if (Entry* entry = find_valid_entry(relation)) {
        entry->columns = std::move(columns);
      }
    }
  } catch (const Error&) {
    return;  // Snowflake rejects the query for a very large schema. Its tables are described
             // individually.
  }
}

Columns CatalogCache::get_columns(Login& login, const Relation& relation) {
  {
    const std::scoped_lock lock(mutex_);
    // A view's columns depend on the tables that it reads, so they are never cached.
    if (const Entry* entry = find_valid_entry(relation);
        entry != nullptr && entry->kind == RelationKind::Table) {
      if (schemas_[render_schema_name(relation)].described_table_count++ ==
          max_individual_describes) {
        read_columns(login, relation);
      }
      if (!entry->columns.empty()) {
        return entry->columns;
      }
    }
  }
  Columns described;
  for (const List& row : query_if_exists(login, "describe table " + relation.render_name()).rows) {
    described.push_back(get_snowflake_dialect().make_column(row[0].to_str(), row[1].to_str()));
  }
  return described;
}

bool CatalogCache::is_known_nonempty(const Relation& table) {
  const std::scoped_lock lock(mutex_);
  const Entry* entry = find_valid_entry(table);
  return entry != nullptr && entry->has_rows;
}

void CatalogCache::invalidate_relation(const Relation& relation) {
  const std::scoped_lock lock(mutex_);
  invalidated_names_.insert(relation.identifier);
}

void CatalogCache::invalidate_schema(const Relation& schema) {
  const std::scoped_lock lock(mutex_);
  schemas_.erase(render_schema_name(schema));
}

std::vector<Relation> CatalogCache::take_abandoned_tables() {
  const std::scoped_lock lock(mutex_);
  std::vector<Relation> tables;
  for (auto& [name, table] : abandoned_tables_) {
    if (table) {
      tables.push_back(*table);
      table.reset();
    }
  }
  return tables;
}

void CatalogCache::track_statement(const StatementSummary& statement) {
  if (!may_invalidate_relations(statement)) {
    return;
  }
  const std::scoped_lock lock(mutex_);
  if (statement.targets.empty()) {
    schemas_.clear();
  }
  for (const SqlName& target : statement.targets) {
    const std::string name = to_stored_identifier(std::string(target.back()), false);
    if (statement.is_ddl()) {
      invalidated_names_.insert(name);
      continue;
    }
    for (auto& [schema_name, schema] : schemas_) {
      if (schema.entries && schema.entries->contains(name)) {
        schema.entries->at(name).has_rows = false;
      }
    }
  }
}

}  // namespace drumlin
