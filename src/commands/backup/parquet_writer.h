#pragma once

#include "adapter/session.h"
#include "commands/backup/manifest.h"
#include "common/note.h"
#include "project/project.h"

namespace drumlin {

/// Writes a consistent snapshot of the rows of `table`, or of a `sample` of them, to the Parquet
/// `file`, and returns its `row_count` and `columns`. Throws an Error that names the column if a
/// value would not round-trip.
SavedTable write_parquet(const Project& project, Session& session, Notes& notes,
                         const Relation& table, const std::optional<SampleFilter>& sample,
                         const DataFile& file);

}  // namespace drumlin
