#pragma once

#include <memory>

#include "adapter/warehouse.h"

namespace drumlin {

const AdapterDescriptor& get_snowflake_adapter();
const Dialect& get_snowflake_dialect();
const ValueCodec& get_snowflake_codec();
std::unique_ptr<Warehouse> make_snowflake_warehouse(const Target& target);

}  // namespace drumlin
