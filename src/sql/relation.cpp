#include "sql/relation.h"

#include <array>
#include <utility>

namespace drumlin {
namespace {

constexpr std::array<std::string_view, 8> kind_names = {
    "", "table", "view", "materialized_view", "dynamic_table", "external", "cte", "function"};

void append_name_part(std::string& out, const std::string& part, bool included, bool quoted,
                      IdentifierQuote quote) {
  if (!included || part.empty()) {
    return;
  }
  if (!out.empty()) {
    out += '.';
  }
  out += quoted ? quote.quote_identifier(part) : part;
}

}  // namespace

std::string_view get_relation_kind_name(RelationKind kind) {
  return kind_names.at(std::to_underlying(kind));
}

std::optional<RelationKind> parse_relation_kind(std::string_view name) {
  for (std::size_t i = 1; i < kind_names.size(); ++i) {
    if (kind_names[i] == name) {
      return static_cast<RelationKind>(i);
    }
  }
  return std::nullopt;
}

std::string Relation::render_name() const {
  std::string out;
  out.reserve(database.size() + schema.size() + identifier.size() + 8);
  append_name_part(out, database, included.database, quoted.database, quoted.quote);
  append_name_part(out, schema, included.schema, quoted.schema, quoted.quote);
  append_name_part(out, identifier, included.identifier, quoted.identifier, quoted.quote);
  return out;
}

std::string Relation::get_label() const {
  std::string out;
  append_name_part(out, schema, true, false, quoted.quote);
  append_name_part(out, identifier, true, false, quoted.quote);
  return out;
}

Relation Relation::with_identifier(std::string name) const {
  Relation other = *this;
  other.identifier = std::move(name);
  other.included.identifier = true;
  return other;
}

Relation Relation::with_kind(RelationKind new_kind) const {
  Relation other = *this;
  other.kind = new_kind;
  return other;
}

}  // namespace drumlin
