#include "adapters/snowflake/stage.h"

#include <fmt/format.h>

#include <algorithm>

#include "adapters/snowflake/catalog.h"
#include "adapters/snowflake/snowflake.h"
#include "adapters/snowflake/types.h"
#include "sql/data_type.h"

namespace drumlin {
namespace {

std::string render_snowflake_literal(std::string_view text) {
  return get_snowflake_dialect().render_literal(text);
}

std::string render_stage_location(const StagePath& stage_path, std::string_view path) {
  return render_snowflake_literal(fmt::format("@{}/{}", stage_path.stage.render_name(), path));
}

/// Parses the stage name in `source_text`, and takes the missing qualifiers from `schema`.
Relation resolve_stage_name(std::string_view source_text, Relation schema) {
  std::vector<std::string> parts;
  SqlLexer lexer(source_text.substr(1), standard_lexical_rules);
  while (const std::optional<SqlToken> token = lexer.read_token()) {
    if (!token->matches_word(".")) {
      parts.emplace_back(token->text);
    }
  }
  if (parts.empty() || parts.size() > 3 || !std::ranges::all_of(parts, [](const std::string& part) {
        return as_identifier(part).has_value();
      })) {
    throw Error(fmt::format("{} is not a named stage", source_text))
        .with_hint("write @stage/path or @schema.stage/path");
  }
  schema.identifier = parts.back();
  schema.schema = parts.size() > 1 ? parts[parts.size() - 2] : schema.schema;
  schema.database = parts.size() > 2 ? parts.front() : schema.database;
  schema.quoted = {{.database = parts.size() < 3, .schema = parts.size() < 2, .identifier = false},
                   schema.quoted.quote};
  return to_stored_relation(schema);
}

std::string render_format_options(const StageReadRequest& request) {
  if (request.format == "csv") {
    return fmt::format(
        "parse_header = true field_delimiter = {} field_optionally_enclosed_by = '\"' "
        "escape_unenclosed_field = none skip_blank_lines = true",
        render_snowflake_literal(request.delimiter.value_or(",")));
  }
  return request.format == "parquet" ? "use_logical_type = true binary_as_text = false" : "";
}

/// INFER_SCHEMA accepts only a named file format.
void create_file_format(Login& login, const std::string& name, const StageReadRequest& request) {
  try {
    login.execute_logged_statement(
        fmt::format("create or replace temporary file format {} type = {} {}", name, request.format,
                    render_format_options(request)));
  } catch (Error& error) {
    if (get_error_code(error) == SnowflakeCode::InsufficientPrivileges) {
      error.hint =
          fmt::format("loading from a stage needs the privilege CREATE FILE FORMAT on schema {}",
                      request.target.with_identifier("").get_label());
    }
    throw;
  }
}

/// Widens the `inferred` type so that it can hold the values of later files.
std::string widen_stage_type(const std::string& inferred) {
  const DataType type = get_snowflake_dialect().parse_type(inferred);
  return format_snowflake_type(
      type.category == TypeCategory::Text ? "TEXT" : get_snowflake_base_type(inferred),
      {.scale = type.scale});
}

/// Returns a regular expression for the text that converts to `type` losslessly. Empty for a
/// type that is not parsed from text.
std::string_view get_lossless_pattern(const DataType& type) {
  switch (type.category) {
    case TypeCategory::Decimal:
    case TypeCategory::Float:
      return "[-+]?(0|[1-9][0-9]*)?([.][0-9]*)?([eE][-+]?[0-9]+)?";
    case TypeCategory::Date:
      return "[0-9]{4}-[0-9]{2}-[0-9]{2}";
    case TypeCategory::Time:
      return "[0-9:.]+";
    case TypeCategory::Timestamp:
      return "[0-9]{4}-[0-9]{2}-[0-9]{2}([ T][0-9:.]+)?Z?";
    default:
      return type.name == "BOOLEAN" ? "true|false|True|False|TRUE|FALSE" : "";
  }
}

/// Returns a query that casts each column that was copied as text to its type in `inferred`, if the
/// cast is lossless for all rows.
StageRows cast_inferred_columns(Login& login, const Relation& table, const Columns& copied,
                                const Columns& inferred) {
  std::vector<std::string> mismatch_counts;
  mismatch_counts.reserve(copied.size());
  for (std::size_t i = 0; i < copied.size(); ++i) {
    mismatch_counts.push_back(
        copied[i] == inferred[i]
            ? "0"
            : fmt::format("count_if(not regexp_like({}, {}))", copied[i].get_quoted_name(),
                          render_snowflake_literal(get_lossless_pattern(inferred[i].type))));
  }
  const QueryResult counted =
      copied == inferred
          ? QueryResult()
          : login.execute_logged_statement(fmt::format(
                "select {} from {}", join_strings(mismatch_counts, ", "), table.render_name()));
  StageRows rows;
  std::vector<std::string> values;
  for (std::size_t i = 0; i < copied.size(); ++i) {
    const bool is_cast = copied[i] != inferred[i] && !counted.rows.at(0)[i].is_truthy();
    rows.columns.push_back(is_cast ? inferred[i] : copied[i]);
    values.push_back(is_cast ? fmt::format("cast({0} as {1}) as {0}", copied[i].get_quoted_name(),
                                           inferred[i].type)
                             : copied[i].get_quoted_name());
  }
  rows.query = fmt::format("select {} from {}", join_strings(values, ", "), table.render_name());
  return rows;
}

}  // namespace

StagePath find_snowflake_stage(Login& login, std::string_view source_text,
                               std::span<const Relation> schemas) {
  for (const Relation& schema : schemas) {
    const Relation stage = resolve_stage_name(source_text, schema);
    const QueryResult listing =
        query_if_exists(login, fmt::format("show stages like {} in schema {}",
                                           render_snowflake_literal(stage.identifier),
                                           stage.with_identifier("").render_name()));
    for (const List& row : listing.rows) {
      if (get_result_cell(listing, row, "name") == stage.identifier) {
        const Value url = get_result_cell(listing, row, "url");
        return {.source_text = std::string(source_text),
                .stage = stage,
                .url = url.is_truthy() ? url.to_str() : ""};
      }
    }
  }
  throw Error(fmt::format("the stage {} does not exist, or this role may not use it", source_text))
      .with_hint("name it in full, as @database.schema.stage/path");
}

std::vector<StageFile> list_snowflake_stage(Login& login, const StagePath& prefix,
                                            StringMap<std::string>& file_paths) {
  if (prefix.path.find_first_of("*?") != std::string::npos) {
    throw Error(fmt::format("{}/{} has a wildcard, which is not supported in a stage path",
                            prefix.source_text, prefix.path))
        .with_hint("use a path prefix, such as @landing/orders/");
  }
  std::vector<StageFile> files;
  for (const List& row :
       login.execute_logged_statement("list " + render_stage_location(prefix, prefix.path)).rows) {
    // LIST puts an external stage's URL before each path, and an internal one's name.
    const std::string listed = row[0].to_str();
    const std::string_view suffix = std::string_view(listed).substr(
        prefix.url.empty() ? listed.find('/') + 1 : prefix.url.size());
    const std::string_view path = suffix.substr(suffix.starts_with('/') ? 1 : 0);
    if (!path.empty() && !path.ends_with('/')) {
      files.push_back({.name = fmt::format("{}/{}", prefix.source_text, path),
                       .size = row[1].as_int(),
                       .digest = row[2].is_truthy()
                                     ? row[2].to_str()
                                     : fmt::format("{} {}", row[1].to_str(), row[3].to_str())});
      file_paths[files.back().name] = suffix;
    }
  }
  std::ranges::sort(files, {}, &StageFile::name);
  return files;
}

StageRows copy_from_stage(Login& login, const StagePath& file, const StageReadRequest& request) {
  const Dialect& dialect = get_snowflake_dialect();
  const std::string format =
      dialect.make_temporary_relation(request.target, "__format").render_name();
  create_file_format(login, format, request);
  // Snowflake adds no separator between an external stage's URL and a name in FILES.
  const std::string location = file.url.empty()
                                   ? render_stage_location(file, "")
                                   : render_snowflake_literal("@" + file.stage.render_name());
  const QueryResult schema = login.execute_logged_statement(
      fmt::format("select column_name, type from table(infer_schema(location => {}, "
                  "files => ({}), file_format => {}, "
                  "ignore_case => true)) order by order_id",
                  location, render_snowflake_literal(file.path), render_snowflake_literal(format)));
  if (schema.rows.empty()) {
    return {};
  }

  const DataType text = dialect.parse_type(format_snowflake_type("TEXT"));
  Columns inferred;
  Columns copied;
  for (const List& row : schema.rows) {
    Column column = dialect.make_column(row[0].to_str(), widen_stage_type(row[1].to_str()));
    const bool is_copied_as_text =
        request.format == "csv" ||
        (request.format == "json" &&
         (column.type.is_date_or_timestamp() || column.type.category == TypeCategory::Time));
    const Column* stored = find_column(request.stored_columns, column.name);
    if (is_copied_as_text && (get_lossless_pattern(column.type).empty() ||
                              (stored != nullptr && stored->type.category == TypeCategory::Text))) {
      column.type = text;
    }
    copied.push_back(dialect.make_column(column.name, is_copied_as_text ? text : column.type));
    inferred.push_back(std::move(column));
  }

  const Relation table = dialect.make_temporary_relation(request.target, "__dbt_file");
  login.execute_logged_statement(dialect.render_step(CreateTable{
      .table = table, .definition = {.columns = copied}, .temporary = true, .replace = true}));
  const QueryResult copy_result = login.execute_logged_statement(
      fmt::format("copy into {} from {} files = ({}) file_format = (format_name = {}) "
                  "match_by_column_name = case_insensitive on_error = abort_statement",
                  table.render_name(), location, render_snowflake_literal(file.path),
                  render_snowflake_literal(format)));
  // If COPY finds no file it succeeds, with a result that has only a status column.
  if (copy_result.rows.empty() ||
      !get_result_cell(copy_result, copy_result.rows.front(), "rows_loaded").has_value()) {
    throw Error(fmt::format("COPY INTO found no file at {}", request.name));
  }
  return cast_inferred_columns(login, table, copied, inferred);
}

}  // namespace drumlin
