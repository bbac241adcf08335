#include <array>

#include "adapters/snowflake/snowflake.h"

namespace drumlin {
namespace {

constexpr auto macro_files = std::to_array<EmbeddedFile>({
#include "embedded_macros.inc"
});

}  // namespace

const AdapterDescriptor& get_snowflake_adapter() {
  static const AdapterDescriptor adapter{
      .type = "snowflake",
      .dialect = get_snowflake_dialect(),
      .value_codec = get_snowflake_codec(),
      .make_warehouse = make_snowflake_warehouse,
      .macro_files = macro_files,
      .profile = {.required = {"account", "database", "schema"},
                  .visible = {"account",
                              "user",
                              "database",
                              "warehouse",
                              "role",
                              "schema",
                              "authenticator",
                              "oauth_client_id",
                              "query_tag",
                              "client_session_keep_alive",
                              "host",
                              "port",
                              "proxy_host",
                              "proxy_port",
                              "protocol",
                              "connect_retries",
                              "connect_timeout",
                              "retry_on_database_errors",
                              "retry_all",
                              "insecure_mode",
                              "reuse_connections"}},
      .quoting = {{.database = false, .schema = false, .identifier = false},
                  get_snowflake_dialect().get_identifier_quote()},
      .materializations = {"view", "table", "incremental", "snapshot", "seed", "test",
                           "dynamic_table"},
  };
  return adapter;
}

}  // namespace drumlin
