#include "adapters/snowflake/types.h"

#include <fmt/format.h>

#include "adapters/snowflake/snowflake.h"
#include "common/text.h"
#include "sql/data_type.h"

namespace drumlin {

std::string format_snowflake_type(std::string_view name, TypeSizes sizes) {
  if (name == "FIXED" || name == "NUMBER") {
    return fmt::format("NUMBER({},{})", sizes.precision, sizes.scale);
  }
  if (name == "TEXT") {
    return fmt::format("VARCHAR({})", sizes.length);
  }
  if (name.starts_with("TIME")) {
    return fmt::format("{}({})", name, sizes.second_digits);
  }
  return std::string(name == "REAL" ? "FLOAT" : name == "BINARY" ? "BINARY(8388608)" : name);
}

std::string get_snowflake_base_type(std::string_view type) {
  return to_upper(trim_whitespace(type.substr(0, type.find('('))));
}

bool is_semi_structured(const DataType& type) {
  const std::string base = get_snowflake_base_type(type.name);
  return base == "VARIANT" || base == "OBJECT" || base == "ARRAY";
}

bool is_vector(const DataType& type) { return get_snowflake_base_type(type.name) == "VECTOR"; }

std::string render_snowflake_to_text(std::string_view value, const DataType& type) {
  switch (type.category) {
    case TypeCategory::Date:
      return fmt::format("to_char({}, 'YYYY-MM-DD')", value);
    case TypeCategory::Time:
      return fmt::format("to_char({}, 'HH24:MI:SS.FF9')", value);
    case TypeCategory::Timestamp:
      return fmt::format("to_char({}, 'YYYY-MM-DD HH24:MI:SS.FF9{}')", value,
                         type.has_time_zone ? "TZH:TZM" : "");
    default:
      break;
  }
  if (is_vector(type)) {
    return render_snowflake_to_text(
        fmt::format("cast({} as array)", value),
        get_snowflake_dialect().parse_type("ARRAY"));  // It has no other cast.
  }
  const std::string base = get_snowflake_base_type(type.name);
  return is_semi_structured(type)  ? fmt::format("to_json(cast({} as variant))", value)
         : base == "BINARY"        ? fmt::format("hex_encode({})", value)
         : base.starts_with("GEO") ? fmt::format("hex_encode(st_asewkb({}))", value)
                                   : fmt::format("cast({} as varchar)", value);
}

std::string render_snowflake_from_text(std::string_view text, const DataType& type) {
  if (is_semi_structured(type) || is_vector(type)) {
    return fmt::format("cast(parse_json({}) as {})", text, type);
  }
  const std::string base = get_snowflake_base_type(type.name);
  if (type.is_date_or_timestamp() || type.category == TypeCategory::Time) {
    // A cast would follow the session's input formats.
    const std::string_view function = type.category == TypeCategory::Date   ? "to_date"
                                      : type.category == TypeCategory::Time ? "to_time"
                                      : type.has_time_zone                  ? "to_timestamp_tz"
                                                                            : "to_timestamp_ntz";
    return fmt::format("{}({}, 'AUTO')", function, text);
  }
  return base == "BINARY"          ? fmt::format("to_binary({}, 'hex')", text)
         : base.starts_with("GEO") ? fmt::format("to_{}({})", base, text)
                                   : std::string(text);
}

}  // namespace drumlin
