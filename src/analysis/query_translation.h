#pragma once

#include <string_view>
#include <vector>

#include "adapter/translation.h"
#include "analysis/project_analysis.h"

// Applies the target's SqlTranslator, which these functions require, to nodes that are not built.
namespace drumlin {

/// Returns the context in which SQL reads the relations that `predict_relation` gives. `session` is
/// null if the command is offline.
PreviewContext make_preview_context(const ProjectAnalysis& project, Session* session,
                                    TemplateSession::Predictor predict_relation);

/// Returns the constructs without a translation in the hooks and the `sql_header` of `run.node`. A
/// hook that cannot be rendered before a build is skipped.
std::vector<Error> find_untranslatable_hooks(NodeRun& run, const PreviewContext& context);

}  // namespace drumlin
