#include "adapter/value_codec.h"

#include <fmt/format.h>

#include "adapters/postgres/postgres.h"
#include "sql/data_type.h"
#include "sql/portable_type.h"

namespace drumlin {
namespace {

constexpr int rows_per_page = 10'000;
constexpr int max_varchar_length = 10'485'760;

std::string get_portable_scalar_type(const DataType& type) {
  switch (type.category) {
    case TypeCategory::Decimal:
      return type.scale >= 0 && type.integer_digits >= 0 &&
                     type.integer_digits + type.scale <= max_decimal_digits
                 ? fmt::format("DECIMAL({},{})", type.integer_digits + type.scale, type.scale)
                 : unbounded_numeric_type;
    case TypeCategory::Text:
      return type.length ? fmt::format("VARCHAR({})", *type.length) : "VARCHAR";
    case TypeCategory::Timestamp:
      return type.has_time_zone ? "TIMESTAMP WITH TIME ZONE" : "TIMESTAMP";
    case TypeCategory::Time:
      return type.has_time_zone ? "TIME WITH TIME ZONE" : "TIME";
    default:
      break;
  }
  for (const char* candidate : {"BOOLEAN", "SMALLINT", "INTEGER", "BIGINT", "FLOAT", "DOUBLE",
                                "DATE", "UUID", "BLOB", "JSON"}) {
    if (get_postgres_dialect().map_file_type(candidate) == type.name) {
      return candidate;
    }
  }
  return type.name == "json" ? "JSON" : type.name.starts_with("interval") ? "INTERVAL" : "VARCHAR";
}

/// Whether an array of `type` maps to a list on other warehouses, and vice versa.
bool is_portable_element(const DataType& type) {
  if (type.category == TypeCategory::Decimal) {
    return get_portable_scalar_type(type) != unbounded_numeric_type;
  }
  return (type.is_number() && type.bits <= 64) || type.category == TypeCategory::Text ||
         type.is_date_or_timestamp() || equals_ignoring_case(type.name, "boolean") ||
         equals_ignoring_case(type.name, "uuid");
}

bool is_portable_array(const DataType& type) {
  return type.category == TypeCategory::List && is_portable_element(type.members.front());
}

class PostgresCodec final : public ValueCodec {
 public:
  void prepare_session(Session& session) const override {
    session.execute_sql("set intervalstyle = postgres; set bytea_output = hex", 0);
  }

  std::string render_exact_text(const std::string& value, const DataType& type) const override {
    if (type.name == "bytea") {
      return fmt::format("encode({}, 'hex')", value);
    }
    // The session's time zone is not changed, because `dbt_valid_to_current` may depend on it.
    if (type.is_date_or_timestamp() && type.has_time_zone) {
      return fmt::format(
          "regexp_replace(cast({} at time zone 'UTC' as text), '([0-9])( BC)?$', {})", value,
          get_postgres_dialect().render_literal(R"(\1+00\2)"));
    }
    // An array with several dimensions or a lower bound other than 1 keeps PostgreSQL's text
    // format.
    return is_portable_array(type)
               ? fmt::format(
                     "case when array_ndims({0}) > 1 or array_lower({0}, 1) <> 1 then "
                     "cast({0} as text) else cast(to_json(cast({0} as text[])) as text) end",
                     value)
               : fmt::format("cast({} as text)", value);
  }

  void read_pages(Session& session, const std::string& query,
                  const std::function<void(std::span<const List>)>& consume) const override {
    session.get_protocol().begin_writes();
    session.execute_sql("declare _drumlin_rows no scroll cursor for " + query, 0);
    for (bool has_more = true; has_more;) {
      const QueryResult page =
          session.execute_sql(fmt::format("fetch {} from _drumlin_rows", rows_per_page));
      consume(page.rows);
      has_more = page.rows.size() == rows_per_page;
    }
    session.execute_sql("close _drumlin_rows", 0);
  }

  StringMap<std::string> read_collations(Session& session, const Relation& table) const override {
    const QueryResult found = session.execute_sql(fmt::format(
        "select attname, cast(cast(attcollation as regcollation) as text) from "
        "pg_catalog.pg_attribute join pg_catalog.pg_type on oid = atttypid where attrelid = "
        "cast({} as regclass) and attnum > 0 and attcollation <> typcollation",
        session.get_dialect().render_literal(table.render_name())));
    StringMap<std::string> collations;
    for (const List& row : found.rows) {
      collations[row[0].to_str()] = row[1].to_str();
    }
    return collations;
  }

  std::vector<std::string> get_portable_types(const DataType& type) const override {
    if (!is_portable_array(type)) {
      return {get_portable_scalar_type(type)};
    }
    const DataType& element = type.members.front();
    return {element.category == TypeCategory::Text ? "VARCHAR[]"
                                                   : get_portable_scalar_type(element) + "[]"};
  }

  bool supports_unbounded_numeric() const override { return true; }

  std::string get_native_type(const std::string& portable) const override {
    const DataType parsed = parse_portable_type(portable);
    if (portable == unbounded_numeric_type || portable == "BIGNUM") {
      return "numeric";
    }
    if (parsed.length && *parsed.length <= max_varchar_length) {
      return fmt::format("character varying({})", *parsed.length);
    }
    if (is_portable_array(parsed) &&
        (!parsed.members.front().is_date_or_timestamp() || parsed.members.front().scale <= 6)) {
      return get_native_type(parsed.members.front().name) + "[]";
    }
    return get_postgres_dialect().map_file_type(portable);
  }
};

}  // namespace

const ValueCodec& get_postgres_codec() {
  static const PostgresCodec codec;
  return codec;
}

}  // namespace drumlin
