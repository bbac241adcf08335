#include "ingest/read_settings.h"

#include <fmt/format.h>

#include <limits>

#include "common/error.h"

namespace drumlin {

std::string ReadSettings::describe_setting(std::string_view name) const {
  return fmt::format("`{}` under `{}`", name, is_seed ? "meta" : "meta.load");
}

std::string parse_delimiter(const Value& setting) {
  // In single quotes, YAML reads \t as two characters.
  const std::string delimiter = setting == "\\t" ? "\t" : setting.to_str();
  if (delimiter.empty() ||
      delimiter.find_first_of(std::string_view("\"\r\n\0", 4)) != std::string::npos) {
    throw Error(delimiter.empty() ? "the delimiter is empty"
                                  : fmt::format("the delimiter cannot be {}", setting.to_repr()))
        .with_kind(ErrorKind::Compilation)
        .with_hint("set it to the character between the cells, or remove it");
  }
  return delimiter;
}

ReadSettings parse_read_settings(const Value& block, bool is_seed) {
  ReadSettings settings{.is_seed = is_seed};
  const auto require = [&](bool is_valid, std::string_view name, std::string_view expected) {
    if (!is_valid) {
      throw Error(fmt::format("{} must be {}, not {}", settings.describe_setting(name), expected,
                              block[name].to_repr()));
    }
  };
  if (const Value& value = block["delimiter"]; value.has_value()) {
    settings.delimiter = parse_delimiter(value);
  }
  if (const Value& value = block["skip_rows"]; value.has_value()) {
    require(
        value.is_int() && value.as_int() >= 0 && value.as_int() < std::numeric_limits<int>::max(),
        "skip_rows", "the number of lines above the header");
    settings.skip_rows = static_cast<int>(value.as_int());
  }
  if (const Value& value = block["decimal_separator"]; value.has_value()) {
    require(value == "." || value == ",", "decimal_separator", "'.' or ','");
    settings.decimal_separator = value.as_string().front();
  }
  if (const Value& value = block["date_format"]; value.has_value()) {
    const std::string format = value.to_str();
    const auto has_field = [&](std::string_view letters) {
      return std::ranges::any_of(
          letters, [&](char letter) { return format.contains(std::string{'%', letter}); });
    };
    require(has_field("YyFD") && (has_field("FDj") || (has_field("mbB") && has_field("de"))),
            "date_format", "a strptime format with a year, a month and a day, such as '%d/%m/%Y'");
    settings.date_format = format;
  }
  if (const Value& value = block["encoding"]; value.has_value()) {
    require(value.is_string() && value.is_truthy() && !value.as_string().contains('/'), "encoding",
            "a name such as windows-1252");
    settings.encoding = value.to_str();
  }
  return settings;
}

}  // namespace drumlin
