#include "adapter/value_codec.h"

#include <fmt/format.h>

#include "adapters/snowflake/snowflake.h"
#include "adapters/snowflake/types.h"
#include "sql/data_type.h"
#include "sql/portable_type.h"

namespace drumlin {
namespace {

class SnowflakeCodec final : public ValueCodec {
 public:
  /// A cast to text would round a float.
  std::string render_exact_text(const std::string& value, const DataType& type) const override {
    const TypeCategory category = type.category;
    return category == TypeCategory::Float || category == TypeCategory::Text
               ? value
               : render_snowflake_to_text(value, type);
  }

  /// JSON cannot represent the dates and binary values that a variant may contain.
  std::string render_lossy_text_condition(const std::string& value,
                                          const DataType& type) const override {
    return is_semi_structured(type) ? fmt::format("parse_json({}) <> cast({} as variant)",
                                                  render_exact_text(value, type), value)
                                    : "";
  }

  void read_pages(Session& session, const std::string& query,
                  const std::function<void(std::span<const List>)>& consume) const override {
    session.get_connection().stream_rows(query, consume);
  }

  StringMap<std::string> read_collations(Session& session, const Relation& table) const override {
    constexpr std::string_view keyword = " COLLATE ";
    StringMap<std::string> collations;
    for (const Column& column : session.get_columns(table)) {
      const std::size_t index = column.type.name.find(keyword);
      if (index != std::string::npos && column.type.category == TypeCategory::Text) {
        collations[column.name] = column.type.name.substr(index + keyword.size());
      }
    }
    return collations;
  }

  std::vector<std::string> get_portable_types(const DataType& type) const override {
    switch (type.category) {
      case TypeCategory::Decimal:
        return {fmt::format("DECIMAL({},{})", type.integer_digits + type.scale, type.scale)};
      case TypeCategory::Float:
        return {"DOUBLE"};
      case TypeCategory::Text:
        return {type.length ? fmt::format("VARCHAR({})", *type.length) : "VARCHAR"};
      case TypeCategory::Time:
        return {"TIME", "TIME_NS"};
      case TypeCategory::Timestamp:
        return {type.has_time_zone ? "TIMESTAMP WITH TIME ZONE" : "TIMESTAMP",
                type.has_time_zone ? "TIMESTAMPTZ_NS" : "TIMESTAMP_NS"};
      default:
        break;
    }
    if (type.name == "DATE" || type.name == "BOOLEAN") {
      return {type.name};
    }
    return {is_semi_structured(type) || is_vector(type) ? "JSON"
            : type.name.starts_with("BINARY")           ? "BLOB"
                                                        : "VARCHAR"};
  }

  std::string get_native_type(const std::string& portable) const override {
    if (const std::optional<int> length = parse_portable_type(portable).length) {
      return fmt::format("VARCHAR({})", *length);
    }
    return get_snowflake_dialect().map_file_type(portable);
  }

  std::string_view get_out_of_range_pattern(const DataType& type) const override {
    return type.is_date_or_timestamp()           ? "infinity|BC"
           : type.category == TypeCategory::Time ? "^24"
           : type.is_exact_number()              ? "[0-9]{39}|[nN]"
                                                 : "";
  }
};

}  // namespace

const ValueCodec& get_snowflake_codec() {
  static const SnowflakeCodec codec;
  return codec;
}

}  // namespace drumlin
