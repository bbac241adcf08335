#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <thread>

#include "cli/command.h"
#include "commands/docs/assets.h"
#include "commands/docs/page.h"
#include "commands/docs/server.h"
#include "common/file_descriptor.h"
#include "common/subprocess.h"
#include "project/project.h"
#include "reporting/event_log.h"

namespace drumlin {
namespace {

constexpr std::int64_t max_port = 65535;

Flags get_docs_serve_flags() {
  return {{.key = "port",
           .kind = FlagKind::Integer,
           .help = "The port to listen on, or 0 for any free port",
           .default_value = "8080"},
          {.key = "host",
           .kind = FlagKind::Text,
           .help = "The address to listen on; 0.0.0.0 exposes the site to other machines",
           .default_value = "127.0.0.1",
           .source = FlagSource::EnvironmentVariable},
          {.key = "allow_host",
           .kind = FlagKind::StringList,
           .help = "Additional host names to accept in the Host header"},
          {.key = "browser",
           .kind = FlagKind::Toggle,
           .help = "Open the site in a browser",
           .default_value = "true"}};
}

/// Does nothing without a desktop environment; the URL has already been printed.
void open_in_browser(std::string url) {
  const FileDescriptor null_device("/dev/null", O_RDWR);
  const int null_number = null_device.get_number();
  if (const auto child =
          spawn_process({"xdg-open", std::move(url)},
                        {.descriptors = {{0, null_number}, {1, null_number}, {2, null_number}}})) {
    std::thread(wait_for_process, *child).detach();
  }
}

int handle_docs_serve_command(CommandContext& context) {
  const Options& options = context.get_options();
  const Package root = load_root_package(options.get_invocation());
  const std::filesystem::path index = options.get_target_directory() / index_file_name;
  if (!std::filesystem::exists(index)) {
    throw Error(fmt::format("there is no site to serve: {} does not exist", index.string()))
        .with_hint("run `drumlin docs generate` first");
  }
  const std::int64_t port = options.get_value("port").as_int();
  if (port < 0 || port > max_port) {
    throw Error(fmt::format("--port must be from 0 to {}, not {}", max_port, port));
  }
  const std::string host = options.get_string("host").value_or("");
  if (host.empty()) {
    throw Error("--host is empty").with_hint("to listen on every address, give 0.0.0.0");
  }
  serve_site({.host = host,
              .port = static_cast<int>(port),
              .allowed_hosts = options.get_strings("allow_host"),
              .target_dir = options.get_target_directory(),
              .assets = list_published_assets(root, options.get_target_directory())},
             [&](const std::string& url) {
               print_result(fmt::format("Serving docs at {}\nPress Ctrl+C to exit.", url));
               get_event_log().flush_outputs();
               if (options.get_bool("browser")) {
                 open_in_browser(url);
               }
             });
  return exit_success;
}

}  // namespace

extern const Command docs_serve_command{
    .name = "docs serve",
    .summary = "Serve the site that `docs generate` wrote, to this machine",
    .examples =
        "drumlin docs serve\n"
        "drumlin docs serve --port 8001 --no-browser",
    .get_flags = get_docs_serve_flags,
    .handler = handle_docs_serve_command,
};

}  // namespace drumlin
