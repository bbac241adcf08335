#include "materialization/reuse.h"

#include "compiler/python_model.h"
#include "materialization/logic_tracking.h"

namespace drumlin {

std::string get_tracked_query(const NodeRun& run, const CompiledQuery& compiled) {
  const ModelConfig& config = run.get_config();
  return config.has_hooks() || config.sql_header || is_python_model(run.node)
             ? compiled.get_source()
             : compiled.translate_query();
}

bool try_reuse_relation(NodeRun& run, NodeRefresh& refresh) {
  if (!refresh.try_reuse()) {
    return false;
  }
  if (is_full_rebuild(run)) {
    record_rebuild(run.scope, run.session, run.node);
  }
  run.session.get_protocol().commit_writes();  // A template may have opened a transaction.
  return true;
}

}  // namespace drumlin
