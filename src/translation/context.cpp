#include "translation/context.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "common/text.h"
#include "sql/identifier_quote.h"

namespace drumlin::translation {

void Context::add_rejection(Rejection rejection) {
  rejection.span = call_span.value_or(rejection.span);
  rejections_.push_back(std::move(rejection));
}

void Context::complete_translation(Translation& translation) {
  // A placeholder has no type either. That is a consequence of another rejection.
  if (std::ranges::any_of(rejections_, &Rejection::is_definite)) {
    std::erase_if(rejections_,
                  [](const Rejection& entry) { return entry.kind == RejectionKind::NeedsType; });
  }
  const auto get_key = [](const Rejection& entry) {
    return std::tie(entry.span.begin, entry.kind, entry.construct);
  };
  std::ranges::stable_sort(rejections_, {}, get_key);
  const auto duplicates = std::ranges::unique(rejections_, {}, get_key);
  rejections_.erase(duplicates.begin(), duplicates.end());
  translation.rejections = std::move(rejections_);
  translation.databases = std::move(databases_);
}

ObjectName Context::qualify_name(const ast::Identifiers& name) const {
  ObjectName result{
      .database = session->database, .schema = session->schema, .name = fold_name(name.back())};
  if (name.size() > 1) {
    const ast::Identifier& schema = name[name.size() - 2];
    result.schema = schema.name.empty() ? "PUBLIC" : fold_name(schema);
  }
  if (name.size() > 2) {
    result.database = fold_name(name[name.size() - 3]);
  }
  return result;
}

ObjectName Context::get_stored_name(const ObjectName& name) const {
  return session->temporary_relations.contains(name)
             ? ObjectName{.database = "temp", .schema = "main", .name = name.name}
             : name;
}

std::string Context::render_name(const ObjectName& name) {
  std::string sql;
  for (const std::string* part : {&name.database, &name.schema, &name.name}) {
    if (!part->empty()) {
      sql += (sql.empty() ? "" : ".") + quote_name(*part);
    }
  }
  if (!name.database.empty() && name.database != "temp") {
    databases_.insert(name.database);
  }
  return sql;
}

TypedSql Origin::reject_unsupported(std::string construct, std::string_view reason) const {
  std::string message = reason.empty() ? fmt::format("{} cannot be translated to DuckDB", construct)
                                       : fmt::format("{}: {}", construct, reason);
  context.add_rejection({.kind = RejectionKind::Unsupported,
                         .construct = std::move(construct),
                         .message = std::move(message),
                         .span = span});
  return {.sql = "null"};
}

TypedSql Origin::reject_invalid(std::string construct, std::string message) const {
  context.add_rejection({.kind = RejectionKind::Invalid,
                         .construct = std::move(construct),
                         .message = std::move(message),
                         .span = span});
  return {.sql = "null"};
}

TypedSql Origin::reject_missing(std::string construct, std::string message) const {
  context.add_rejection({.kind = RejectionKind::UnknownTable,
                         .construct = std::move(construct),
                         .message = std::move(message),
                         .span = span});
  return {.sql = "null"};
}

void Origin::require_type() const {
  context.add_rejection({.kind = RejectionKind::NeedsType,
                         .construct = "unknown type",
                         .message = "the translation depends on a column type that is not known",
                         .span = span});
}

std::string fold_name(const ast::Identifier& identifier) {
  return identifier.is_quoted ? identifier.name : to_upper(identifier.name);
}

std::string quote_name(std::string_view name) { return IdentifierQuote{}.quote_identifier(name); }

}  // namespace drumlin::translation
