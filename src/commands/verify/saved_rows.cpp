#include "commands/verify/saved_rows.h"

#include <fmt/format.h>

#include "adapter/value_codec.h"
#include "common/csv_writer.h"
#include "common/disk_sync.h"
#include "common/files.h"
#include "common/open_file.h"
#include "planner/row_groups.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t rows_per_fetch = 100'000;
constexpr std::string_view directory_name = "verify";

/// Whether a spreadsheet may evaluate `text`. A negative number is not a formula.
bool is_formula(std::string_view text) {
  const bool is_negative_number =
      text.starts_with('-') && text.size() > 1 &&
      text.find_first_not_of("0123456789.", 1) == std::string_view::npos;
  return !is_negative_number && (is_spreadsheet_formula(text) || text.starts_with('\n'));
}

/// Every value is quoted, so only a null is empty. A formula gets a leading apostrophe, and so does
/// a value that starts with one, so removing one leading apostrophe always gives the original.
void append_saved_cell(std::string& out, const Value& cell) {
  if (cell.has_value()) {
    const std::string text = cell.to_str();
    append_quoted_csv_field(out, is_formula(text) || text.starts_with('\'') ? '\'' + text : text);
  }
}

/// The time and the invocation id keep one repair from overwriting the file of another.
fs::path get_saved_rows_path(const Project& project, const Node& node) {
  const std::string time = replace_substrings(format_iso_timestamp(get_current_time()), ":", "");
  return project.target_dir / directory_name /
         fmt::format("{}.{}.{}.csv", replace_substrings(node.unique_id, "/", "_"),
                     time.substr(0, time.find('.')), project.invocation.id.substr(0, 8));
}

}  // namespace

fs::path save_rows(const Project& project, Session& session, const Node& node,
                   const RowsToSave& rows) {
  const ValueCodec& codec = project.target.adapter->value_codec;
  std::vector<std::string> cells;
  cells.reserve(rows.columns.size());
  for (const Column& column : rows.columns) {
    cells.push_back(codec.render_exact_text(add_union_tags(column.get_quoted_name(), column.type),
                                            column.type));
  }
  fs::path path = get_saved_rows_path(project, node);
  replace_file(path, [&](OpenFile& file) {
    std::string text;
    append_csv_record(text, Value::from_strings(get_column_names(rows.columns)).as_list(),
                      append_saved_cell);
    for (std::int64_t offset = 0; offset < rows.table.row_count; offset += rows_per_fetch) {
      const QueryResult page = session.execute_sql(
          fmt::format("select {0} from {1} where {2} > {3} and {2} <= {4} and {5} order by {2}",
                      join_strings(cells, ", "), rows.table.relation.render_name(), rows.row_number,
                      offset, offset + rows_per_fetch, rows.condition));
      for (const List& row : page.rows) {
        append_csv_record(text, row, append_saved_cell);
      }
      file.write_bytes(std::exchange(text, {}));
    }
  });
  sync_with_ancestors(path);
  return path;
}

bool is_saved_rows_file(const fs::path& path) {
  const std::string name = path.filename().string();
  return path.parent_path().filename() == directory_name && name.ends_with(".csv") &&
         (name.starts_with("model.") || name.starts_with("snapshot."));
}

}  // namespace drumlin
