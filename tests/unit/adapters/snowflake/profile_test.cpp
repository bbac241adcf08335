// These authenticators need a browser, a phone or a cloud provider, so only their driver options
// are tested.
#include "adapters/snowflake/profile.h"

#include <gtest/gtest.h>

#include "common/error.h"

namespace drumlin {
namespace {

std::string get_driver_option(Dict profile, const std::string& name) {
  profile.set_value("account", "my_org");
  return build_snowflake_options(profile)["adbc.snowflake.sql." + name];
}

TEST(SnowflakeProfile, BrowserAndMfaAuthenticatorsCacheTokens) {
  const Dict browser{{"authenticator", "externalbrowser"}};
  EXPECT_EQ(get_driver_option(browser, "auth_type"), "auth_ext_browser");
  EXPECT_EQ(get_driver_option(browser, "client_option.store_temp_creds"), "true");
  const Dict mfa{{"authenticator", "USERNAME_PASSWORD_MFA"}, {"password", "secret"}};
  EXPECT_EQ(get_driver_option(mfa, "auth_type"), "auth_mfa");
  EXPECT_EQ(get_driver_option(mfa, "client_option.cache_mfa_token"), "true");
}

TEST(SnowflakeProfile, OktaAndWorkloadIdentityNameTheirProviders) {
  const Dict okta{{"authenticator", "https://Login.example"}, {"password", "secret"}};
  EXPECT_EQ(get_driver_option(okta, "auth_type"), "auth_okta");
  EXPECT_EQ(get_driver_option(okta, "client_option.okta_url"), "https://Login.example");
  const Dict workload{{"authenticator", "workload_identity"},
                      {"workload_identity_provider", "aws"}};
  EXPECT_EQ(get_driver_option(workload, "auth_type"), "auth_wif");
  EXPECT_EQ(get_driver_option(workload, "client_option.identity_provider"), "AWS");
}

TEST(SnowflakeProfile, TelemetryIsOffAndTheAccountIsAHostName) {
  const Dict profile{{"password", "secret"}};
  EXPECT_EQ(get_driver_option(profile, "client_option.disable_telemetry"), "true");
  EXPECT_EQ(get_driver_option(profile, "account"), "my-org");
}

TEST(SnowflakeProfile, NetworkSettingsBecomeDriverOptions) {
  DriverOptions options = build_snowflake_options({{"password", "secret"},
                                                   {"host", "127.0.0.1"},
                                                   {"port", 8080},
                                                   {"protocol", "http"},
                                                   {"user", "ada"},
                                                   {"role", "builder"},
                                                   {"warehouse", "large"},
                                                   {"insecure_mode", true},
                                                   {"client_session_keep_alive", true},
                                                   {"s3_stage_vpce_dns_name", "stage.example"}});
  EXPECT_EQ(options["adbc.snowflake.sql.uri.host"], "127.0.0.1");
  EXPECT_EQ(options["adbc.snowflake.sql.uri.port"], "8080");
  EXPECT_EQ(options["adbc.snowflake.sql.uri.protocol"], "http");
  EXPECT_EQ(options["username"], "ada");
  EXPECT_EQ(options["adbc.snowflake.sql.role"], "builder");
  EXPECT_EQ(options["adbc.snowflake.sql.warehouse"], "large");
  EXPECT_EQ(options["adbc.snowflake.sql.client_option.tls_skip_verify"], "true");
  EXPECT_EQ(options["client_session_keep_alive"], "true");
  EXPECT_EQ(options["S3_STAGE_VPCE_DNS_NAME"], "stage.example");
}

TEST(SnowflakeProfile, UnsupportedSettingsAreRejected) {
  EXPECT_THROW(get_driver_option({}, "account"), Error);
  EXPECT_THROW(get_driver_option({{"authenticator", "carrier_pigeon"}}, "account"), Error);
  EXPECT_THROW(
      get_driver_option({{"password", "secret"}, {"proxy_host", "proxy.example"}}, "account"),
      Error);
}

}  // namespace
}  // namespace drumlin
