#include "context/builtin_macros.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_set>

#include "common/text.h"

namespace drumlin {
namespace {

constexpr auto shared_files = std::to_array<EmbeddedFile>({
#include "embedded_macros.inc"
});

/// Returns `a, b` for the header `(a, b=1)`. Assumes that no default value of a dispatched macro
/// contains a comma.
std::string extract_parameter_names(std::string_view header) {
  const std::size_t open = header.find('(');
  std::vector<std::string> names =
      split_string(header.substr(open + 1, header.rfind(')') - open - 1), ", ");
  for (std::string& name : names) {
    name = name.substr(0, name.find('='));
  }
  return join_strings(names, ", ");
}

/// Generates a dispatching macro `NAME` for each `default__NAME` in `file`, unless `file` defines
/// `NAME`.
std::string generate_dispatcher_macros(const Source& file) {
  constexpr std::string_view prefix = "default__";
  constexpr std::array<std::string_view, 1> tags = {"macro"};
  const std::vector<Block> blocks = find_blocks(file, tags);
  std::unordered_set<std::string_view> defined_names;
  for (const Block& block : blocks) {
    defined_names.insert(block.name);
  }
  std::string text;
  for (const Block& block : blocks) {
    if (!block.name.starts_with(prefix)) {
      continue;
    }
    const std::string_view name = block.name.substr(prefix.size());
    // A generic test's dispatcher is its `test` block.
    if (!defined_names.contains(name) && !name.starts_with("test_")) {
      text += fmt::format(
          "{{% macro {0}{1} %}}{{{{ return(adapter.dispatch('{0}', 'dbt')({2})) }}}}{{% endmacro "
          "%}}\n",
          name, trim_whitespace(block.header), extract_parameter_names(block.header));
    }
  }
  return text;
}

}  // namespace

std::vector<SourcePtr> get_builtin_macro_files(const AdapterDescriptor& adapter) {
  std::vector<EmbeddedFile> embedded_files(shared_files.begin(), shared_files.end());
  embedded_files.append_range(adapter.macro_files);
  embedded_files.append_range(adapter.inherited_macro_files);
  std::ranges::sort(embedded_files, {}, &EmbeddedFile::path);
  std::vector<SourcePtr> files;
  for (const EmbeddedFile& embedded : embedded_files) {
    Source file{.path = fmt::format("dbt/{}", embedded.path), .text = std::string(embedded.text)};
    file.text += generate_dispatcher_macros(file);
    files.push_back(std::make_shared<const Source>(std::move(file)));
  }
  return files;
}

}  // namespace drumlin
