#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.h"
#include "jinja/template.h"
#include "project/config.h"
#include "sql/relation.h"

namespace drumlin {

enum class ResourceType : std::uint8_t {
  Model,
  Seed,
  Snapshot,
  Test,
  UnitTest,
  Analysis,
  Operation,
  SqlOperation,
  Function,
  Source,
  Exposure,
  Metric,
  SemanticModel,
  SavedQuery,
};

/// Returns dbt's name for `type`, such as `model` or `unit_test`.
std::string_view get_resource_type_name(ResourceType type);
std::optional<ResourceType> parse_resource_type(std::string_view name);

/// A column as a properties file describes it.
struct ColumnInfo {
  std::string name;
  std::string description;
  std::optional<std::string> data_type;
  std::optional<bool> quote;
  List constraints;  ///< Dicts with all of the manifest's keys.
  std::vector<std::string> tags;
  Value meta;  ///< A dict, or undefined for none.
  Dict extra;  ///< The manifest's other keys, where they differ from its defaults.
};

/// One call of `ref` or `function`.
struct RefCall {
  std::string name;
  std::string package;  ///< Empty if omitted.
  Value version;        ///< Undefined or none if omitted.
  Location location;
};

struct SourceCall {
  std::string source;
  std::string table;
  Location location;
};

/// The fields that are specific to an instance of a generic test.
struct GenericTest {
  std::string name;
  std::string package;  ///< The namespace in `dbt_utils.at_least_one`, or empty.
  Dict arguments;       ///< The manifest's `kwargs`: unrendered, with `model` and `column_name`.
  std::optional<std::string> column_name;
  std::string attached_node;
};

/// A resource that has a unique id and can be a vertex of the graph. Fields have the manifest's
/// names.
struct Node {
  ResourceType type = ResourceType::Model;
  std::string unique_id;
  std::string name;
  std::string package;
  std::vector<std::string> fqn;
  std::string path;
  std::string original_file_path;
  std::string patch_path;
  Location location;  ///< Where the user defined it.

  std::string language = "sql";
  std::string raw_code;
  std::optional<Template> code;  ///< The parsed `raw_code`, or nullopt if it needs no rendering.
  /// For `raw_code` that needs no rendering: its file, and its offset in that file.
  SourcePtr plain_source;
  std::size_t plain_code_offset = 0;
  std::string checksum;  ///< SHA-256, or empty for none.

  Config config;
  Dict unrendered_config;
  std::vector<std::string> tags;
  std::string description;
  std::vector<ColumnInfo> columns;

  /// Database, schema and alias (a source's identifier), with the quoting that applies.
  Relation relation;

  std::vector<RefCall> refs;
  std::vector<RefCall> functions;
  std::vector<SourceCall> sources;
  std::vector<std::string> depends_on_nodes;
  std::vector<std::string> depends_on_macros;

  std::string source_name;  ///< Set only for a source table.
  Value version;            ///< Set only for a versioned model, like `latest_version`.
  Value latest_version;
  std::optional<GenericTest> generic_test;

  /// The manifest's other keys for this type, in the manifest's form, where they differ from its
  /// defaults: a model's `constraints`, a source's `freshness`, `loaded_at_field` and `meta`, a
  /// unit test's `model`, `given`, `expect` and `overrides`, a seed's `root_path`, an exposure's
  /// `owner`...
  Dict extra;

  std::string_view get_materialization() const;
  bool is_ephemeral() const { return get_materialization() == "ephemeral"; }
  /// Returns true for a seed, a snapshot, or a model that is not ephemeral.
  bool has_relation() const;
};

}  // namespace drumlin
