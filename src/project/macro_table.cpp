#include "project/macro_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace drumlin {
namespace {

constexpr std::array<std::string_view, 4> macro_tags = {"macro", "test", "data_test",
                                                        "materialization"};
constexpr std::array<std::string_view, 10> core_materializations = {
    "view", "table", "incremental", "materialized_view", "snapshot", "seed",
    "test", "unit",  "clone",       "function"};

/// Extracts the adapter name from a block header such as `, adapter='duckdb'` or `, default`.
std::string_view parse_materialization_adapter(std::string_view header) {
  const std::size_t open = header.find_first_of("'\"", header.find("adapter"));
  if (open == std::string_view::npos) {
    return "default";
  }
  return header.substr(open + 1, header.find(header[open], open + 1) - open - 1);
}

std::string get_macro_name(const Block& block) {
  if (block.tag == "macro") {
    return std::string(block.name);
  }
  if (block.tag == "materialization") {
    return fmt::format("materialization_{}_{}", block.name,
                       parse_materialization_adapter(block.header));
  }
  return fmt::format("test_{}", block.name);
}

}  // namespace

MacroTable::MacroTable(std::string root_package, StringMap<std::vector<std::string>> search_orders,
                       std::vector<std::string> adapter_prefixes,
                       std::vector<std::string> adapter_materializations)
    : root_package_(std::move(root_package)),
      search_orders_(std::move(search_orders)),
      adapter_prefixes_(std::move(adapter_prefixes)),
      adapter_materializations_(std::move(adapter_materializations)) {}

void MacroTable::add_file(std::string_view package, const SourcePtr& source,
                          std::string_view prefix) {
  const std::string_view text = trim_whitespace(source->text);
  for (Block& block : find_blocks(*source, macro_tags)) {
    // A block includes the whitespace that its tags strip, but dbt trims both ends of the file.
    block.full_text = {std::max(block.full_text.begin(), text.begin()),
                       std::min(block.full_text.end(), text.end())};
    std::string name = get_macro_name(block);
    if (const MacroEntry* other = find_in_package(package, name)) {
      throw Error({source->path, block.line},
                  fmt::format("package '{}' has two macros named '{}'; the other is at {}:{}",
                              package, name, other->source->path, other->block.line))
          .with_hint("rename or remove one of them")
          .with_kind(ErrorKind::Compilation);
    }
    if (!has_package(package)) {
      package_order_.emplace_back(package);
    }
    entries_.push_back({.name = name,
                        .package = std::string(package),
                        .unique_id = fmt::format("macro.{}.{}", package, name),
                        .source = source,
                        .block = block,
                        .macro = Macro(source, block, name),
                        .original_file_path = source->path.substr(prefix.size())});
    by_package_[std::string(package)].emplace(std::move(name), &entries_.back());
  }
}

const MacroEntry* MacroTable::find_in_package(std::string_view package,
                                              std::string_view name) const {
  const auto macros = by_package_.find(package);
  if (macros == by_package_.end()) {
    return nullptr;
  }
  const auto found = macros->second.find(name);
  return found == macros->second.end() ? nullptr : found->second;
}

bool MacroTable::has_package(std::string_view package) const {
  return by_package_.contains(package);
}

const MacroEntry* MacroTable::find_macro(std::string_view from_package,
                                         std::string_view name) const {
  const MacroEntry* entry = nullptr;
  if (from_package != builtin_package && from_package != root_package_) {
    entry = find_in_package(from_package, name);
  }
  if (entry == nullptr) {
    entry = find_in_package(root_package_, name);
  }
  return entry != nullptr ? entry : find_in_package(builtin_package, name);
}

const MacroEntry* MacroTable::dispatch_macro(std::string_view from_package, std::string_view name,
                                             std::string_view macro_namespace) const {
  // An empty package name selects the search order of an unqualified name.
  std::vector<std::string_view> packages = {""};
  if (const auto order = search_orders_.find(macro_namespace); order != search_orders_.end()) {
    packages.assign(order->second.begin(), order->second.end());
  } else if (has_package(macro_namespace)) {
    packages = {root_package_, macro_namespace};
  }
  std::string full_name;
  for (const std::string_view package : packages) {
    for (const std::string& prefix : adapter_prefixes_) {
      full_name.assign(prefix).append("__").append(name);
      if (const MacroEntry* entry = package.empty() ? find_macro(from_package, full_name)
                                                    : find_in_package(package, full_name)) {
        return entry;
      }
    }
  }
  return nullptr;
}

const MacroEntry* MacroTable::find_override(std::string_view from_package,
                                            std::string_view name) const {
  const MacroEntry* entry = find_macro(from_package, name);
  if (entry == nullptr || entry->is_builtin()) {
    entry = dispatch_macro(from_package, name, builtin_package);
  }
  return entry != nullptr && !entry->is_builtin() ? entry : nullptr;
}

const MacroEntry* MacroTable::find_materialization(std::string_view /*from_package*/,
                                                   std::string_view name) const {
  const bool has_adapter_implementation = std::ranges::contains(adapter_materializations_, name);
  const bool allows_package_override =
      packages_replace_materializations ||
      !(has_adapter_implementation || std::ranges::contains(core_materializations, name));
  // Unlike other macros, a materialization from any package is visible to every node.
  for (const std::string& prefix : adapter_prefixes_) {
    const std::string full_name = fmt::format("materialization_{}_{}", name, prefix);
    if (const MacroEntry* entry = find_in_package(root_package_, full_name)) {
      return entry;
    }
    for (const std::string& package : package_order_) {
      const MacroEntry* entry = find_in_package(package, full_name);
      if (allows_package_override && entry != nullptr && !entry->is_builtin()) {
        return entry;
      }
    }
    if (has_adapter_implementation) {
      break;
    }
  }
  return nullptr;
}

}  // namespace drumlin
