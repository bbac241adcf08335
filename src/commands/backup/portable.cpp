#include "commands/backup/portable.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "adapter/value_codec.h"
#include "ingest/transfer.h"
#include "ingest/typed_query.h"
#include "sql/expression.h"
#include "sql/portable_type.h"

namespace drumlin {
namespace {

std::string render_json_array_condition(const std::string& text) {
  return fmt::format(R"(regexp_matches({}, '^\[["n\]]'))", text);
}

std::string render_json_string_list(const std::string& text) {
  return fmt::format(R"(from_json(case when {} then {} end, '["VARCHAR"]'))",
                     render_json_array_condition(text), text);
}

/// Rewrites a date before year 1 to DuckDB's syntax. The regular expression is slow, so it is
/// applied only to values that end in ` BC`.
std::string render_bc_date(const std::string& text) {
  return fmt::format(
      R"(case when ends_with({0}, ' BC') then regexp_replace({0}, '^(\S+)(.*) BC$', '\1 (BC)\2') )"
      "else {0} end",
      text);
}

/// Renders `list` as array literal text, such as `{"a","b \" c",NULL}`.
std::string render_postgres_array_literal(const std::string& list) {
  return fmt::format(
      R"('{{' || coalesce(list_aggregate([coalesce('"' || replace(replace(cast(item as varchar), )"
      R"('\', '\\'), '"', '\"') || '"', 'NULL') for item in {0}], 'string_agg', ','), )"
      R"(case when {0} is not null then '' end) || '}}')",
      list);
}

}  // namespace

std::string get_positional_column_name(std::size_t index) { return fmt::format("c{}", index); }

std::string render_backup_file_scan(const Session& reader, const DataFile& file,
                                    std::size_t column_count) {
  std::vector<std::string> cells(column_count);
  for (std::size_t i = 0; i < column_count; ++i) {
    cells[i] = get_positional_column_name(i);
  }
  return fmt::format("read_parquet({}) as saved({})",
                     render_file_arguments(reader.get_dialect(), file.path),
                     join_strings(cells, ", "));
}

bool can_store_in_parquet(const std::string& portable_type) {
  // Parquet would round the first two, truncate an interval to milliseconds, and drop a time's
  // offset.
  constexpr std::array lossy = {"hugeint", "uhugeint", "interval", "bignum", "bit"};
  return portable_type != unbounded_numeric_type &&
         !portable_type.contains("TIME WITH TIME ZONE") &&
         std::ranges::none_of(
             lossy, [&](const char* name) { return contains_identifier(portable_type, name); });
}

std::string render_value_from_text(const std::string& text, const std::string& portable_type) {
  const DataType type = parse_portable_type(portable_type);
  if (type.category == TypeCategory::Text) {
    return text;
  }
  if (type.category == TypeCategory::List) {
    return fmt::format("[{} for item in {}]", render_value_from_text("item", type.members[0].name),
                       render_json_string_list(text));
  }
  if (portable_type == "BLOB") {
    return fmt::format("unhex({})", text);
  }
  const std::string normalized_text = portable_type == "INTERVAL"
                                          ? fmt::format("replace({}, '+', '')", text)
                                      : type.is_date_or_timestamp() ? render_bc_date(text)
                                                                    : text;
  return fmt::format("try_cast({} as {})", normalized_text, portable_type);
}

std::string render_lossy_parse_condition(const std::string& text, const std::string& portable_type,
                                         int source_scale) {
  const DataType type = parse_portable_type(portable_type);
  if (type.category == TypeCategory::List) {
    return fmt::format(
        "(not {} or list_contains([{} for item in {}], true))", render_json_array_condition(text),
        render_lossy_parse_condition("item", type.members[0].name), render_json_string_list(text));
  }
  const bool has_scale = type.is_exact_number() || type.category == TypeCategory::Timestamp ||
                         type.category == TypeCategory::Time;
  return fmt::format("({} is not null and ({} is null{}))", text,
                     render_value_from_text(text, portable_type),
                     has_scale && source_scale > type.scale
                         ? fmt::format(" or {} > {}", render_decimal_places(text), type.scale)
                         : "");
}

std::string render_insert_text(const std::string& cell, const std::string& file_type,
                               const std::string& portable_type, const std::string& target_type) {
  if (target_type.ends_with("[]") && portable_type.ends_with("[]")) {
    return file_type == "VARCHAR"
               ? fmt::format("case when {} then {} else {} end", render_json_array_condition(cell),
                             render_postgres_array_literal(render_json_string_list(cell)), cell)
               : render_postgres_array_literal(cell);
  }
  if (file_type == "BLOB") {
    return fmt::format("hex({})", cell);
  }
  if (is_nested(portable_type)) {
    return fmt::format("cast(to_json(cast({} as {})) as varchar)", cell, portable_type);
  }
  // The shortest representation of a float is a different number when it is parsed as a double.
  const bool needs_widening = file_type == "FLOAT" && target_type != "real";
  return fmt::format("cast({} as varchar)",
                     needs_widening ? fmt::format("cast({} as double)", cell) : cell);
}

}  // namespace drumlin
