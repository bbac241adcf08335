#include "analysis/stored_schemas.h"

#include <fmt/format.h>

#include "adapter/translation.h"
#include "analysis/relation_key.h"
#include "common/files.h"
#include "common/log.h"
#include "value/json.h"

namespace drumlin {
namespace {

constexpr int catalog_version = 1;
/// Stands for the schema of files, which belong to none.
constexpr const char* file_schema_key = "files";

SchemaPointer make_schema(Columns columns) {
  return columns.empty() ? nullptr : std::make_shared<const TableSchema>(std::move(columns));
}

List serialize_columns(const Columns& columns) {
  List entries;
  entries.reserve(columns.size());
  for (const Column& column : columns) {
    entries.emplace_back(List{column.name, column.type.name});
  }
  return entries;
}

}  // namespace

SchemaPointer to_source_schema(const Dialect& dialect, const SchemaPointer& schema) {
  return schema == nullptr || dialect.get_translator() == nullptr
             ? schema
             : std::make_shared<const TableSchema>(get_source_columns(dialect, schema->columns),
                                                   schema->is_open);
}

std::optional<SchemaPointer> StoredSchemas::find_entry(const std::string& schema_key,
                                                       const std::string& key) {
  const std::scoped_lock lock(mutex_);
  const Tables& tables = schemas_[schema_key];
  const auto found = tables.find(key);
  return found == tables.end() ? std::nullopt : std::optional(found->second);
}

void StoredSchemas::list_schema(Session& session, const Relation& schema,
                                const std::string& schema_key) {
  completed_requests_[schema_key].get_or_compute([&] {
    Catalog& catalog = session.get_catalog();
    Tables tables;
    try {
      emit_event(
          {.level = Level::Debug, .message = "Listing the columns of " + schema.render_name()});
      for (auto& [relation, columns] : catalog.list_columns(schema)) {
        relation.quoted.identifier = true;
        tables[get_relation_key(relation, project_.target, dialect_)] =
            make_schema(std::move(columns));
      }
    } catch (const Error& error) {
      session.check_cancellation();
      emit_event({.level = Level::Debug, .message = error.message});
      return false;
    }
    const std::scoped_lock lock(mutex_);
    schemas_[schema_key] = std::move(tables);
    listed_schemas_.insert(schema_key);
    return true;
  });
}

SchemaPointer StoredSchemas::describe_table(const std::string& schema_key, const std::string& key,
                                            const std::function<Columns()>& get_columns) {
  completed_requests_[key].get_or_compute([&] {
    SchemaPointer schema;
    try {
      schema = make_schema(get_columns());
    } catch (const Error& error) {
      emit_event({.level = Level::Debug, .message = error.message});
    }
    const std::scoped_lock lock(mutex_);
    schemas_[schema_key][key] = std::move(schema);
    return true;
  });
  return find_entry(schema_key, key).value_or(nullptr);
}

SchemaPointer StoredSchemas::find_schema(Session* session, const Relation& relation) {
  const Relation schema = relation.with_identifier("");
  const std::string schema_key = get_relation_key(schema, project_.target, dialect_);
  const std::string key = get_relation_key(relation, project_.target, dialect_);
  // Only the warehouse knows the search path by which a name without a schema is resolved.
  const bool is_listed = !relation.schema.empty();
  if (session != nullptr && is_listed) {
    list_schema(*session, schema, schema_key);
  }
  const std::optional<SchemaPointer> entry = find_entry(schema_key, key);
  if (session == nullptr || (entry ? *entry != nullptr : is_listed)) {
    return entry.value_or(nullptr);
  }
  return describe_table(schema_key, key, [&] { return session->get_columns(relation); });
}

SchemaPointer StoredSchemas::find_file_schema(Session* session, const std::string& location) {
  const std::string key = mask_secrets(location);
  return session == nullptr ? find_entry(file_schema_key, key).value_or(nullptr)
                            : describe_table(file_schema_key, key, [&] {
                                return session->describe_query("select * from " + location);
                              });
}

std::string StoredSchemas::get_target_label() const {
  const Target& target = project_.target;
  return fmt::format("{}.{} ({})", target.profile, target.name, target.type);
}

Dict StoredSchemas::read_saved_schemas() const {
  try {
    const Value document = parse_json(read_file(project_.target_dir / column_catalog_file_name));
    if (document["version"] == Value(catalog_version) && document["target"] == get_target_label()) {
      return document["schemas"].as_dict();
    }
  } catch (const Error& error) {
    emit_event({.level = Level::Debug, .message = error.message});
  }
  return {};
}

void StoredSchemas::load_catalog() {
  const std::scoped_lock lock(mutex_);
  try {
    for (const auto& [schema_key, tables] : read_saved_schemas()) {
      for (const auto& [key, entries] : tables.as_dict()) {
        Columns columns;
        for (const Value& entry : entries.as_list()) {
          const std::vector<std::string> fields = entry.as_strings();
          if (fields.size() != 2) {
            throw Error(fmt::format("{} has an invalid column", column_catalog_file_name));
          }
          columns.push_back(dialect_.make_column(fields[0], fields[1]));
        }
        schemas_[schema_key.to_str()][key.to_str()] = make_schema(std::move(columns));
      }
    }
  } catch (const Error& error) {
    emit_event({.level = Level::Debug, .message = error.message});
    schemas_.clear();
  }
}

void StoredSchemas::save_catalog() {
  const std::scoped_lock lock(mutex_);
  Dict saved = read_saved_schemas();
  for (const auto& [schema_key, tables] : schemas_) {
    const Value& previous = saved.get_value(schema_key);
    Dict entries =
        previous.is_dict() && !listed_schemas_.contains(schema_key) ? previous.as_dict() : Dict();
    for (const auto& [key, schema] : tables) {
      entries.set_value(key, schema != nullptr ? serialize_columns(schema->columns) : List());
    }
    saved.set_value(schema_key, std::move(entries));
  }
  std::string text;
  append_json(text, Dict{{"version", catalog_version},
                         {"target", get_target_label()},
                         {"schemas", std::move(saved)}});
  replace_file(project_.target_dir / column_catalog_file_name, mask_secrets(std::move(text)));
}

}  // namespace drumlin
