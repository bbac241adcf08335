#pragma once

#include "context/values/table_value.h"

// The methods that print a result table or write it to a file.
namespace drumlin {

Value print_table(const TableData& table, const Arguments& arguments);
Value print_structure(const TableData& table, const Arguments& arguments);
Value print_csv(const TableData& table, const Arguments& arguments);
Value print_json(const TableData& table, const Arguments& arguments);
Value write_csv(const TableData& table, const Arguments& arguments);
Value write_json(const TableData& table, const Arguments& arguments);

}  // namespace drumlin
