#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/error.h"
#include "value/value.h"

namespace drumlin {

/// A YAML 1.1 document, read as PyYAML's safe loader reads it.
class YamlDocument {
 public:
  /// Throws an Error with the line and column if `text` is malformed, or exceeds the limit on
  /// nesting or on alias expansion. The root of an empty document is none.
  YamlDocument(std::string_view text, std::string path);

  const Value& get_root() const { return root_; }

  /// Returns the location where `node` starts, if it is a string (including a key), list or dict of
  /// this document. For any other value, the location has only the file.
  Location locate_value(const Value& node) const;

 private:
  struct NodeLocation {
    Value node;
    int line = 0;
    int column = 0;
  };

  std::string path_;
  Value root_;
  std::vector<NodeLocation> node_locations_;
};

/// Returns the same text as PyYAML's `safe_dump`.
std::string to_yaml(const Value& value, bool sort_keys = false);

}  // namespace drumlin
