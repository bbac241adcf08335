#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "state/records.h"

// Deletes the records that later ones have superseded, so that their number stays bounded.
namespace drumlin {

/// How many of a table's latest records of one kind are kept for `retry`, for the documentation
/// site and to explain stale logic.
inline constexpr std::size_t retained_record_count = 1000;

/// Returns each `recorded_at` at which all of `records` can be deleted. `records` are those of one
/// table and `kind`, oldest first. No record of an unknown kind is superseded.
std::vector<Instant> find_superseded_times(std::string_view kind, std::span<const Record> records);

/// Compacts the records of each table of `schema` that has many. No transaction may be open. It
/// needs no lock, because a superseded record stays superseded. If the role may not delete, the
/// records stay.
void compact_records(Session& session, const Relation& schema);

}  // namespace drumlin
