#pragma once

#include <vector>

#include "jinja/template.h"
#include "project/adapter_descriptor.h"

namespace drumlin {

/// Returns the shared built-in macro files and those of `adapter`, ordered by path.
std::vector<SourcePtr> get_builtin_macro_files(const AdapterDescriptor& adapter);

}  // namespace drumlin
