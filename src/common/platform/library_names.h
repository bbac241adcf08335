#pragma once

// The file names of the shared libraries that are loaded at run time.
namespace drumlin::library_names {

inline constexpr const char* archive = "libarchive.so.13";
inline constexpr const char* crypto = "libcrypto.so.3";
inline constexpr const char* curl = "libcurl.so.4";
inline constexpr const char* duckdb = "libduckdb.so";
inline constexpr const char* postgres = "libpq.so.5";
inline constexpr const char* snowflake_driver = "libadbc_driver_snowflake.so";

}  // namespace drumlin::library_names
