#pragma once

#include <climits>
#include <string>
#include <string_view>

#include "adapter/session.h"
#include "commands/backup/manifest.h"

// DuckDB SQL that converts values to and from a backup file.
namespace drumlin {

/// Returns `c0`, `c1` and so on. Columns get positional names in DuckDB, whose names are
/// case-insensitive.
std::string get_positional_column_name(std::size_t index);

/// Renders a `from` item for the rows of `file`, with columns named by
/// `get_positional_column_name`.
std::string render_backup_file_scan(const Session& reader, const DataFile& file,
                                    std::size_t column_count);

/// Whether DuckDB's Parquet writer preserves every value of `portable_type`. Other types are stored
/// as text.
bool can_store_in_parquet(const std::string& portable_type);

/// Renders the conversion of `text`, a result of `ValueCodec::render_exact_text`, to
/// `portable_type`. It yields null if the conversion fails.
std::string render_value_from_text(const std::string& text, const std::string& portable_type);

/// Renders a condition that is true if `render_value_from_text` would lose all or part of the
/// value. Fractional digits are counted only if `source_scale` exceeds the scale of
/// `portable_type`.
std::string render_lossy_parse_condition(const std::string& text, const std::string& portable_type,
                                         int source_scale = INT_MAX);

/// Renders the text that `BulkLoader::insert_text_rows` accepts for a column of `target_type`, from
/// the expression `cell` of `file_type`.
std::string render_insert_text(const std::string& cell, const std::string& file_type,
                               const std::string& portable_type, const std::string& target_type);

}  // namespace drumlin
