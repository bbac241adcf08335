#include <array>

#include "adapters/postgres/postgres.h"

namespace drumlin {
namespace {

constexpr auto macro_files = std::to_array<EmbeddedFile>({
#include "embedded_macros.inc"
});

}  // namespace

const AdapterDescriptor& get_postgres_adapter() {
  static const AdapterDescriptor adapter{
      .type = "postgres",
      .dialect = get_postgres_dialect(),
      .value_codec = get_postgres_codec(),
      .make_warehouse = make_postgres_warehouse,
      .macro_files = macro_files,
      .profile = {.aliases = {{"dbname", "database"}, {"pass", "password"}},
                  .defaults = {{"port", 5432},
                               {"connect_timeout", 10},
                               {"keepalives_idle", 0},
                               {"application_name", "dbt"},
                               {"autocommit", false},
                               {"retries", 1}},
                  .required = {"host", "user", "database", "schema"},
                  .visible = {"host", "port", "user", "database", "schema", "connect_timeout",
                              "role", "search_path", "keepalives_idle", "sslmode", "sslcert",
                              "sslkey", "sslrootcert", "application_name", "autocommit",
                              "retries"}},
      .quoting = {{}, get_postgres_dialect().get_identifier_quote()},
  };
  return adapter;
}

}  // namespace drumlin
