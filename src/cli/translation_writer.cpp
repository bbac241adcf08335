#include "cli/translation_writer.h"

#include <fmt/format.h>

#include "adapter/read_only.h"
#include "analysis/query_translation.h"
#include "common/log.h"

namespace drumlin {

TranslationWriter::TranslationWriter(Warehouse* warehouse)
    : read_only_warehouse_(warehouse != nullptr ? make_read_only_view(*warehouse) : nullptr) {}

void TranslationWriter::write_translation(NodeRun& run, const CompiledQuery& compiled) {
  ProjectAnalysis& analysis = *analysis_.get_or_compute([&] {
    return std::make_unique<ProjectAnalysis>(
        run.scope, read_only_warehouse_.get(),
        AnalysisOptions{.finds_errors = false, .is_silent = true});
  });
  Session* session = read_only_warehouse_ != nullptr ? &run.session : nullptr;
  const auto predict_relation = [&](const Relation& relation) {
    // A table is read as it is stored, which is what a run of only this node would translate.
    if (Columns stored = session != nullptr ? session->get_columns(relation) : Columns();
        !stored.empty()) {
      return PredictedRelation{.schema = std::make_shared<const TableSchema>(
                                   get_source_columns(session->get_dialect(), std::move(stored)))};
    }
    const Node* owner = analysis.find_relation_owner(relation);
    return PredictedRelation{.schema =
                                 owner != nullptr ? analysis.analyze_node(*owner).schema : nullptr};
  };
  const TranslationPreview preview =
      compiled.preview_translation(make_preview_context(analysis, session, predict_relation));
  for (const Error& error : preview.errors) {
    emit_warning("UntranslatableSql", fmt::format("{} cannot be translated: {}", run.node.name,
                                                  error.format_diagnostic()));
  }
}

}  // namespace drumlin
