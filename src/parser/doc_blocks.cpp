#include "parser/doc_blocks.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>

#include "common/parallel.h"
#include "project/settings.h"

namespace drumlin {
namespace {

constexpr std::array<std::string_view, 1> docs_tag = {"docs"};

struct LocatedDocBlock {
  DocBlock block;
  Location location;
};

std::string make_doc_id(std::string_view package, std::string_view name) {
  return fmt::format("doc.{}.{}", package, name);
}

std::vector<LocatedDocBlock> read_doc_blocks(const ProjectFile& file) {
  const SourcePtr source = file.read_source();
  std::vector<LocatedDocBlock> blocks;
  for (const Block& block : find_blocks(*source, docs_tag)) {
    NoGlobals globals;
    const std::string text = has_template_syntax(block.body)
                                 ? Template(source, block.body).render_text(globals)
                                 : std::string(block.body);
    blocks.push_back({{.unique_id = make_doc_id(file.package->name, block.name),
                       .name = std::string(block.name),
                       .package = file.package->name,
                       .path = file.path,
                       .original_file_path = file.original_file_path,
                       .contents = std::string(trim_whitespace(text))},
                      {source->path, block.line}});
  }
  return blocks;
}

}  // namespace

DocBlockIndex::DocBlockIndex(const Project& project, const std::vector<ProjectFile>& files,
                             DiagnosticCollector& diagnostics)
    : project_(project) {
  std::vector<std::vector<LocatedDocBlock>> found(files.size());
  run_in_parallel(files.size(), [&](std::size_t i) {
    diagnostics.capture_errors({files[i].get_display_path()},
                               [&] { found[i] = read_doc_blocks(files[i]); });
  });
  for (std::vector<LocatedDocBlock>& blocks : found) {
    for (auto& [block, location] : blocks) {
      const auto [other, is_new] = by_id_.emplace(block.unique_id, blocks_.size());
      if (is_new) {
        blocks_.push_back(std::move(block));
      } else {
        diagnostics.add_error(
            Error(location, fmt::format("two docs blocks are named '{}'; the other is in {}",
                                        block.name, blocks_[other->second].original_file_path)));
      }
    }
  }
}

const DocBlock& DocBlockIndex::find_block(const Arguments& arguments,
                                          std::string_view from_package) const {
  const List& positional = arguments.positional;
  if (positional.empty() || positional.size() > 2) {
    throw Error("doc() takes a name, or a package and a name");
  }
  const std::string name = positional.back().to_str();
  std::vector<std::string_view> packages = {project_.get_root_package().name, from_package};
  for (const Package& package : project_.packages) {
    packages.emplace_back(package.name);
  }
  if (positional.size() == 2) {
    packages = {positional.front().as_string()};
  }
  for (const std::string_view package : packages) {
    if (const auto found = by_id_.find(make_doc_id(package, name)); found != by_id_.end()) {
      return blocks_[found->second];
    }
  }
  std::vector<std::string> names(blocks_.size());
  std::ranges::transform(blocks_, names.begin(), &DocBlock::name);
  throw Error(fmt::format("the description depends on doc '{}' which was not found", name))
      .with_hint(format_suggestion(name, names))
      .with_kind(ErrorKind::Compilation);
}

std::string DocBlockIndex::render_description(const std::string& description,
                                              const Location& location, std::string_view package,
                                              List& doc_block_ids) const {
  SettingsGlobals globals(project_, package);
  globals.define_global("doc", make_function([&](const Arguments& arguments) -> Value {
                          const DocBlock& block = find_block(arguments, package);
                          doc_block_ids.emplace_back(block.unique_id);
                          return block.contents;
                        }));
  return Template(std::make_shared<const Source>(location.file, description, location.line))
      .render_text(globals);
}

}  // namespace drumlin
