#include "execution/node_actions.h"

#include "compiler/compile_node.h"
#include "compiler/python_model.h"
#include "materialization/materialize.h"
#include "testing/test_runners.h"

namespace drumlin {

void build_node(NodeRun& run) {
  if (is_python_model(run.node)) {
    prepare_python_model(run);
  }
  switch (run.node.type) {
    case ResourceType::Model:
    case ResourceType::Seed:
    case ResourceType::Snapshot:
    case ResourceType::Function:
      if (run.node.is_ephemeral()) {
        compile_source(run);
      } else {
        materialize_node(run);
      }
      break;
    case ResourceType::Test:
      run_data_test(run);
      break;
    case ResourceType::UnitTest:
      run_unit_test(run);
      break;
    default:
      run.outcome = {.status = Status::NoOp, .message = "NO-OP", .failures = 0};
  }
}

std::optional<CompiledQuery> compile_node_only(NodeRun& run) {
  run.outcome.message.clear();
  if (run.node.type != ResourceType::Seed) {
    return CompiledQuery(run);
  }
  return std::nullopt;
}

}  // namespace drumlin
