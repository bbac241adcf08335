#include "compiler/compiled_query.h"

#include <fmt/format.h>

#include "common/files.h"
#include "common/log.h"
#include "compiler/compile_node.h"
#include "compiler/python_model.h"
#include "context/contract.h"
#include "context/node_files.h"
#include "planner/schema_change.h"
#include "sql/expression.h"

namespace drumlin {
namespace {

/// A translation may omit the encoding of a value whose source type has a simpler form, such as a
/// timestamp whose offset is known. Returns `query` with each encoding that the contract
/// declares.
std::string encode_contract_columns(NodeRun& run, std::string query) {
  if (!has_contract(run.node) || run.node.is_ephemeral()) {
    return query;
  }
  const Dialect& dialect = run.session.get_dialect();
  const SqlTranslator& translator = *dialect.get_translator();
  std::vector<std::string> replacements;
  for (const auto& [declared, actual] :
       diff_columns(resolve_contract_columns(run.node, run.session),
                    run.session.describe_query(query))
           .shared) {
    if (declared.type != actual.type && translator.is_encoded_type(declared.type) &&
        dialect.get_contract_type_class(declared.type) ==
            dialect.get_contract_type_class(actual.type)) {
      replacements.push_back(fmt::format(
          "{} as {}", translator.render_encoding(actual, declared.type), actual.get_quoted_name()));
    }
  }
  return replacements.empty()
             ? query
             : fmt::format("select * replace ({}) from {} as encoded",
                           join_strings(replacements, ", "), parenthesize_query(query));
}

}  // namespace

CompiledQuery::CompiledQuery(NodeRun& run, std::string_view variant)
    : run_(run),
      variant_(variant),
      source_(compile_source(run, variant, is_translating(run.session) ? &source_map_ : nullptr)) {}

std::string CompiledQuery::translate_query() const {
  if (is_python_model(run_.node)) {
    return run_python_model(run_);
  }
  if (!is_translating(run_.session)) {
    return source_;
  }
  try {
    run_.translated_sql =
        encode_contract_columns(run_, drumlin::translate_query(run_.session, source_));
  } catch (Error& error) {
    std::error_code ignored;
    std::filesystem::remove(get_translation_path(), ignored);
    locate_errors(source_, error);
    throw;
  }
  write_file_if_changed(get_translation_path(), mask_secrets(*run_.translated_sql + "\n"));
  return *run_.translated_sql;
}

QueryResult CompiledQuery::execute_sql(std::string_view sql, std::size_t max_rows) const {
  try {
    return execute_source_sql(run_.session, sql, max_rows);
  } catch (Error& error) {
    locate_errors(sql, error);
    throw;
  }
}

TranslationPreview CompiledQuery::preview_translation(const PreviewContext& context) const {
  TranslationPreview preview =
      run_.session.get_dialect().get_translator()->preview_query(source_, context);
  if (preview.sql) {
    write_file_if_changed(get_translation_path(), mask_secrets(*preview.sql + "\n"));
  } else {
    std::error_code ignored;
    std::filesystem::remove(get_translation_path(), ignored);
  }
  for (Error& error : preview.errors) {
    locate_errors(source_, error);
  }
  return preview;
}

void CompiledQuery::locate_errors(std::string_view sql, Error& error) const {
  for (Error& additional : error.additional_errors) {
    locate_errors(sql, additional);
  }
  const std::size_t start = sql.find(source_);
  if (!is_translating(run_.session) || !error.location.file.empty() || error.location.line == 0 ||
      start == std::string_view::npos) {
    return;
  }
  const std::size_t offset = find_location_offset(sql, error.location);
  if (offset < start || offset > start + source_.size()) {
    return;
  }
  SourcePosition position = source_map_.locate_offset(offset - start);
  if (!position.is_verbatim) {
    error.trace.push_back(fmt::format("in the rendered SQL: {}", trim_whitespace(error.excerpt)));
  }
  error.location = std::move(position.location);
  error.excerpt = std::move(position.excerpt);
}

std::filesystem::path CompiledQuery::get_translation_path() const {
  const Project& project = run_.scope.project;
  return get_node_output_path(project, run_.node, "compiled", variant_)
      .replace_extension(fmt::format(".{}.sql", project.target.adapter->get_engine_type()));
}

std::size_t find_location_offset(std::string_view text, const Location& location) {
  std::size_t line_start = 0;
  for (int line = 1; line < location.line && text.find('\n', line_start) != std::string_view::npos;
       ++line) {
    line_start = text.find('\n', line_start) + 1;
  }
  return line_start + static_cast<std::size_t>(std::max(location.column, 1)) - 1;
}

}  // namespace drumlin
