#include "context/external_location.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "context/values/relation_value.h"
#include "project/node_document.h"
#include "value/operations.h"

namespace drumlin {
namespace {

/// Merges the source's `meta` with the table's `meta` and `config`, which take precedence.
Dict merge_source_settings(const Node& source) {
  Dict settings;
  for (const Value& meta : {source.extra.get_value("source_meta"), source.extra.get_value("meta"),
                            source.config.get_value("meta")}) {
    if (meta.is_dict()) {
      settings.update_entries(meta.as_dict());
    }
  }
  settings.update_entries(source.config.get_settings());
  return settings;
}

/// Substitutes `$name` and `${name}` in `text`, like Python's `string.Template`.
std::string substitute_placeholders(std::string_view text, const Dict& fields) {
  std::string result;
  for (std::size_t offset = text.find('$'); offset != std::string_view::npos;
       offset = text.find('$')) {
    result += text.substr(0, offset);
    text.remove_prefix(offset + 1);
    if (text.starts_with('$')) {
      result += '$';
      text.remove_prefix(1);
      continue;
    }
    const std::size_t brace_width = text.starts_with('{') ? 1 : 0;
    text.remove_prefix(brace_width);
    const std::string_view name(text.begin(),
                                std::ranges::find_if(text, [](unsigned char character) {
                                  return std::isalnum(character) == 0 && character != '_';
                                }));
    text.remove_prefix(name.size());
    if (!fields.contains(name) || (brace_width != 0 && !text.starts_with('}'))) {
      throw Error(fmt::format("the placeholder '${}' is undefined or malformed", name));
    }
    text.remove_prefix(brace_width);
    result += fields.get_value(name).to_str();
  }
  return result.append(text);
}

std::string format_location_pattern(const Value& pattern, const Dict& fields) {
  const Value& setting = fields.get_value("formatter");
  const std::string formatter = setting.has_value() ? setting.to_str() : "newstyle";
  if (formatter == "newstyle") {
    Arguments arguments;
    for (const auto& [name, value] : fields) {
      arguments.named.emplace_back(name.to_str(), value);
    }
    return call_method(pattern, "format", arguments).to_str();
  }
  if (formatter == "oldstyle") {
    return apply_operator(Operator::Modulo, pattern, fields).to_str();
  }
  if (formatter == "template") {
    return substitute_placeholders(pattern.as_string(), fields);
  }
  throw Error(fmt::format("the formatter '{}' is not newstyle, oldstyle or template", formatter));
}

}  // namespace

std::string render_external_location(const Node& source, const Dialect& dialect) {
  if (!dialect.get_capabilities().reads_external_locations) {
    return "";
  }
  const Dict settings = merge_source_settings(source);
  if (const Value& plugin = settings.get_value("plugin"); plugin.has_value()) {
    throw Error(source.location,
                fmt::format("The source {}.{} needs the plugin '{}', and plugins are not supported",
                            source.source_name, source.name, plugin.to_str()));
  }
  const Value& pattern = settings.get_value("external_location");
  if (!pattern.has_value()) {
    return "";
  }
  Dict fields{{"name", source.name},
              {"identifier", source.relation.identifier},
              {"schema", source.relation.schema},
              {"database", to_text_or_none(source.relation.database)},
              {"tags", Value::from_strings(source.tags)},
              {"columns", source.columns.empty() ? Dict() : make_node_document(source)["columns"]}};
  fields.update_entries(settings);
  try {
    const std::string location = format_location_pattern(pattern, fields);
    return location.contains('(') || location.starts_with('\'') ? location
                                                                : dialect.render_literal(location);
  } catch (const Error& error) {
    throw Error(source.location, fmt::format("In the external_location of source {}.{}: {}",
                                             source.source_name, source.name, error.message));
  }
}

}  // namespace drumlin
