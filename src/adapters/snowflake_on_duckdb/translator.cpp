#include "adapters/snowflake_on_duckdb/translator.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "adapters/duckdb/duckdb.h"
#include "adapters/snowflake/snowflake.h"
#include "adapters/snowflake/types.h"
#include "adapters/snowflake_on_duckdb/session_catalog.h"

namespace drumlin {
namespace {

using translation::TypeKind;

/// Returns the profile's `settings.TimeZone`, whose key DuckDB reads in any letter case.
std::optional<std::string> find_time_zone(const Target& target) {
  const Value& settings = target.settings.get_value("settings");
  for (const auto& [name, value] : settings.is_dict() ? settings.as_dict() : Dict()) {
    if (equals_ignoring_case(name.to_str(), "timezone")) {
      return value.to_str();
    }
  }
  return std::nullopt;
}

/// Returns the name of the function that `rejection` may find missing, or empty text.
std::string_view get_rejected_function(const translation::Rejection& rejection) {
  constexpr std::string_view prefix = "function ";
  const std::string_view construct = rejection.construct;
  return construct.starts_with(prefix)
             ? construct.substr(std::max(prefix.size(), construct.rfind('.') + 1))
             : "";
}

/// Returns the Snowflake type whose representation is exactly `type`, or Unknown.
TypeKind get_represented_kind(const DataType& type) {
  const std::optional<translation::StoredType> stored = translation::parse_stored_type(type.name);
  return stored && stored->conversion.empty() ? stored->type.kind : TypeKind::Unknown;
}

class SnowflakeTranslator final : public SqlTranslator {
 public:
  const Dialect& get_source_dialect() const override { return get_snowflake_dialect(); }

  std::string translate_type_name(std::string_view source_type) const override {
    if (std::optional<std::string> type = translation::translate_type(source_type)) {
      return *std::move(type);
    }
    throw Error(fmt::format("the type {} has no translation from Snowflake to DuckDB", source_type))
        .with_code(ErrorCode::UntranslatableSql);
  }

  /// Snowflake's catalog gives every type its default size.
  DataType get_source_type(const DataType& type) const override {
    if (type.name.empty()) {
      return type;
    }
    const std::string name = translation::describe_stored_type(type.name);
    return get_snowflake_dialect().parse_type(
        name.contains('(') ? name : format_snowflake_type(name == "VARCHAR" ? "TEXT" : name));
  }

  TranslationPreview preview_query(std::string_view query,
                                   const PreviewContext& context) const override {
    const translation::Translation translated = translation::translate_statement(
        strip_terminator(query, get_snowflake_dialect().get_lexical_rules()),
        make_initial_state(context.target),
        SessionCatalog(context.session, StoredFunctions(), context.find_columns));
    TranslationPreview preview;
    for (const translation::Rejection& rejection : translated.rejections) {
      const std::string_view function = get_rejected_function(rejection);
      if (rejection.is_definite() && (function.empty() || !context.may_create_function(function))) {
        preview.errors.push_back(make_rejection_error(rejection, query));
      }
    }
    if (translated.rejections.empty()) {
      preview.sql = translated.sql;
    }
    for (const auto& [name, type] : translated.columns) {
      preview.columns.push_back(
          get_snowflake_dialect().make_column(name, describe_translated_type(type)));
    }
    return preview;
  }

  bool is_encoded_type(const DataType& type) const override {
    return std::ranges::contains(
        std::array{TypeKind::TimestampTz, TypeKind::Variant, TypeKind::Array},
        get_represented_kind(type));
  }

  std::string render_encoding(const Column& column, const DataType& type) const override {
    const TypeKind kind = get_represented_kind(type);
    const bool is_json_text = kind != TypeKind::TimestampTz &&
                              (column.type.name == "VARCHAR" || column.type.name == "JSON");
    const std::string name = column.get_quoted_name();
    const std::string expression =
        fmt::format("cast({} as {})", is_json_text ? fmt::format("parse_json({})", name) : name,
                    translation::render_snowflake_type(kind));
    const translation::ExpressionSource source{
        .columns = {
            {.name = column.name, .duckdb_type = is_json_text ? "VARCHAR" : column.type.name}}};
    const translation::Translation translated = translation::translate_expressions(
        expression, {&source, 1}, {}, SessionCatalog(nullptr, StoredFunctions()));
    require_translation(translated, expression);
    if (kind != TypeKind::TimestampTz || translated.columns.at(0).type.is(kind)) {
      return translated.sql;
    }
    // The translation omits an offset that is known to be zero.
    return fmt::format(
        "case when {} is not null then struct_pack(instant := {}, offset_minutes := 0) end", name,
        translated.sql);
  }
};

}  // namespace

const SqlTranslator& get_snowflake_translator() {
  static const SnowflakeTranslator translator;
  return translator;
}

translation::Session make_initial_state(const Target& target) {
  const auto get_name = [&](std::string_view field) {
    return to_upper(target.visible.get_value(field).to_str());
  };
  return {.database = get_name("database"),
          .schema = get_name("schema"),
          .time_zone = find_time_zone(target).value_or(translation::Session().time_zone),
          .user = get_name("user"),
          .role = get_name("role"),
          .warehouse = get_name("warehouse")};
}

DataType describe_translated_type(const translation::Type& type) {
  return type.is(TypeKind::Unknown)
             ? DataType()
             : get_snowflake_translator().get_source_type(
                   get_duckdb_dialect().parse_type(translation::render_duckdb_type(type)));
}

Error make_rejection_error(const translation::Rejection& rejection, std::string_view sql) {
  const std::string_view prefix = sql.substr(0, rejection.span.begin);
  const std::size_t line_start = prefix.rfind('\n') + 1;
  Error error({.line = static_cast<int>(std::ranges::count(prefix, '\n')) + 1,
               .column = static_cast<int>(prefix.size() - line_start) + 1},
              rejection.message);
  const std::string_view rest = sql.substr(line_start);
  error.excerpt = rest.substr(0, rest.find_first_of("\r\n"));
  error.kind = ErrorKind::Database;
  if (rejection.kind == translation::RejectionKind::Unsupported) {
    error.code = ErrorCode::UntranslatableSql;
  }
  return error;
}

void require_translation(const translation::Translation& translated, std::string_view sql) {
  // A missing table is the cause of every rejection for an unknown type.
  const bool has_cause = std::ranges::any_of(translated.rejections, [](const auto& rejection) {
    return rejection.kind != translation::RejectionKind::NeedsType;
  });
  std::vector<Error> errors;
  for (const translation::Rejection& rejection : translated.rejections) {
    if (!has_cause || rejection.kind != translation::RejectionKind::NeedsType) {
      errors.push_back(make_rejection_error(rejection, sql));
    }
  }
  throw_collected_errors(std::move(errors));
}

}  // namespace drumlin
