#include "context/fixed_time_render.h"

#include "common/deterministic_render.h"
#include "value/python/python_library.h"

namespace drumlin {

std::optional<std::string> render_at_fixed_time(NodeContext& context,
                                                const FixedRenderInputs& inputs,
                                                const std::function<void()>& prepare_context) {
  const ScopedDeterministicRender deterministic_render(inputs.current_time);
  context.set_incremental(inputs.is_incremental);
  context.define_global("run_started_at", make_datetime(inputs.current_time, true));
  context.define_global("invocation_id", inputs.invocation_id);
  try {
    if (prepare_context) {
      prepare_context();
    }
    return context.render_node();
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace drumlin
