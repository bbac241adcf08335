#include "ingest/transfer.h"

#include <fmt/format.h>

#include "adapter/translation.h"
#include "common/error.h"
#include "common/text.h"
#include "ingest/typed_query.h"
#include "sql/data_type.h"
#include "sql/expression.h"

namespace drumlin {
namespace {

constexpr std::int64_t rows_per_page = 10'000;

/// The reader's SQL for a value as `BulkLoader::insert_text_rows` takes it.
std::string render_as_text(const std::string& value, const Column& read, const Column& target) {
  if (read.type.name == "BLOB") {
    return fmt::format("hex({})", value);
  }
  if (read.type.name == "VARCHAR" && target.type.category != TypeCategory::Text) {
    return fmt::format("case when lower(trim({0})) not in ('', 'null') then {0} end", value);
  }
  return is_nested(read.type.name) ? fmt::format("cast(to_json({}) as varchar)", value)
                                   : fmt::format("cast({} as varchar)", value);
}

void reject_rounded_values(Session& reader, const Relation& texts, const std::string& cell,
                           const Column& read, const Column& target) {
  const DataType& from = read.type;
  const DataType& to = target.type;
  const bool has_scale = to.category == TypeCategory::Decimal ||
                         to.category == TypeCategory::Timestamp ||
                         to.category == TypeCategory::Time;
  if (!has_scale || (from.category != TypeCategory::Text && from.scale <= to.scale)) {
    return;
  }
  std::string is_rounded = fmt::format("{} > {}", render_decimal_places(cell), to.scale);
  if (to.scale < 0) {
    // Zeros before the decimal point count as negative decimal places, and zero always fits.
    is_rounded =
        fmt::format(R"(regexp_matches({0}, '^[^eE]*[1-9]') and {1} - length(regexp_extract({0}, )"
                    R"('^[^.eE]*[1-9](0*)(\.0*)?([eE].*)?$', 1)) > {2})",
                    fmt::format("trim({})", cell), render_decimal_places(cell), to.scale);
  }
  const QueryResult found = reader.execute_sql(
      fmt::format("select {} from {} where {} limit 1", cell, texts.render_name(), is_rounded));
  if (!found.rows.empty()) {
    throw Error(fmt::format("column {} holds '{}', which does not fit its type {}", read.name,
                            found.get_scalar().to_str(), target.type))
        .with_hint("correct the value, or give the column a type that holds it")
        .with_code(ErrorCode::LossyCast);
  }
}

StagedTable stage_as_text(Session& reader, const Relation& target, const Transfer& transfer) {
  std::vector<std::string> cells;
  std::vector<std::string> texts;
  for (std::size_t i = 0; i < transfer.read.size(); ++i) {
    cells.push_back(fmt::format("v{}", i));
    texts.push_back(fmt::format(
        "{} as {}", render_as_text("typed." + cells[i], transfer.read[i], transfer.target[i]),
        cells[i]));
  }
  StagedTable staged = reader.stage_query(
      target, "__outgoing",
      fmt::format("select {} from {} as typed({})", join_strings(texts, ", "),
                  parenthesize_query(transfer.query), join_strings(cells, ", ")));
  for (std::size_t i = 0; i < cells.size(); ++i) {
    reject_rounded_values(reader, staged.relation, cells[i], transfer.read[i], transfer.target[i]);
    if (transfer.target[i].type.name == "jsonb" &&
        has_duplicate_json_keys(reader, staged.relation.render_name(), cells[i])) {
      throw Error(fmt::format("column {} holds a JSON object with a duplicate key, and its type "
                              "jsonb would keep only the last value",
                              transfer.read[i].name))
          .with_hint("remove the duplicate key, or give the column the type json or text")
          .with_code(ErrorCode::LossyCast);
    }
  }
  return staged;
}

/// Gives the rows of `transfer` the names and types of its target, whose SQL is translated.
std::string render_converted_rows(const SqlTranslator& translator, const Transfer& transfer) {
  Columns cells = transfer.read;
  std::vector<std::string> values;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const Column& target = transfer.target[i];
    cells[i].name = fmt::format("V{}", i);
    values.push_back(fmt::format("{} as {}",
                                 translator.is_encoded_type(target.type)
                                     ? translator.render_encoding(cells[i], target.type)
                                     : fmt::format("cast({} as {})", cells[i].name, target.type),
                                 target.get_quoted_name()));
  }
  return fmt::format("select {} from {} as typed({})", join_strings(values, ", "),
                     parenthesize_query(transfer.query), render_column_list(cells));
}

}  // namespace

bool is_nested(const std::string& type) {
  return type.ends_with(']') || type.starts_with("STRUCT") || type.starts_with("MAP") ||
         type.starts_with("UNION") || type == "VARIANT";
}

bool has_duplicate_json_keys(Session& reader, const std::string& rows, const std::string& column) {
  // json_tree is slow, so it skips documents with no escape and no string that occurs twice.
  const std::string documents = fmt::format(
      R"(select {0} as document, row_number() over () as document_id from {1} where )"
      R"((contains({0}, '\') or list_unique({2}) < len({2})) and json_valid({0}))",
      column, rows, fmt::format(R"(list_slice(string_split({}, '"'), 2, -1, 2))", column));
  const QueryResult found = reader.execute_sql(fmt::format(
      "select 1 from ({}) as documents, json_tree(document) as node where node.key is not null "
      "group by document_id, node.parent, node.key having count(*) > 1 limit 1",
      documents));
  return !found.rows.empty();
}

std::string get_reader_type(const Dialect& warehouse, const DataType& type) {
  if (warehouse.get_capabilities().accesses_local_files) {
    const SqlTranslator* translator = warehouse.get_translator();
    return translator != nullptr && translator->is_encoded_type(type) && type.name != "JSON"
               ? "VARCHAR"
               : type.name;
  }
  if (type.category == TypeCategory::Decimal && type.scale >= 0 && type.integer_digits >= 0 &&
      type.integer_digits + type.scale <= max_decimal_digits) {
    return fmt::format("DECIMAL({},{})", type.integer_digits + type.scale, type.scale);
  }
  for (const char* known : {"INTEGER", "BIGINT", "SMALLINT", "DOUBLE", "FLOAT", "BOOLEAN", "DATE",
                            "TIMESTAMP", "TIMESTAMP WITH TIME ZONE", "TIME", "JSON"}) {
    if (warehouse.map_file_type(known) == type.name) {
      return known;
    }
  }
  if (type.category == TypeCategory::Timestamp) {
    return type.has_time_zone ? "TIMESTAMP WITH TIME ZONE" : "TIMESTAMP";
  }
  return type.name == "json" ? "JSON" : "VARCHAR";
}

std::string transfer_rows(Session& warehouse, const Relation& target, const Transfer& transfer) {
  if (warehouse.get_dialect().get_capabilities().accesses_local_files) {
    const SqlTranslator* translator = warehouse.get_dialect().get_translator();
    return translator != nullptr ? render_converted_rows(*translator, transfer) : transfer.query;
  }
  Session& reader = warehouse.get_file_reader();
  const StagedTable texts = stage_as_text(reader, target, transfer);
  const Relation table = warehouse.get_dialect().make_temporary_relation(target, "__dbt_file");
  warehouse.apply_step(CreateTable{.table = table,
                                   .definition = {.columns = transfer.target},
                                   .temporary = true,
                                   .replace = true});
  for (std::int64_t first = 0; first < texts.row_count; first += rows_per_page) {
    const QueryResult page =
        reader.execute_sql(fmt::format("select * from {} where rowid >= {} and rowid < {}",
                                       texts.relation.render_name(), first, first + rows_per_page));
    warehouse.insert_text_rows(table, transfer.target, page.rows);
  }
  return "select * from " + table.render_name();
}

}  // namespace drumlin
