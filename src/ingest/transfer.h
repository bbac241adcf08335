#pragma once

#include <string>

#include "adapter/session.h"

// Files are read by DuckDB. A warehouse that is not DuckDB is then sent their rows as text.
namespace drumlin {

/// The type in which the reader holds values of one of the warehouse's types. It is text where the
/// reader has no such type, and the warehouse then parses the text.
std::string get_reader_type(const Dialect& warehouse, const DataType& type);

/// Whether one of the reader's types has parts, so that its values are sent as JSON.
bool is_nested(const std::string& type);

/// Rows that the reader has, and the columns that they are to have in the warehouse.
struct Transfer {
  std::string query;
  Columns read;
  Columns target;  ///< One for each of `read`.
};

/// A query that gives the rows in the warehouse, until the next transfer for `target`. A value that
/// the warehouse's type would round is rejected.
std::string transfer_rows(Session& warehouse, const Relation& target, const Transfer& transfer);

/// Whether `column` of the DuckDB relation `rows` holds JSON text in which an object repeats a key.
bool has_duplicate_json_keys(Session& reader, const std::string& rows, const std::string& column);

}  // namespace drumlin
