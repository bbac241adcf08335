#pragma once

#include <span>
#include <string_view>

#include "project/node.h"

// The manifest fields of each resource type, defined once for all output formats.
namespace drumlin {

/// A streaming writer for a JSON-like document.
class DocumentWriter {
 public:
  virtual ~DocumentWriter() = default;

  virtual void begin_object() = 0;
  virtual void end_object() = 0;
  virtual void begin_list() = 0;
  virtual void end_list() = 0;
  /// Writes the key of the next value. `write_key` accepts only fixed names that need no escaping.
  virtual DocumentWriter& write_key(std::string_view name) = 0;
  virtual DocumentWriter& write_escaped_key(std::string_view name) = 0;

  virtual void write_string(std::string_view text) = 0;
  /// Undefined is written as none.
  virtual void write_value(const Value& value) = 0;
  virtual void write_dict(const Dict& entries) = 0;
  virtual void write_config(const Config& config) = 0;
};

/// One key of a node's document.
struct NodeField {
  std::string_view key;
  void (*compute)(DocumentWriter&, const Node&) = nullptr;
  /// If `compute` is null, the value is the config of the same name if `mirrors_config` is set, and
  /// otherwise `fallback`.
  bool mirrors_config = false;
  Value fallback = Value::make_none();

  /// If set, converts the entry of `Node::extra` to the manifest's format.
  Value (*normalize)(const Node&, std::string_view key) = nullptr;

  /// If `normalize` is null, an entry of `Node::extra` takes precedence over the other sources.
  void write_field(DocumentWriter& out, const Node& node) const;
};

std::span<const NodeField> get_node_fields(const Node& node);

}  // namespace drumlin
