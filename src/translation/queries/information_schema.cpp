#include <fmt/format.h>

#include <array>

#include "common/text.h"
#include "translation/function_rule.h"
#include "translation/queries/queries.h"

namespace drumlin::translation {
namespace {

struct ViewColumn {
  std::string_view view;
  std::string_view name;
  std::string_view sql;  ///< Over the DuckDB view of the same name. Empty if it is `name`.
  TypeKind kind = TypeKind::Text;
};

constexpr std::string_view data_type_sql =
    "case when numeric_precision is not null and data_type not in ('FLOAT', 'DOUBLE') then "
    "'NUMBER' "
    "when data_type like '%]' then 'ARRAY' when data_type like 'STRUCT(instant %' then "
    "'TIMESTAMP_TZ' when data_type like 'STRUCT(%' then 'OBJECT' else case data_type "
    "when 'HUGEINT' then 'NUMBER' when 'DOUBLE' then 'FLOAT' when 'VARCHAR' then 'TEXT' "
    "when 'BLOB' then 'BINARY' when 'JSON' then 'VARIANT' when 'TIMESTAMP' then 'TIMESTAMP_NTZ' "
    "when 'TIMESTAMP WITH TIME ZONE' then 'TIMESTAMP_LTZ' else data_type end end";

/// The first column of each view is the database.
constexpr auto view_columns = std::to_array<ViewColumn>({
    {"SCHEMATA", "CATALOG_NAME"},
    {"SCHEMATA", "SCHEMA_NAME"},
    {"TABLES", "TABLE_CATALOG"},
    {"TABLES", "TABLE_SCHEMA"},
    {"TABLES", "TABLE_NAME"},
    {"TABLES", "TABLE_TYPE"},
    {"TABLES", "IS_DYNAMIC", "'NO'"},
    {"TABLES", "COMMENT", "table_comment"},
    {"VIEWS", "TABLE_CATALOG"},
    {"VIEWS", "TABLE_SCHEMA"},
    {"VIEWS", "TABLE_NAME"},
    {"COLUMNS", "TABLE_CATALOG"},
    {"COLUMNS", "TABLE_SCHEMA"},
    {"COLUMNS", "TABLE_NAME"},
    {"COLUMNS", "COLUMN_NAME"},
    {"COLUMNS", "ORDINAL_POSITION", "", TypeKind::Number},
    {"COLUMNS", "COLUMN_DEFAULT"},
    {"COLUMNS", "IS_NULLABLE"},
    {"COLUMNS", "DATA_TYPE", data_type_sql},
    {"COLUMNS", "CHARACTER_MAXIMUM_LENGTH", "case when data_type = 'VARCHAR' then 16777216 end",
     TypeKind::Number},
    {"COLUMNS", "NUMERIC_PRECISION",
     "case when data_type like 'DECIMAL(%)' then numeric_precision "
     "when data_type like '%INT' or data_type like '%INTEGER' then 38 end",
     TypeKind::Number},
    {"COLUMNS", "NUMERIC_SCALE",
     "case when data_type like 'DECIMAL(%)' then numeric_scale "
     "when data_type like '%INT' or data_type like '%INTEGER' then 0 end",
     TypeKind::Number},
    {"COLUMNS", "COMMENT", "column_comment"},
});

}  // namespace

std::optional<TranslatedQuery> find_information_schema_view(const ObjectName& view) {
  TranslatedQuery query;
  std::vector<std::string> items;
  for (const ViewColumn& column : view_columns) {
    if (column.view == view.name) {
      query.columns.push_back({.name = std::string(column.name),
                               .sql_name = quote_name(column.name),
                               .type = column.kind});
      items.push_back(fmt::format("{} as {}", column.sql.empty() ? column.name : column.sql,
                                  query.columns.back().sql_name));
    }
  }
  if (items.empty()) {
    return std::nullopt;
  }
  // DuckDB's catalog has the letter case of the file name.
  items.front() = fmt::format("{} as {}", quote_text(view.database), query.columns[0].sql_name);
  query.sql = fmt::format(
      "select {} from system.information_schema.{} as _view where upper(_view.{}) = upper({})",
      join_strings(items, ", "), to_lower(view.name), query.columns[0].sql_name,
      quote_text(view.database));
  return query;
}

}  // namespace drumlin::translation
