#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "adapter/session.h"
#include "common/time.h"

// drumlin's internal records, stored in the schema of the table that they describe. A node only
// inserts them, in the same transaction as its data, so parallel nodes cannot conflict on them.
namespace drumlin {

/// One fact about a table: that it is a snapshot, that a batch is done, that a file is loaded.
struct Record {
  std::string subject;  ///< For example a file's path or a batch's start.
  std::string detail;
  Instant recorded_at;
  std::string table;  ///< From `get_recorded_table_name`; set when the record is read.
};

/// Allocates the `recorded_at` of new records. It is a hybrid logical clock: each value is later
/// than every value that was observed or allocated before, and otherwise is the current time. The
/// column is therefore the sequence number of a table's records of one kind, whatever the clocks
/// of their writers say.
class RecordSequence {
 public:
  void observe_time(Instant recorded_at) { latest_ = std::max(latest_, recorded_at); }
  Instant allocate_time(Instant current_time = get_current_time()) {
    latest_ = std::max(current_time, latest_ + std::chrono::microseconds(1));
    return latest_;
  }

 private:
  Instant latest_;
};

/// Returns the records table in the schema of `sibling_relation`.
Relation get_records_table(const Dialect& dialect, const Relation& sibling_relation);

/// Returns the canonical name of `table` in records.
std::string get_recorded_table_name(const Dialect& dialect, const Relation& table);

/// Creates the records table of `schema` if it does not exist. Call it before nodes start, and then
/// release the schema's lock.
void create_records_table(Session& session, const Relation& schema);

bool has_records_table(Session& session, const Relation& schema);

/// Returns the records of `kind` for `table`, oldest first; none if the schema has no records
/// table. Throws if a record has a newer format than this release supports.
std::vector<Record> read_records(Session& session, const Relation& table, std::string_view kind);

/// Like `read_records`, for the table whose `Record::table` is `recorded_name`.
std::vector<Record> read_named_records(Session& session, const Relation& schema,
                                       std::string_view recorded_name, std::string_view kind);

/// Like `read_records`, for every table of `schema`.
std::vector<Record> read_schema_records(Session& session, const Relation& schema,
                                        std::string_view kind);

/// The caller sets each `recorded_at`, with a RecordSequence if the order matters.
void add_records(Session& session, const Relation& table, std::string_view kind,
                 std::span<const Record> records);

/// Adds `records` so that they follow the stored ones, which it reads to set their `recorded_at`.
void append_records(Session& session, const Relation& table, std::string_view kind,
                    std::vector<Record> records);

/// Like `add_records`, for any tables of `schema`. Each record must have its `table` set.
void add_schema_records(Session& session, const Relation& schema, std::string_view kind,
                        std::span<const Record> records);

}  // namespace drumlin
