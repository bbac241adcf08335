#include "parser/descriptions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "parser/config_rules.h"
#include "parser/references.h"
#include "project/settings.h"

namespace drumlin {
namespace {

constexpr std::array<std::string_view, 10> column_keys = {
    "name", "description", "data_type", "quote", "constraints",
    "tags", "meta",        "config",    "tests", "data_tests"};

std::string to_string_or_empty(const Value& text) { return text.has_value() ? text.to_str() : ""; }

ColumnInfo read_column(const PropertiesEntry& entry, const Value& column) {
  ColumnInfo info{
      .name = column["name"].to_str(),
      .constraints = read_constraints(entry, entry.get_list(column, "constraints"), false),
      .tags = collect_tags(column)};
  if (column["data_type"].has_value()) {
    info.data_type = column["data_type"].to_str();
  }
  if (column["quote"].has_value()) {
    info.quote = column["quote"].is_truthy();
  }
  if (Dict meta = collect_meta(column); !meta.empty()) {
    info.meta = std::move(meta);
  }
  for (const auto& [key, value] : column.as_dict()) {
    if (key.is_string() && !std::ranges::contains(column_keys, key.as_string()) && key != "docs") {
      info.extra.set_value(key, value);
    }
  }
  return info;
}

}  // namespace

std::string render_description(const ParseScope& scope, const PropertiesEntry& entry,
                               const Value& text, List& doc_block_ids) {
  std::string description = to_string_or_empty(text);
  if (has_template_syntax(description)) {
    const Location location = entry.locate_value(text);
    scope.diagnostics.capture_errors(location, [&] {
      description =
          scope.docs.render_description(description, location, entry.get_package(), doc_block_ids);
    });
  }
  return description;
}

void apply_descriptions(const ParseScope& scope, const PropertiesEntry& entry, Node& node,
                        const Value& description, const List& columns) {
  const bool enabled = node.config.get_flag("enabled");
  const auto render = [&](const Value& text, Dict& extra) {
    List doc_block_ids;
    std::string rendered =
        enabled ? render_description(scope, entry, text, doc_block_ids) : to_string_or_empty(text);
    if (!doc_block_ids.empty()) {
      extra.set_value("doc_blocks", std::move(doc_block_ids));
    }
    return rendered;
  };
  node.description = render(description, node.extra);
  node.columns.reserve(columns.size());
  StringMap<std::size_t> column_indexes;
  for (const Value& column : columns) {
    ColumnInfo info = read_column(entry, column);
    info.description = render(column["description"], info.extra);
    const auto [position, is_new] = column_indexes.emplace(info.name, node.columns.size());
    (is_new ? node.columns.emplace_back() : node.columns[position->second]) = std::move(info);
  }
}

List read_constraints(const PropertiesEntry& entry, const List& constraints, bool is_model_level) {
  List normalized;
  for (const Value& constraint : constraints) {
    require_choice("type", constraint["type"],
                   {"check", "not_null", "unique", "primary_key", "foreign_key", "custom"},
                   entry.locate_value(constraint));
    const Value none = Value::make_none();
    Dict defaults = {{"type", none},
                     {"name", none},
                     {"expression", none},
                     {"warn_unenforced", true},
                     {"warn_unsupported", true},
                     {"to", none},
                     {"to_columns", List{}}};
    if (is_model_level) {
      defaults.set_value("columns", List{});
    }
    normalized.emplace_back(select_keys(constraint, std::move(defaults)));
  }
  return normalized;
}

std::vector<std::string> collect_tags(const Value& mapping) {
  std::vector<std::string> tags;
  for (const Value* tag_values : {&mapping["tags"], &mapping["config"]["tags"]}) {
    for (const std::string& tag : tag_values->as_strings()) {
      append_unique(tags, tag);
    }
  }
  return tags;
}

Dict collect_meta(const Value& mapping) {
  return apply_defaults(get_dict_entries(mapping["meta"]), mapping["config"]["meta"]);
}

Dict select_keys(const Value& mapping, Dict defaults) {
  for (const auto& [key, value] : get_dict_entries(mapping)) {
    if (value.has_value() && defaults.find_value(key) != nullptr) {
      defaults.set_value(key, value);
    }
  }
  return defaults;
}

}  // namespace drumlin
