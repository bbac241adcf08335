#pragma once

#include <string>
#include <string_view>

#include "project/node.h"

// dbt's names for generic tests. Saved results, selectors and tables of failures depend on them.
namespace drumlin {

struct TestNames {
  std::string full;
  std::string truncated;  ///< Under 64 characters, for use as a file or table name.
};

/// `subject` is the test's kind and its target: `not_null_orders`.
TestNames make_test_names(std::string_view subject, const Dict& arguments);

/// Returns the 10-character hash suffix of a generic test's unique ID.
std::string compute_test_id_suffix(std::string_view name, const GenericTest& test);

}  // namespace drumlin
