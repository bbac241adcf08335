#include "compiler/template_words.h"

#include <algorithm>
#include <cctype>
#include <map>

namespace drumlin {
namespace {

bool is_word_character(unsigned char character) {
  return std::isalnum(character) != 0 || character == '_' || character >= 0x80;
}

/// `grant_select` for `postgres__grant_select`, which a dispatch of that name may choose.
std::string_view remove_adapter_prefix(std::string_view name) {
  const std::size_t separator = name.find("__");
  return separator == std::string_view::npos ? name : name.substr(separator + 2);
}

}  // namespace

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  for (auto begin = std::ranges::find_if(text, is_word_character); begin != text.end();) {
    const auto end = std::find_if_not(begin, text.end(), is_word_character);
    words.emplace_back(begin, end);
    begin = std::find_if(end, text.end(), is_word_character);
  }
  return words;
}

TemplateWords::TemplateWords(const MacroTable& macros, std::vector<std::string> templates) {
  std::multimap<std::string_view, const MacroEntry*> unvisited;
  for (const MacroEntry& macro : macros.get_entries()) {
    if (!macro.is_builtin() && !templates.empty()) {
      unvisited.emplace(macro.name, &macro);
      unvisited.emplace(remove_adapter_prefix(macro.name), &macro);
    }
  }
  while (!templates.empty()) {
    // `.update(` is a method of a dict, not SQL.
    const std::string text = replace_substrings(templates.back(), ".update(", " ");
    templates.pop_back();
    for (const std::string_view word : split_words(text)) {
      words_.insert(to_lower(word));
      while (const auto entry = unvisited.extract(word)) {
        templates.emplace_back(entry.mapped()->block.full_text);
      }
    }
  }
}

bool TemplateWords::contains_any(std::initializer_list<std::string_view> candidates) const {
  return std::ranges::any_of(candidates,
                             [&](std::string_view word) { return words_.contains(word); });
}

bool TemplateWords::may_produce_name(std::string_view name) const {
  const std::string lower_name = to_lower(name);
  return std::ranges::any_of(words_, [&](const std::string& word) {
    return word == lower_name ||
           (word.size() > 1 && ((word.starts_with('_') && lower_name.ends_with(word)) ||
                                (word.ends_with('_') && lower_name.starts_with(word))));
  });
}

bool TemplateWords::may_write_rows() const {
  return contains_any({"insert", "update", "delete", "merge", "truncate"});
}

bool TemplateWords::may_query_warehouse() const {
  return contains_any({"run_query", "statement", "get_columns_in_relation", "get_columns_in_query",
                       "get_column_schema_from_query", "get_missing_columns", "get_relation",
                       "load_relation", "load_cached_relation", "list_relations_without_caching"});
}

std::vector<std::string> get_hook_templates(const Node& node, std::string_view setting) {
  std::vector<std::string> templates;
  if (const Value& hooks = node.config.get_value(setting); hooks.is_truthy()) {
    for (const Value& hook : hooks.as_list()) {
      templates.push_back(hook["sql"].to_str());
    }
  }
  return templates;
}

}  // namespace drumlin
