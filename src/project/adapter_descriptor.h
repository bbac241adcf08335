#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sql/relation.h"
#include "value/value.h"

namespace drumlin {

// The adapter layer defines these. This layer only passes them on.
class Dialect;
class ValueCodec;
class Warehouse;

struct Target;

/// A file that the build embeds in the executable.
struct EmbeddedFile {
  std::string_view path;
  std::string_view text;
};

/// The fields of a target in profiles.yml.
struct ProfileSchema {
  Dict aliases;   ///< Maps each alias of a field to its canonical name.
  Dict defaults;  ///< Default values of fields.
  std::vector<std::string> required;
  std::vector<std::string> visible;  ///< The fields that `target` exposes.
  /// Returns the database name for a profile that omits it. May be null.
  std::string (*default_database)(const Dict& profile) = nullptr;
};

/// Everything that drumlin knows about one type of warehouse. src/adapters/NAME/descriptor.cpp
/// defines it.
struct AdapterDescriptor {
  /// Returns the type of the warehouse that executes the SQL and stores the rows.
  const std::string& get_engine_type() const { return host_type.empty() ? type : host_type; }

  std::string type;  ///< The value of `target.type`, by which macros are dispatched.
  /// Set if the adapter emulates `type` on another warehouse. A profile then selects it with
  /// `type: HOST_TYPE` and `dialect: TYPE`.
  std::string host_type;
  const Dialect& dialect;
  const ValueCodec& value_codec;
  /// Does not connect. An unsupported setting is rejected when the first connection is opened.
  std::unique_ptr<Warehouse> (*make_warehouse)(const Target& target);
  /// Creates an in-memory warehouse that reads files on behalf of the others. Null for all adapters
  /// but one.
  std::unique_ptr<Warehouse> (*make_file_reader)() = nullptr;
  /// Returns `target` without the settings that would make connecting write something. May be null.
  Target (*make_read_only_target)(Target target) = nullptr;
  /// Whether to connect in the background while the project is parsed. Null means never.
  bool (*should_prefetch_connection)(const Target& target) = nullptr;
  std::span<const EmbeddedFile> macro_files;
  /// Another adapter's macro files that this one also uses.
  std::vector<EmbeddedFile> inherited_macro_files;
  ProfileSchema profile;
  Quoting quoting;  ///< The default of the `quoting` setting.
  bool quoted_names_ignore_case = false;
  /// The materializations that dbt's adapter implements, which take precedence over a project's
  /// `default` implementation.
  std::vector<std::string> materializations;
};

/// The adapters that the program is built with. It does not own them.
class AdapterRegistry {
 public:
  explicit AdapterRegistry(std::vector<const AdapterDescriptor*> adapters)
      : adapters_(std::move(adapters)) {}

  /// Returns null if `type` is not supported.
  const AdapterDescriptor* find_adapter(std::string_view type) const;
  /// Returns the adapters that emulate another warehouse on `host_type`.
  std::vector<const AdapterDescriptor*> list_emulating_adapters(std::string_view host_type) const;
  /// Throws if `type` is not supported.
  const AdapterDescriptor& require_adapter(std::string_view type) const;
  /// Returns the adapter that has `make_file_reader`, or null if there is none.
  const AdapterDescriptor* find_file_reader_adapter() const;

  std::vector<std::string> list_types() const;

 private:
  std::vector<const AdapterDescriptor*> adapters_;
};

}  // namespace drumlin
