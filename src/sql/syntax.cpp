#include "sql/syntax.h"

#include <fmt/format.h>

#include "common/text.h"
#include "sql/binder/binding_rules.h"

namespace drumlin {

const BindingRules& Syntax::get_binding_rules() const {
  static const BindingRules standard_rules;
  return standard_rules;
}

std::string Syntax::quote_identifier(std::string_view name) const {
  return get_identifier_quote().quote_identifier(name);
}

DataType Syntax::parse_type(std::string_view type_name) const {
  return parse_type_name(type_name, get_named_types());
}

Column Syntax::make_column(std::string name, DataType type) const {
  return {.name = std::move(name), .type = std::move(type), .quote = get_identifier_quote()};
}

Column Syntax::make_column(std::string name, std::string_view type_name) const {
  return make_column(std::move(name), parse_type(type_name));
}

std::string Syntax::render_literal(std::string_view text) const {
  return fmt::format("'{}'", replace_substrings(text, "'", "''"));
}

std::string Syntax::render_as_text(std::string_view value, const DataType& /*type*/) const {
  return fmt::format("cast({} as {})", value, get_text_type());
}

std::string Syntax::render_from_text(std::string_view text, const DataType& type) const {
  return fmt::format("cast({} as {})", text, type);
}

std::string Syntax::render_timestamp(Instant instant) const {
  return render_from_text(render_literal(format_sql_timestamp(instant)), get_timestamp_type());
}

std::string Syntax::render_utc_as_zoned(std::string_view timestamp,
                                        const DataType& zoned_type) const {
  return render_from_text(render_as_text(timestamp, get_timestamp_type()) + " || '+00:00'",
                          zoned_type);
}

std::string Syntax::render_null_safe_equality(std::string_view left, std::string_view right) const {
  return fmt::format("{} is not distinct from {}", left, right);
}

std::string Syntax::render_binary_collation(std::string_view text) const {
  return fmt::format(R"((({}) collate "C"))", text);
}

std::string Syntax::render_exact_cast(std::string_view value, const DataType& /*from_type*/,
                                      const DataType& to_type) const {
  return fmt::format("cast({} as {})", value, to_type);
}

std::string Syntax::render_row_identity(std::span<const Column> columns) const {
  std::vector<std::string> values;
  for (const Column& column : columns) {
    const bool is_collated = column.type.name.contains(" COLLATE ");
    values.push_back(is_collated ? fmt::format("collate({}, '')", column.get_quoted_name())
                                 : column.get_quoted_name());
  }
  return join_strings(values, ", ");
}

}  // namespace drumlin
