#pragma once

#include <string_view>

#include "project/config_defaults.h"
#include "project/model_config.h"
#include "value/yaml.h"

namespace drumlin {

/// Returns the config with the settings in the YAML mapping `yaml`, over the defaults of `type`.
inline Config make_config(std::string_view yaml, ResourceType type = ResourceType::Model) {
  return {YamlDocument(yaml, "").get_root().as_dict(), &get_default_config(type)};
}

}  // namespace drumlin
