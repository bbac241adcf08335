#include "graph/macro_calls.h"

#include <algorithm>

namespace drumlin {
namespace {

std::string get_string_argument(const Arguments& arguments, std::size_t position,
                                std::string_view name) {
  Value found = position < arguments.positional.size() ? arguments.positional[position] : Value();
  for (const auto& [argument_name, value] : arguments.named) {
    if (argument_name == name) {
      found = value;
    }
  }
  return found.is_string() ? found.as_string() : "";
}

const MacroEntry* resolve_macro_call(const MacroTable& macros, std::string_view package,
                                     const CallSite& call) {
  if (call.owner == "adapter" && call.name == "dispatch") {
    return macros.dispatch_macro(package, get_string_argument(call.constants, 0, "macro_name"),
                                 get_string_argument(call.constants, 1, "macro_namespace"));
  }
  return call.owner.empty() ? macros.find_macro(package, call.name)
                            : macros.find_in_package(call.owner, call.name);
}

}  // namespace

std::vector<const MacroEntry*> find_called_macros(const MacroTable& macros,
                                                  const MacroEntry& caller) {
  std::vector<const MacroEntry*> called;
  try {
    for (const CallSite& call : caller.macro.get_call_sites()) {
      const MacroEntry* macro = resolve_macro_call(macros, caller.package, call);
      if (macro != nullptr && macro != &caller && !std::ranges::contains(called, macro)) {
        called.push_back(macro);
      }
    }
  } catch (const Error&) {
    return {};
  }
  return called;
}

}  // namespace drumlin
