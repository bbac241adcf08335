#pragma once

#include <memory>

#include "analysis/project_analysis.h"
#include "common/once.h"
#include "compiler/compiled_query.h"

namespace drumlin {

/// Writes the translations of nodes whose parents may not be built. Thread-safe.
class TranslationWriter {
 public:
  /// `warehouse` is null if the command must not connect.
  explicit TranslationWriter(Warehouse* warehouse);

  /// Writes the translation of `compiled`, the SQL of `run`, or warns of each error in it.
  void write_translation(NodeRun& run, const CompiledQuery& compiled);

 private:
  std::unique_ptr<Warehouse> read_only_warehouse_;
  OnceCell<std::unique_ptr<ProjectAnalysis>> analysis_;
};

}  // namespace drumlin
