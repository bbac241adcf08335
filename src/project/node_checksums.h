#pragma once

#include <string>

#include "project/node.h"

// The checksums that dbt compares between two manifests to detect a changed contract or unit test.
// They hash Python's repr of dbt's records, so that both tools compute the same values.
namespace drumlin {

std::string compute_contract_checksum(const Node& model);
std::string compute_unit_test_checksum(const Node& test);

}  // namespace drumlin
