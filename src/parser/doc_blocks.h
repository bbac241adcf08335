#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "parser/diagnostic_collector.h"
#include "project/manifest.h"
#include "project/project_files.h"

namespace drumlin {

/// The `docs` blocks of the project and its packages.
class DocBlockIndex {
 public:
  DocBlockIndex(const Project& project, const std::vector<ProjectFile>& files,
                DiagnosticCollector& diagnostics);

  const std::vector<DocBlock>& get_blocks() const { return blocks_; }

  /// Renders a `description` in `package`, appending the ID of each block that it uses to
  /// `doc_block_ids`.
  std::string render_description(const std::string& description, const Location& location,
                                 std::string_view package, List& doc_block_ids) const;

 private:
  const DocBlock& find_block(const Arguments& arguments, std::string_view from_package) const;

  const Project& project_;
  std::vector<DocBlock> blocks_;
  StringMap<std::size_t> by_id_;
};

}  // namespace drumlin
