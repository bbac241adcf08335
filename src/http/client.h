#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace drumlin {

/// Returns the response body of the HTTP or HTTPS `url`, following redirects, or nullopt for status
/// 404. Retries transient failures before throwing. Thread-safe.
std::optional<std::string> download_url(const std::string& url);

struct HttpForm {
  std::string user;  ///< With `password`, for basic authentication.
  std::string password;
  std::vector<std::pair<std::string, std::string>> fields;
};

/// Posts `form` without retrying and returns the response body. Throws on failure.
std::string post_form(const std::string& url, const HttpForm& form);

}  // namespace drumlin
