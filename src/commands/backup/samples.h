#pragma once

#include <optional>
#include <string>

#include "adapter/session.h"
#include "commands/backup/manifest.h"
#include "project/project.h"

// A sample is a subset of a table's rows, saved for development. These functions keep it from being
// mistaken for the whole table.
namespace drumlin {

/// Returns the flags that select `sample`: `--where 'id < 9' --limit 100`.
std::string format_sample(const SampleFilter& sample);

/// Returns a `from` item for the rows of `table` that `sample` selects. The rows may differ between
/// two reads of it.
std::string render_sampled_rows(Session& session, const Relation& table,
                                const SampleFilter& sample);

/// Throws if `backup` has whole tables and `is_sample`, or has samples and not `is_sample`. A
/// sample would otherwise replace a generation of the whole table.
void reject_mixed_backup(const Backup& backup, bool is_sample);

/// Throws if `table` is a sample, unless `destination` is another relation, of a target that
/// emulates a warehouse.
void check_sample_destination(const Project& project, const SavedTable& table,
                              const Relation& destination);

/// Records whether the rows that were restored into `table` are a sample.
void record_restored_sample(Session& session, const Relation& table,
                            const std::optional<SampleFilter>& sample);

/// Throws if the latest restore into `table` was that of a sample.
void reject_restored_sample(const Project& project, Session& session, const Relation& table);

}  // namespace drumlin
