#include "project/adapter_descriptor.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/error.h"
#include "common/text.h"

namespace drumlin {

const AdapterDescriptor* AdapterRegistry::find_adapter(std::string_view type) const {
  const auto found = std::ranges::find_if(adapters_, [&](const AdapterDescriptor* adapter) {
    return adapter->type == type && adapter->host_type.empty();
  });
  return found == adapters_.end() ? nullptr : *found;
}

std::vector<const AdapterDescriptor*> AdapterRegistry::list_emulating_adapters(
    std::string_view host_type) const {
  std::vector<const AdapterDescriptor*> emulating = adapters_;
  std::erase_if(emulating,
                [&](const AdapterDescriptor* adapter) { return adapter->host_type != host_type; });
  return emulating;
}

const AdapterDescriptor& AdapterRegistry::require_adapter(std::string_view type) const {
  if (const AdapterDescriptor* adapter = find_adapter(type)) {
    return *adapter;
  }
  throw Error(fmt::format("drumlin does not support a warehouse of type '{}'", type))
      .with_hint(
          fmt::format("set the profile's type to one of: {}", join_strings(list_types(), ", ")));
}

const AdapterDescriptor* AdapterRegistry::find_file_reader_adapter() const {
  const auto found = std::ranges::find_if(adapters_, [](const AdapterDescriptor* adapter) {
    return adapter->make_file_reader != nullptr;
  });
  return found == adapters_.end() ? nullptr : *found;
}

std::vector<std::string> AdapterRegistry::list_types() const {
  std::vector<std::string> types;
  types.reserve(adapters_.size());
  for (const AdapterDescriptor* adapter : adapters_) {
    if (adapter->host_type.empty()) {
      types.push_back(adapter->type);
    }
  }
  return types;
}

}  // namespace drumlin
