#pragma once

#include <string>
#include <string_view>

#include "common/time.h"

// Names for the staging tables that nodes create on a warehouse without transactional DDL. A killed
// process does not drop its staging table, and the warehouse cannot distinguish a killed run from a
// slow one, so the name encodes the creating process and the creation time.
namespace drumlin {

/// Returns a unique name of at most `max_bytes`: a prefix of `table`, `__dbt_tmp_`, and hexadecimal
/// digits.
std::string make_staging_table_name(std::string_view table, std::size_t max_bytes,
                                    Instant current_time = get_current_time());

/// Whether `make_staging_table_name` generated `name` (ignoring case) either in a process on this
/// machine that has exited, or more than three days before `current_time`.
bool is_abandoned_staging_table(std::string_view name, Instant current_time = get_current_time());

}  // namespace drumlin
