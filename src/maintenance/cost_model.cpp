#include "maintenance/cost_model.h"

namespace drumlin::maintenance {
namespace {

// The unit is the cost of processing one input row, or of writing one row, in a rebuild.
constexpr double statement_overhead = 20000;
/// Of testing the key of an input row that is then skipped.
constexpr double filter_cost = 0.3;
/// Of staging, comparing, deleting and inserting a stored row.
constexpr double replacement_cost = 8;

}  // namespace

bool is_maintenance_cheaper(const TableSizes& sizes, double affected_share) {
  const auto inputs = static_cast<double>(sizes.input_row_count);
  const auto stored = static_cast<double>(sizes.stored_row_count);
  return statement_overhead + (filter_cost * inputs) +
             (affected_share * (inputs + (replacement_cost * stored))) <
         inputs + stored;
}

}  // namespace drumlin::maintenance
