#include "context/node_files.h"

#include <fmt/format.h>

namespace drumlin {

std::filesystem::path get_node_output_path(const Project& project, const Node& node,
                                           std::string_view subdirectory,
                                           std::string_view variant) {
  namespace fs = std::filesystem;
  // A source file that defines several tests, hooks or snapshots becomes a directory in the output.
  fs::path file = node.original_file_path;
  if (node.type == ResourceType::Snapshot) {
    file /= node.name + ".sql";
  } else if (node.type == ResourceType::UnitTest) {
    file /= file.parent_path() / (node.name + ".sql");
  } else if (fs::path(node.path).filename() != file.filename()) {
    file /= fs::path(node.path).relative_path();
  }
  if (!variant.empty()) {
    const std::string stem = file.stem();
    file = file.parent_path() / stem /
           fmt::format("{}_{}{}", stem, variant, file.extension().string());
  }
  // Models may be outside the project directory, but the output must stay inside the target
  // directory.
  fs::path output_path = project.target_dir / subdirectory / node.package;
  for (const fs::path& part : file.relative_path()) {
    output_path /= part == ".." ? "__" : part;
  }
  return output_path;
}

}  // namespace drumlin
