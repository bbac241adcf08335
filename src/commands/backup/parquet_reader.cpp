#include "commands/backup/parquet_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "adapter/translation.h"
#include "adapter/value_codec.h"
#include "commands/backup/portable.h"
#include "ingest/transfer.h"
#include "ingest/typed_query.h"

namespace drumlin {
namespace {

/// Maps one column of the backup file to a column in the target warehouse.
const Dialect& get_origin_dialect(const Project& project, const SavedTable& table) {
  return project.target.registry->require_adapter(table.origin.warehouse).dialect;
}

struct ColumnMapping {
  const SavedColumn& saved;
  std::string file_column;
  DataType file_type;
  Column target_column;
};

[[noreturn]] void reject_saved_column(const SavedColumn& column, std::string_view cause) {
  throw Error(fmt::format("column {} ({}) cannot be kept exactly in this warehouse: {}",
                          column.name, column.type, cause))
      .with_hint("restore the table into the type of warehouse from which it was saved");
}

class SavedRowStager {
 public:
  SavedRowStager(const Project& project, Session& session, const Relation& destination,
                 Notes& notes, const Backup& backup, const SavedTable& table)
      : project_(project),
        session_(session),
        destination_(destination),
        notes_(notes),
        table_(table),
        reader_(session.get_file_reader()),
        codec_(project.target.adapter->value_codec),
        is_same_warehouse_type_(table.origin.warehouse ==
                                project.target.adapter->get_engine_type()),
        rows_(render_backup_file_scan(reader_, backup.get_data_file(table), table.columns.size())) {
  }

  SavedRows stage_rows(const std::vector<std::string>& names) {
    const Columns file_columns = reader_.describe_query("select * from " + rows_);
    std::vector<ColumnMapping> mappings;
    for (const SavedColumn& saved : table_.columns) {
      const std::size_t i = mappings.size();
      ColumnMapping mapping{.saved = saved,
                            .file_column = get_positional_column_name(i),
                            .file_type = file_columns.at(i).type};
      mapping.target_column = session_.get_dialect().make_column(
          names[i], is_same_warehouse_type_ ? saved.type : choose_cross_warehouse_type(mapping));
      mappings.push_back(std::move(mapping));
    }
    const bool reads_file = session_.get_dialect().get_capabilities().accesses_local_files;
    const StagedTable staged =
        session_.stage_query(destination_, "__saved",
                             apply_collations(mappings, reads_file ? render_direct_query(mappings)
                                                                   : send_rows(mappings)));
    if (staged.row_count != table_.row_count) {
      throw Error(fmt::format("{} has {}, but the manifest lists {}", table_.file,
                              format_count(staged.row_count, "row"), table_.row_count));
    }
    return {.relation = staged.relation, .columns = session_.get_columns(staged.relation)};
  }

 private:
  /// Gives the columns of `query` their saved collations. A snapshot's saved rows are matched with
  /// those of its existing table, so they get the collations of that table instead.
  std::string apply_collations(const std::vector<ColumnMapping>& mappings,
                               const std::string& query) {
    const Columns stored = table_.history ? session_.get_columns(destination_) : Columns();
    StringMap<std::string> stored_collations;
    if (!stored.empty()) {
      stored_collations = codec_.read_collations(session_, destination_);
    }
    std::vector<std::string> values;
    for (const ColumnMapping& mapping : mappings) {
      const Column& column = mapping.target_column;
      std::string collation = is_same_warehouse_type_ ? mapping.saved.collation : "";
      if (const Column* existing = find_column(stored, column.name)) {
        const bool is_text = column.type.category == TypeCategory::Text;
        collation =
            is_text || column.type == existing->type ? stored_collations[existing->name] : "";
      }
      values.push_back(collation.empty() ? column.get_quoted_name()
                                         : fmt::format("{0} collate {1} as {0}",
                                                       column.get_quoted_name(), collation));
    }
    return fmt::format("select {} from ({}) as saved", join_strings(values, ", "), query);
  }

  void reject_matching_values(const ColumnMapping& mapping, const std::string& condition,
                              std::string_view type) {
    const QueryResult found =
        reader_.execute_sql(fmt::format("select cast({} as varchar) from {} where {} limit 1",
                                        mapping.file_column, rows_, condition));
    if (!found.rows.empty()) {
      reject_saved_column(mapping.saved,
                          fmt::format("{} does not hold '{}'", type, found.get_scalar().to_str()));
    }
  }

  /// Returns a decimal type whose scale fits all values of the column. Throws if none does.
  std::string infer_decimal_type(const ColumnMapping& mapping) {
    const Value max_scale =
        reader_
            .execute_sql(fmt::format("select max({}) from {}",
                                     render_decimal_places(mapping.file_column), rows_))
            .get_scalar();
    std::string type = fmt::format(
        "DECIMAL({},{})", max_decimal_digits,
        std::min<std::int64_t>(max_scale.has_value() ? max_scale.as_int() : 0, max_decimal_digits));
    reject_matching_values(mapping, render_lossy_parse_condition(mapping.file_column, type), type);
    return type;
  }

  /// Returns the type that encodes the saved one, if the target emulates the origin's warehouse.
  std::optional<DataType> find_encoded_type(const SavedColumn& saved) const {
    const Dialect& dialect = session_.get_dialect();
    const SqlTranslator* translator = dialect.get_translator();
    const bool has_encoding =
        saved.portable_type == "JSON" || saved.portable_type == "TIMESTAMP WITH TIME ZONE";
    if (translator == nullptr || table_.origin.warehouse != project_.target.type || !has_encoding ||
        saved.type.starts_with("VECTOR")) {
      return std::nullopt;
    }
    DataType type = dialect.parse_type(translator->translate_type_name(saved.type));
    return translator->is_encoded_type(type) ? std::optional(std::move(type)) : std::nullopt;
  }

  std::string choose_cross_warehouse_type(const ColumnMapping& mapping) {
    if (const std::optional<DataType> encoded = find_encoded_type(mapping.saved)) {
      return encoded->name;
    }
    const std::string& portable_type = mapping.saved.portable_type;
    const bool needs_size =
        (portable_type == unbounded_numeric_type || portable_type == "BIGNUM") &&
        !codec_.supports_unbounded_numeric();
    std::string type =
        codec_.get_native_type(needs_size ? infer_decimal_type(mapping) : portable_type);
    if (type == "jsonb" && portable_type == "JSON" &&
        has_duplicate_json_keys(reader_, rows_, mapping.file_column)) {
      type = "json";
      notes_.emplace_back(fmt::format("{} is json here, as jsonb would drop its duplicate keys",
                                      mapping.saved.name));
    }
    const DataType parsed = session_.get_dialect().parse_type(type);
    if (const std::string_view pattern = codec_.get_out_of_range_pattern(parsed);
        !pattern.empty()) {
      reject_matching_values(mapping,
                             reader_.get_dialect().render_regex_match(
                                 fmt::format("cast({} as varchar)", mapping.file_column), pattern),
                             type);
    }
    if (is_saved_as_text(mapping) && portable_type.ends_with("[]")) {
      reject_matching_values(
          mapping, render_lossy_parse_condition(mapping.file_column, portable_type), type);
    }
    if (parsed.category == TypeCategory::Text &&
        get_origin_dialect(project_, table_).parse_type(mapping.saved.type).category !=
            TypeCategory::Text) {
      notes_.push_back(fmt::format("{} is text here, as there is no {}", mapping.saved.name,
                                   mapping.saved.type));
    }
    return type;
  }

  /// Whether the file stores the column as text produced by a warehouse other than DuckDB.
  bool is_saved_as_text(const ColumnMapping& mapping) const {
    return mapping.file_type.name == "VARCHAR" &&
           !get_origin_dialect(project_, table_).get_capabilities().accesses_local_files;
  }

  std::string render_direct_query(const std::vector<ColumnMapping>& mappings) {
    std::vector<std::string> values;
    for (const ColumnMapping& mapping : mappings) {
      const std::string& type = mapping.target_column.type.name;
      std::string value = fmt::format("cast({} as {})", mapping.file_column, type);
      if (const std::optional<DataType> encoded = find_encoded_type(mapping.saved)) {
        const Dialect& dialect = session_.get_dialect();
        value = dialect.get_translator()->render_encoding(
            dialect.make_column(mapping.file_column, mapping.file_type), *encoded);
      } else if (is_saved_as_text(mapping) && type != "VARCHAR") {
        reject_matching_values(mapping, render_lossy_parse_condition(mapping.file_column, type),
                               type);
        value = render_value_from_text(mapping.file_column, type);
      }
      values.push_back(fmt::format("{} as {}", value, mapping.target_column.get_quoted_name()));
    }
    return fmt::format("select {} from {}", join_strings(values, ", "), rows_);
  }

  std::string transfer_columns(std::span<const ColumnMapping> mappings) {
    Transfer transfer;
    std::vector<std::string> texts;
    for (const ColumnMapping& mapping : mappings) {
      texts.push_back(render_insert_text(mapping.file_column, mapping.file_type.name,
                                         mapping.saved.portable_type,
                                         mapping.target_column.type.name));
      // Not VARCHAR, for which both the text `null` and empty text would be read as null.
      const bool is_dated = mapping.file_type.is_date_or_timestamp();
      transfer.read.push_back(reader_.get_dialect().make_column(
          mapping.saved.name, is_dated ? mapping.file_type.name : "TEXT"));
      transfer.target.push_back(mapping.target_column);
    }
    transfer.query = fmt::format("select {} from {}", join_strings(texts, ", "), rows_);
    return transfer_rows(session_, destination_, transfer);
  }

  std::string send_rows(const std::vector<ColumnMapping>& mappings) {
    try {
      return transfer_columns(mappings);
    } catch (const Error& error) {
      if (error.kind != ErrorKind::Database || session_.is_cancelled() ||
          session_.get_connection().is_disconnected()) {
        throw;
      }
      // The error may not name the column, so transfer each column separately to find it.
      for (const ColumnMapping& mapping : mappings) {
        try {
          transfer_columns({&mapping, 1});
        } catch (const Error& cause) {
          reject_saved_column(mapping.saved, cause.message);
        }
      }
      throw;
    }
  }

  const Project& project_;
  Session& session_;
  const Relation& destination_;
  Notes& notes_;
  const SavedTable& table_;
  Session& reader_;
  const ValueCodec& codec_;
  bool is_same_warehouse_type_;
  std::string rows_;
};

}  // namespace

std::vector<std::string> get_target_column_names(const Project& project, Session& session,
                                                 const SavedTable& table) {
  const Dialect& target_dialect = session.get_dialect();
  const Dialect& origin_dialect = get_origin_dialect(project, table);
  std::multiset<std::string> folded;
  for (const SavedColumn& column : table.columns) {
    folded.insert(to_lower(column.name));
  }
  std::vector<std::string> names;
  for (const SavedColumn& column : table.columns) {
    const std::string& name = column.name;
    const bool has_case_collision = folded.count(to_lower(name)) > 1;
    if (has_case_collision && !target_dialect.get_capabilities().case_sensitive_names) {
      reject_saved_column(column, "another column has the same name in another letter case");
    }
    if (name.size() > target_dialect.get_capabilities().max_relation_name_bytes) {
      reject_saved_column(column, "its name is too long");
    }
    const bool is_unquoted =
        as_identifier(name) == name && origin_dialect.fold_identifier(name) == name;
    names.push_back(&target_dialect != &origin_dialect && is_unquoted && !has_case_collision
                        ? target_dialect.fold_identifier(to_lower(name))
                        : name);
  }
  return names;
}

SavedRows stage_saved_rows(const Project& project, Session& session, const Relation& destination,
                           Notes& notes, const Backup& backup, const SavedTable& table,
                           const std::vector<std::string>& names) {
  return SavedRowStager(project, session, destination, notes, backup, table).stage_rows(names);
}

}  // namespace drumlin
