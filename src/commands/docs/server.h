#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace drumlin {

struct ServerSettings {
  std::string host;
  int port = 0;  ///< 0 selects any free port.
  /// Accepted values of the Host header, in addition to `host`, `localhost` and IP addresses.
  std::vector<std::string> allowed_hosts;
  std::filesystem::path target_dir;
  std::vector<std::filesystem::path> assets;  ///< Relative to `target_dir`.
};

/// Serves only the site's files until the process is interrupted. Calls `on_listening` with the
/// site's URL.
void serve_site(const ServerSettings& settings,
                const std::function<void(const std::string& url)>& on_listening);

}  // namespace drumlin
