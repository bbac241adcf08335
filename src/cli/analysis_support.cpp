#include "cli/analysis_support.h"

namespace drumlin {

Flags get_offline_flag() {
  return {{.key = "offline",
           .help = "Do not connect; use the last saved catalog and the declared columns"}};
}

WarehouseAccess get_analysis_access(const Options& options) {
  return options.get_bool("offline") ? WarehouseAccess::Offline : WarehouseAccess::ReadOnly;
}

Warehouse* connect_for_analysis(const Job& job) {
  if (job.get_options().get_bool("offline")) {
    return nullptr;
  }
  try {
    job.get_warehouse().open_connection();
  } catch (Error& error) {
    error.hint += error.hint.empty() ? "--offline needs no connection" : "; or use --offline";
    throw;
  }
  return &job.get_warehouse();
}

}  // namespace drumlin
