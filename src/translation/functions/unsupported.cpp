#include <array>

#include "translation/functions/families.h"

namespace drumlin::translation {
namespace {

using enum FunctionClass;

/// Rejects the call. The rule has the reason instead of a template.
TypedSql reject_call(FunctionCall& call) { return call.reject(call.get_rule().duckdb); }

constexpr std::string_view proprietary_hash =
    "Snowflake does not publish its hash algorithm; use MD5 or MD5_NUMBER_LOWER64";

constexpr std::string_view account_value = "its value exists only in a Snowflake account";

// These rules give a specific reason for the rejection, and classify the function for the binder.
constexpr auto rules = std::to_array<FunctionRule>({
    {"hash", "any... -> number(19,0)", proprietary_hash, Scalar, reject_call},
    {"hash_agg", "any... -> number(19,0)", proprietary_hash, Aggregate, reject_call},
    {"uuidv7", "any... -> ?", "the UUID type is not supported", Volatile, reject_call},
    {"encrypt encrypt_raw", "any... -> ?", "encryption is not supported", Volatile, reject_call},
    {"current_account current_account_name current_available_roles current_client "
     "current_ip_address current_organization_name current_region current_role_type "
     "current_schemas current_secondary_roles current_session current_version getvariable "
     "invoker_role invoker_share is_database_role_in_session is_granted_to_invoker_role "
     "is_role_in_session sys_context",
     "any... -> ?", account_value, Scalar, reject_call, Dependency::Session},
    {"current_statement current_transaction last_query_id last_transaction", "any... -> ?",
     account_value, Volatile, reject_call},
    {"as_binary as_date as_time as_timestamp_ltz as_timestamp_ntz as_timestamp_tz is_binary "
     "is_date is_date_value is_time is_timestamp_ltz is_timestamp_ntz is_timestamp_tz",
     "any -> ?", "a local VARIANT stores binary values, dates and times as strings", Scalar,
     reject_call},
    {"approx_top_k hll_accumulate hll_combine minhash", "any... -> ?",
     "the state of Snowflake's sketch cannot be reproduced", Aggregate, reject_call},
});

}  // namespace

FunctionRules get_unsupported_rules() { return rules; }

}  // namespace drumlin::translation
