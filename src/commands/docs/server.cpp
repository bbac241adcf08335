#include "commands/docs/server.h"

#include <fmt/format.h>
#include <httplib.h>

#include "commands/docs/page.h"
#include "common/error.h"
#include "common/text.h"
#include "execution/cancellation.h"
#include "execution/catalog.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds poll_interval{50};

bool is_ip_address(const std::string& name) {
  in6_addr address{};
  return inet_pton(AF_INET, name.c_str(), &address) == 1 ||
         inet_pton(AF_INET6, name.c_str(), &address) == 1;
}

/// Returns `localhost` for `localhost:8080`, and `::1` for `[::1]:8080`.
std::string parse_host_header(const std::string& host) {
  return host.starts_with('[') ? host.substr(1, host.find(']') - 1)
                               : host.substr(0, host.find(':'));
}

class SiteFiles {
 public:
  explicit SiteFiles(const ServerSettings& settings) : settings_(settings) {
    files_["/"] = {.path = index_file_name};
    for (const char* name :
         {index_file_name, static_index_file_name, catalog_file_name, "manifest.json"}) {
      files_[fmt::format("/{}", name)] = {.path = name};
    }
    for (const fs::path& asset : settings.assets) {
      files_["/" + asset.generic_string()] = {.path = asset, .is_asset = true};
    }
  }

  /// The request path is only used as a lookup key, and is never appended to a directory.
  void handle_request(const httplib::Request& request, httplib::Response& response) const {
    const auto reject_request = [&](int status, const char* text) {
      response.status = status;
      response.set_content(text, "text/plain; charset=utf-8");
    };
    const auto found = files_.find(request.path);
    if (!is_allowed_host(parse_host_header(request.get_header_value("Host")))) {
      reject_request(httplib::Forbidden_403, "Unknown host name. To allow it, use --allow-host.\n");
    } else if (request.method != "GET" && request.method != "HEAD") {
      response.set_header("Allow", "GET, HEAD");
      reject_request(httplib::MethodNotAllowed_405, "The site can only be read.\n");
    } else if (found == files_.end() || !is_servable_file(found->second.path)) {
      reject_request(httplib::NotFound_404, "The site has no such file.\n");
    } else {
      if (found->second.is_asset) {  // An SVG or HTML file must not run script as the site.
        response.set_header("Content-Security-Policy", "sandbox allow-downloads");
      }
      response.set_file_content((settings_.target_dir / found->second.path).string());
    }
  }

 private:
  struct File {
    fs::path path;
    bool is_asset = false;
  };

  /// Guards against DNS rebinding: another site could resolve its name to this machine and read the
  /// served files.
  bool is_allowed_host(const std::string& name) const {
    const auto matches = [&](std::string_view allowed_host) {
      return equals_ignoring_case(name, allowed_host);
    };
    return is_ip_address(name) || matches("localhost") || matches(settings_.host) ||
           std::ranges::any_of(settings_.allowed_hosts, matches);
  }

  /// Whether `path` is a regular file in the target directory, with no symlink among its
  /// components.
  bool is_servable_file(const fs::path& path) const {
    std::error_code ignored_error;
    const fs::path expected = fs::canonical(settings_.target_dir, ignored_error) / path;
    return fs::is_regular_file(expected, ignored_error) &&
           fs::canonical(expected, ignored_error) == expected;
  }

  const ServerSettings& settings_;
  StringMap<File> files_;
};

int bind_port(httplib::Server& server, const ServerSettings& settings) {
  // The library's default would let two servers share a port, each taking some of the requests.
  server.set_socket_options(
      [](socket_t socket) { httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1); });
  const int port = settings.port == 0 ? server.bind_to_any_port(settings.host)
                   : server.bind_to_port(settings.host, settings.port) ? settings.port
                                                                       : -1;
  if (port < 0) {
    throw Error(fmt::format("cannot listen on port {} of {}", settings.port, settings.host))
        .with_hint(
            "if the port is in use, choose another with --port; --host or DBT_HOST must be an "
            "address "
            "of this machine");
  }
  return port;
}

std::string format_site_url(const std::string& host, int port) {
  if (host == "0.0.0.0" || host == "::") {
    return fmt::format("http://localhost:{}", port);
  }
  return host.contains(':') ? fmt::format("http://[{}]:{}", host, port)
                            : fmt::format("http://{}:{}", host, port);
}

}  // namespace

void serve_site(const ServerSettings& settings,
                const std::function<void(const std::string& url)>& on_listening) {
  const SiteFiles files(settings);
  httplib::Server server;
  server.set_default_headers({{"Cache-Control", "no-cache"},
                              {"Cross-Origin-Resource-Policy", "same-origin"},
                              {"X-Content-Type-Options", "nosniff"}});
  // A request's body is never read, so its connection cannot be used again.
  server.set_keep_alive_max_count(1);
  server.set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
    files.handle_request(request, response);
    return httplib::Server::HandlerResponse::Handled;
  });
  const int port = bind_port(server, settings);
  install_interrupt_handlers();
  on_listening(format_site_url(settings.host, port));

  const std::jthread watcher([&](const std::stop_token& stop_token) {
    while (!stop_token.stop_requested() && !(is_interrupted() && server.is_running())) {
      std::this_thread::sleep_for(poll_interval);
    }
    server.stop();
  });
  if (!server.listen_after_bind()) {
    throw Error(fmt::format("the server on port {} could no longer accept connections", port));
  }
}

}  // namespace drumlin
