#include "adapters/snowflake/profile.h"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "adapters/snowflake/private_key.h"
#include "common/error.h"
#include "common/files.h"
#include "common/log.h"
#include "common/text.h"
#include "http/client.h"
#include "value/json.h"

namespace drumlin {
namespace {

std::string make_sql_option_name(std::string_view name) {
  return fmt::format("adbc.snowflake.sql.{}", name);
}

std::string make_client_option_name(std::string_view name) {
  return fmt::format("adbc.snowflake.sql.client_option.{}", name);
}

std::string get_profile_string(const Dict& profile, std::string_view field) {
  return profile.get_value(field).has_value() ? profile.get_value(field).to_str() : "";
}

/// A profile's flags may have been rendered to text.
bool is_flag_enabled(const Dict& profile, std::string_view field) {
  return equals_ignoring_case(get_profile_string(profile, field), "true");
}

std::string require_profile_field(const Dict& profile, std::string_view field,
                                  std::string_view reason) {
  std::string value = get_profile_string(profile, field);
  if (value.empty()) {
    throw Error(fmt::format("the profile needs '{}' {}", field, reason));
  }
  return value;
}

std::string get_account_name(const Dict& profile) {
  return replace_substrings(get_profile_string(profile, "account"), "_", "-");
}

void add_key_pair(DriverOptions& options, const Dict& profile) {
  const std::string path = get_profile_string(profile, "private_key_path");
  const std::string passphrase = get_profile_string(profile, "private_key_passphrase");
  const std::string key = get_profile_string(profile, "private_key");
  if (!path.empty() && !key.empty()) {
    throw Error("the profile sets both private_key and private_key_path").with_hint("keep one");
  }
  options[make_sql_option_name("auth_type")] = "auth_jwt";
  options[make_client_option_name("jwt_private_key_pkcs8_value")] =
      convert_to_pkcs8(path.empty() ? key : read_text_file(path), passphrase);
}

void add_authentication(DriverOptions& options, const Dict& profile) {
  const std::string authenticator = get_profile_string(profile, "authenticator");
  const std::string method = to_lower(authenticator);
  std::string& type = options[make_sql_option_name("auth_type")];
  if (profile.get_value("private_key").is_truthy() ||
      profile.get_value("private_key_path").is_truthy()) {
    add_key_pair(options, profile);
  } else if (method.empty() || method == "snowflake") {
    type = "auth_snowflake";
    require_profile_field(profile, "password", "or a private key, or another authenticator");
  } else if (method == "oauth" || method == "jwt" || method == "programmatic_access_token") {
    type = method.starts_with("programmatic") ? "auth_pat" : "auth_oauth";
    options[make_client_option_name("auth_token")] =
        require_profile_field(profile, "token", "for its authenticator");
  } else if (method == "externalbrowser") {
    type = "auth_ext_browser";
    options[make_client_option_name("store_temp_creds")] = "true";
  } else if (method == "username_password_mfa") {
    type = "auth_mfa";
    options[make_client_option_name("cache_mfa_token")] = "true";
  } else if (method.starts_with("https://")) {
    type = "auth_okta";
    options[make_client_option_name("okta_url")] = authenticator;
  } else if (method == "workload_identity") {
    type = "auth_wif";
    options[make_client_option_name("identity_provider")] = to_upper(
        require_profile_field(profile, "workload_identity_provider", "for its authenticator"));
    if (profile.get_value("token").is_truthy()) {
      options[make_client_option_name("auth_token")] = get_profile_string(profile, "token");
    }
  } else {
    throw Error(fmt::format("the profile's authenticator cannot be '{}'", authenticator))
        .with_hint(
            "use snowflake, oauth, jwt, programmatic_access_token, externalbrowser, "
            "username_password_mfa, workload_identity or an Okta address");
  }
}

void reject_unsupported_settings(const Dict& profile) {
  if (profile.get_value("proxy_host").is_truthy()) {
    throw Error("drumlin does not support the profile's proxy_host")
        .with_hint("set the environment variable HTTPS_PROXY instead");
  }
  if (profile.get_value("workload_identity_entra_resource").is_truthy()) {
    throw Error("drumlin does not support the profile's workload_identity_entra_resource");
  }
}

bool has_refresh_token(const Dict& profile) {
  return equals_ignoring_case(get_profile_string(profile, "authenticator"), "oauth") &&
         (profile.get_value("oauth_client_id").is_truthy() ||
          profile.get_value("oauth_client_secret").is_truthy());
}

}  // namespace

DriverOptions build_snowflake_options(const Dict& profile) {
  reject_unsupported_settings(profile);
  DriverOptions options = {
      {make_sql_option_name("account"), get_account_name(profile)},
      {make_client_option_name("app_name"), "drumlin"},
      {make_client_option_name("disable_telemetry"), "true"},
      // In nanoseconds, 9999-12-31 overflows silently.
      {make_client_option_name("max_timestamp_precision"), "microseconds"},
      // An account or a user may turn it off, and DML in hooks would then be rolled back at logout.
      {"AUTOCOMMIT", "true"},
  };
  // SessionSettings selects the database and the schema.
  const auto copied = std::to_array<std::pair<const char*, std::string>>({
      {"user", "username"},
      {"password", "password"},
      {"role", make_sql_option_name("role")},
      {"warehouse", make_sql_option_name("warehouse")},
      {"host", make_sql_option_name("uri.host")},
      {"port", make_sql_option_name("uri.port")},
      {"protocol", make_sql_option_name("uri.protocol")},
      {"query_tag", "QUERY_TAG"},
      {"s3_stage_vpce_dns_name", "S3_STAGE_VPCE_DNS_NAME"},
  });
  for (const auto& [field, option] : copied) {
    if (std::string value = get_profile_string(profile, field); !value.empty()) {
      options[option] = std::move(value);
    }
  }
  if (is_flag_enabled(profile, "client_session_keep_alive")) {
    options["client_session_keep_alive"] = "true";
  }
  if (is_flag_enabled(profile, "insecure_mode")) {
    options[make_client_option_name("tls_skip_verify")] =
        "true";  // Despite its name, it only disables OCSP.
  }
  add_authentication(options, profile);
  return options;
}

bool has_short_lived_token(const Dict& profile) {
  return profile.get_value("token").is_truthy() && !has_refresh_token(profile) &&
         !equals_ignoring_case(get_profile_string(profile, "authenticator"),
                               "programmatic_access_token");
}

Dict with_access_token(Dict profile) {
  if (!has_refresh_token(profile)) {
    return profile;
  }
  const auto get_field_or_default = [&](std::string_view field, const std::string& default_value) {
    return profile.get_value(field).is_truthy() ? get_profile_string(profile, field)
                                                : default_value;
  };
  const std::string url = fmt::format(
      "{}://{}:{}/oauth/token-request", get_field_or_default("protocol", "https"),
      get_field_or_default("host", get_account_name(profile) + ".snowflakecomputing.com"),
      get_field_or_default("port", "443"));
  constexpr std::string_view reason = "to refresh its OAuth token";
  const Value response = parse_json(post_form(
      url, {.user = require_profile_field(profile, "oauth_client_id", reason),
            .password = require_profile_field(profile, "oauth_client_secret", reason),
            .fields = {{"grant_type", "refresh_token"},
                       {"refresh_token", require_profile_field(profile, "token", reason)}}}));
  if (!response["access_token"].is_truthy()) {
    throw Error(fmt::format("Snowflake rejected the profile's OAuth token: {}",
                            response["error"].to_str()));
  }
  add_secret(response["access_token"].to_str());
  profile.set_value("token", response["access_token"]);
  return profile;
}

}  // namespace drumlin
