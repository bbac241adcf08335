#pragma once

#include "adapter/dialect.h"

namespace drumlin {

/// Declared here for the adapters that execute on DuckDB to extend.
class DuckDbDialect : public Dialect {
 public:
  Capabilities get_capabilities() const override;
  LexicalRules get_lexical_rules() const override;
  Grammar get_grammar() const override;
  const BindingRules& get_binding_rules() const override;
  std::span<const NamedType> get_named_types() const override;
  std::string render_step(const Step& step) const override;
  std::string render_try_cast(std::string_view value, const DataType& from_type,
                              const DataType& to_type) const override;
  std::string render_regex_match(std::string_view text, std::string_view pattern) const override;
  std::string render_row_identity(std::span<const Column> columns) const override;
  std::string render_collation_probe(const Relation& table,
                                     std::span<const Column> columns) const override;
  std::string render_is_hashable(std::string_view expression) const override;
  DataType get_double_type() const override;
  Relation make_temporary_relation(const Relation& target, std::string_view suffix) const override;
  std::string_view get_default_strategy(bool has_key) const override;
};

}  // namespace drumlin
