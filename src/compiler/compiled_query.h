#pragma once

#include <string>
#include <string_view>

#include "adapter/translation.h"
#include "compiler/node_run.h"
#include "jinja/source_map.h"

namespace drumlin {

/// A node's compiled SQL, in the project's dialect. It is the one source of a node's executable
/// SQL, and gives each translation error the line that the user wrote.
class CompiledQuery {
 public:
  /// Calls `compile_source`.
  explicit CompiledQuery(NodeRun& run, std::string_view variant = "");

  /// The SQL as the project wrote it, without a terminator.
  const std::string& get_source() const { return source_; }

  /// Returns the query for the session to execute, and writes any translation beside the compiled
  /// file. It reads the current catalog, so call it after the node's pre-hooks and `sql_header`.
  /// For a Python model it runs the model, and the query selects the result.
  std::string translate_query() const;

  /// Executes `sql`, which is in the project's dialect and may contain `get_source`.
  QueryResult execute_sql(std::string_view sql, std::size_t max_rows = all_rows) const;

  /// Writes the translation beside the compiled file, or removes an outdated one if there is none.
  /// Each error of the result is located in the user's file.
  TranslationPreview preview_translation(const PreviewContext& context) const;

  /// Moves each translation error in `error` from its position in `sql` to the user's file.
  void locate_errors(std::string_view sql, Error& error) const;

 private:
  std::filesystem::path get_translation_path() const;

  NodeRun& run_;
  std::string variant_;
  SourceMap source_map_;
  std::string source_;
};

/// Returns the offset of `location`, a line and a column of `text`.
std::size_t find_location_offset(std::string_view text, const Location& location);

}  // namespace drumlin
