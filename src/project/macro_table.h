#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "common/text.h"
#include "jinja/template.h"

namespace drumlin {

/// The package name of the built-in macros of every warehouse.
inline constexpr std::string_view builtin_package = "dbt";

/// A macro, named as in dbt: a `test` block is `test_NAME`, and a `materialization` block is
/// `materialization_NAME_ADAPTER`.
struct MacroEntry {
  std::string name;
  std::string package;
  std::string unique_id;
  SourcePtr source;
  Block block;
  Macro macro;
  Dict properties;  ///< From a properties file: `description`, `arguments`, `meta`...
  std::string original_file_path;  ///< Relative to its package.

  bool is_builtin() const { return package == builtin_package; }
};

/// The macros of the project, its packages and drumlin, with dbt's resolution rules. Lookups return
/// null if there is no match. Read-only after loading, and therefore thread-safe.
class MacroTable {
 public:
  MacroTable() = default;
  /// `search_orders` is the root project's `dispatch`; `adapter_prefixes` ends with `default`.
  MacroTable(std::string root_package, StringMap<std::vector<std::string>> search_orders,
             std::vector<std::string> adapter_prefixes,
             std::vector<std::string> adapter_materializations);

  /// Adds the macro, test and materialization blocks of `source`. Throws if `package` already
  /// defines one of the names. `prefix` is the package's directory at the start of the source's
  /// path.
  void add_file(std::string_view package, const SourcePtr& source, std::string_view prefix = "");

  const MacroEntry* find_in_package(std::string_view package, std::string_view name) const;
  bool has_package(std::string_view package) const;

  /// Resolves an unqualified `name` by searching `from_package`, the root project and the built-in
  /// macros, in that order.
  const MacroEntry* find_macro(std::string_view from_package, std::string_view name) const;

  /// Resolves `adapter.dispatch(name, macro_namespace)`. `macro_namespace` may be empty.
  const MacroEntry* dispatch_macro(std::string_view from_package, std::string_view name,
                                   std::string_view macro_namespace) const;

  /// Returns the user's macro that overrides the built-in macro `name`, either directly or through
  /// dispatch.
  const MacroEntry* find_override(std::string_view from_package, std::string_view name) const;

  /// Returns the user-defined materialization `name`, or null if there is none or the built-in one
  /// takes precedence.
  const MacroEntry* find_materialization(std::string_view from_package,
                                         std::string_view name) const;

  const std::deque<MacroEntry>& get_entries() const { return entries_; }
  std::deque<MacroEntry>& get_entries() { return entries_; }

  bool packages_replace_materializations = false;

 private:
  std::string root_package_;
  StringMap<std::vector<std::string>> search_orders_;
  std::vector<std::string> adapter_prefixes_;
  std::vector<std::string> adapter_materializations_;
  std::deque<MacroEntry> entries_;
  StringMap<StringMap<const MacroEntry*>> by_package_;
  std::vector<std::string> package_order_;
};

}  // namespace drumlin
