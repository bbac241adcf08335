#include "cli/program.h"

#include <fmt/format.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <filesystem>

#include "adapters/snowflake/environment.h"
#include "cli/command_line.h"
#include "cli/completion.h"
#include "cli/dotenv.h"
#include "cli/help.h"
#include "cli/output_settings.h"
#include "common/files.h"
#include "common/hash.h"
#include "execution/cancellation.h"
#include "project/environment.h"
#include "project/profile.h"
#include "reporting/console.h"
#include "reporting/event_log.h"
#include "reporting/summary.h"
#include "reporting/terminal_text.h"

namespace drumlin {
namespace {

int run_command_with_logging(const Command& command, CommandContext& context) {
  report_event(Level::Info, "MainReportVersion",
               fmt::format("Running with drumlin={} (dbt={})", DRUMLIN_VERSION, dbt_version),
               {{"version", fmt::format("={}", dbt_version)}, {"log_version", 3}});
  int exit_code = exit_not_completed;
  try {
    apply_warning_flags(context.get_options());
    exit_code = command.handler(context);
  } catch (const std::exception&) {
    const Error error = get_current_error();
    report_fatal_error(describe_failure(error), error.additional_errors.size() + 1);
  }
  const Instant end = get_current_time();
  const double seconds =
      NodeResult::get_seconds_between(context.get_options().get_invocation().started_at, end);
  const std::string name = fmt::format("drumlin {}", command.name);
  report_event(Level::Debug, "CommandCompleted",
               fmt::format("Command `{}` {} after {:.2f} seconds", name,
                           exit_code == exit_success ? "succeeded" : "failed", seconds),
               {{"command", name},
                {"success", exit_code == exit_success},
                {"completed_at", format_iso_timestamp(end)},
                {"elapsed", seconds}});
  return exit_code;
}

/// Inspects only the text of profiles.yml, because no side effect may precede a process restart.
bool can_target_snowflake(const Invocation& invocation) {
  try {
    const std::string profiles = read_file(find_profiles_file(invocation));
    return profiles.contains("snowflake") || profiles.contains("{{") || profiles.contains("{%");
  } catch (const std::exception&) {
    return false;
  }
}

void register_secret_variables() {
  for (const auto& [name, secret] : read_env_vars_with_prefix("DBT_ENV_SECRET")) {
    add_secret(secret.to_str());
  }
}

/// Points OpenSSL at the system's CA certificates, unless the user has set these variables. The
/// copy in the wheel would otherwise search only the prefix that it was configured for. The two
/// paths cover the Debian, Red Hat, SUSE and Arch families. Call it before any thread starts.
void set_default_certificate_paths() {
  constexpr const char* bundle = "/etc/pki/tls/cert.pem";
  if (std::error_code ignored; std::filesystem::exists(bundle, ignored)) {
    setenv("SSL_CERT_FILE", bundle, 0);
  }
  setenv("SSL_CERT_DIR", "/etc/ssl/certs", 0);
}

void print_error(const std::string& message) {
  std::fputs(render_terminal_text(mask_secrets("Error: " + message + "\n")).c_str(), stderr);
}

/// Returns false, after printing the cause, if any write to standard output or the log has failed.
bool flush_and_check_outputs(EventLog& event_log) {
  event_log.flush_outputs();
  const int console_error = event_log.get_console().get_error_number();
  // A reader that closes the pipe, as `head` does, expects no message.
  if (console_error != 0 && console_error != EPIPE) {
    print_error(fmt::format("cannot write standard output: {}", std::strerror(console_error)));
  }
  const std::optional<std::string> log_error = event_log.get_file_error();
  if (log_error) {
    print_error(*log_error);
  }
  return console_error == 0 && !log_error;
}

std::terminate_handler default_terminate_handler = nullptr;

/// Reports resource exhaustion where no handler can catch it: in a destructor, a thread's entry
/// function or another handler. It must not allocate.
void handle_terminate() {
  try {
    if (std::current_exception()) {
      throw;
    }
  } catch (const std::bad_alloc&) {
    exit_immediately("Error: out of memory\n");
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::resource_unavailable_try_again) {
      exit_immediately("Error: cannot start a thread: out of memory or past the process limit\n");
    }
  } catch (...) {
    default_terminate_handler();
  }
  default_terminate_handler();
}

}  // namespace

void install_process_handlers() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  default_terminate_handler = std::set_terminate(handle_terminate);
}

int Program::dispatch_command(const std::vector<std::string>& arguments) {
  if (!arguments.empty() && arguments.front() == completion_request) {
    event_log_.get_console().write_lines(format_completions(std::span(arguments).subspan(1)));
    return exit_success;
  }
  CommandLine line = parse_command_line(arguments);
  if (line.is_version_requested || line.command == nullptr || line.is_help_requested) {
    const std::string text = line.is_version_requested ? format_version_text()
                             : line.command != nullptr ? format_command_help(*line.command)
                                                       : format_general_help();
    event_log_.get_console().write_lines(text);
    return line.is_version_requested || line.is_help_requested ? exit_success : exit_not_completed;
  }
  const std::vector<std::string> dotenv_warnings = load_dotenv();
  set_default_certificate_paths();
  register_secret_variables();
  CommandContext& context =
      context_.emplace(resolve_options(*line.command, std::move(line.flag_values),
                                       {.id = generate_uuid(), .started_at = get_current_time()}));
  const Options& options = context.get_options();
  if (can_target_snowflake(options.get_invocation())) {
    restart_with_driver_environment(arguments);
  }
  open_logs(*line.command, options);
  for (const std::string& warning : dotenv_warnings) {
    emit_event({.level = Level::Warn, .message = warning});
  }
  return run_command_with_logging(*line.command, context);
}

int Program::run_command_line(const std::vector<std::string>& arguments) {
  exit_on_interrupt();
  register_secret_variables();
  int exit_code = exit_not_completed;
  try {
    exit_code = dispatch_command(arguments);
  } catch (const std::exception&) {
    print_error(get_current_error().format_diagnostic());
  }
  return flush_and_check_outputs(event_log_) ? exit_code : exit_not_completed;
}

}  // namespace drumlin
