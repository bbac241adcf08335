#include "analysis/relation_key.h"

#include "sql/binder/binding_rules.h"

namespace drumlin {

std::string get_relation_key(const Relation& relation, const Target& target, const Syntax& syntax) {
  const NameRules rules = syntax.get_binding_rules().get_name_rules();
  std::string key;
  const auto append_part = [&](const std::string& text, bool is_quoted) {
    const std::string name = is_quoted               ? text
                             : text.starts_with('"') ? as_identifier(text).value_or(text)
                                                     : syntax.fold_identifier(text);
    key += syntax.quote_identifier(rules.ignores_case
                                       ? to_lower(name)
                                       : std::string(truncate_name(name, rules.max_name_bytes)));
  };
  if (!relation.database.empty()) {
    append_part(relation.database, relation.quoted.database);
  } else if (!relation.schema.empty()) {
    append_part(target.database, target.adapter->quoting.database);
  }
  key += '.';
  append_part(relation.schema, relation.quoted.schema);
  key += '.';
  append_part(relation.identifier, relation.quoted.identifier);
  return key;
}

std::optional<Relation> to_named_relation(const ast::Identifiers& name, const Syntax& syntax) {
  if (name.empty() || name.size() > 3) {
    return std::nullopt;
  }
  ast::Identifiers parts(3 - name.size());
  parts.append_range(name);
  return Relation{.database = parts[0].name,
                  .schema = parts[1].name,
                  .identifier = parts[2].name,
                  .quoted = {{parts[0].is_quoted, parts[1].is_quoted, parts[2].is_quoted},
                             syntax.get_identifier_quote()}};
}

}  // namespace drumlin
