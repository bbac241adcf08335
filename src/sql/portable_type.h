#pragma once

#include <span>
#include <string_view>

#include "sql/data_type.h"

// A portable type is the type of a value outside any warehouse: in a data file or in a backup. The
// names are DuckDB's, because DuckDB reads and writes those files.
namespace drumlin {

/// Returns the portable type names that standard SQL lacks.
std::span<const NamedType> get_portable_named_types();

/// For a type that a warehouse reported or will read, use `Syntax::parse_type` instead.
DataType parse_portable_type(std::string_view type_name);

}  // namespace drumlin
