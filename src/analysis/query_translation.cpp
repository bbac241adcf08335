#include "analysis/query_translation.h"

#include <fmt/format.h>

#include "analysis/definition_locations.h"

namespace drumlin {
namespace {

/// The translator qualifies every name, also that of an ephemeral parent's CTE.
Relation remove_cte_qualifiers(const Relation& relation) {
  return to_lower(relation.identifier).starts_with("__dbt__cte__")
             ? Relation{.identifier = relation.identifier}
             : relation;
}

}  // namespace

PreviewContext make_preview_context(const ProjectAnalysis& project, Session* session,
                                    TemplateSession::Predictor predict_relation) {
  const auto find_columns = [predict = std::move(predict_relation)](const Relation& relation) {
    const SchemaPointer schema = predict(remove_cte_qualifiers(relation)).schema;
    return schema != nullptr && !schema->is_open ? std::optional(schema->columns) : std::nullopt;
  };
  return {.target = project.get_scope().project.target,
          .session = session,
          .find_columns = find_columns,
          .may_create_function = [&project](std::string_view name) {
            return project.get_hazards().may_create_function(name);
          }};
}

std::vector<Error> find_untranslatable_hooks(NodeRun& run, const PreviewContext& context) {
  const SqlTranslator& translator = *context.target.adapter->dialect.get_translator();
  std::vector<Error> errors;
  for (const std::string& hook : get_all_hook_templates(run.node)) {
    std::string sql;
    try {
      sql = run.context.render_text(hook);
    } catch (const Error&) {
      continue;
    }
    for (const std::string_view statement :
         split_statements(sql, translator.get_source_dialect().get_lexical_rules())) {
      // Any other error may depend on what an earlier statement creates.
      for (const Error& error : translator.preview_query(statement, context).errors) {
        if (error.code == ErrorCode::UntranslatableSql) {
          errors.push_back(make_error_at(locate_node(run.scope.project, run.node), error.code,
                                         fmt::format("in a hook: {}", error.message)));
        }
      }
    }
  }
  return errors;
}

}  // namespace drumlin
