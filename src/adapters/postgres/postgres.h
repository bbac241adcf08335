#pragma once

#include <memory>

#include "adapter/warehouse.h"

namespace drumlin {

/// The server truncates a longer identifier, with only a notice.
inline constexpr std::size_t max_identifier_bytes = 63;

const AdapterDescriptor& get_postgres_adapter();
const Dialect& get_postgres_dialect();
const ValueCodec& get_postgres_codec();

std::unique_ptr<Warehouse> make_postgres_warehouse(const Target& target);

/// The SQL function `(text, type_name)` that returns whether the text is valid input for the type.
/// A connection defines it before each statement that calls it.
inline constexpr std::string_view validation_function_name = "pg_temp.drumlin_accepts";

}  // namespace drumlin
