#include "adapters/duckdb/python_worker.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <thread>

#include "common/error.h"
#include "common/log.h"
#include "common/subprocess.h"
#include "value/json.h"

namespace drumlin {
namespace {

// clang-format off
constexpr char worker_source[] = {
#embed "python/worker.py"
, 0};
// clang-format on

constexpr int poll_interval_ms = 50;
constexpr int exit_timeout_ms = 5000;  ///< For the `atexit` handlers of a model's libraries.

std::string find_interpreter() {
  const auto get_variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string(value != nullptr ? value : "");
  };
  if (std::string interpreter = get_variable("DRUMLIN_PYTHON"); !interpreter.empty()) {
    return interpreter;
  }
  const std::string environment = get_variable("VIRTUAL_ENV");
  return environment.empty() ? "python3" : environment + "/bin/python";
}

/// Returns this process's end of a new connection, and the child's.
std::pair<FileDescriptor, FileDescriptor> create_socket_pair() {
  std::array<int, 2> numbers{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, numbers.data()) != 0) {
    throw Error("cannot connect to a Python process: " + std::generic_category().message(errno));
  }
  return {FileDescriptor(numbers[0]), FileDescriptor(numbers[1])};
}

/// Appends the bytes that can be read without waiting. Returns false at the end of the stream.
bool receive_available(const FileDescriptor& socket, std::string& text) {
  std::array<char, 65536> buffer{};
  const ssize_t size = recv(socket.get_number(), buffer.data(), buffer.size(), MSG_DONTWAIT);
  text.append(buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
  return size > 0 || (size < 0 && (errno == EAGAIN || errno == EINTR));
}

}  // namespace

PythonWorker::PythonWorker(const std::vector<std::string>& module_paths)
    : interpreter_(find_interpreter()) {
  FileDescriptor child_socket;
  FileDescriptor child_output;
  FileDescriptor child_lifetime;
  std::tie(socket_, child_socket) = create_socket_pair();
  std::tie(output_, child_output) = create_socket_pair();
  std::tie(lifetime_, child_lifetime) = create_socket_pair();
  const FileDescriptor null_device("/dev/null", O_RDONLY);
  // The first statement keeps the project's files from shadowing the standard library.
  std::vector<std::string> arguments{
      interpreter_, "-u", "-c",
      fmt::format("import sys; sys.path[:] = filter(None, sys.path)\n{}", worker_source)};
  arguments.append_range(module_paths);
  const auto process =
      spawn_process(std::move(arguments), {.descriptors = {{0, null_device.get_number()},
                                                           {1, child_output.get_number()},
                                                           {2, child_output.get_number()},
                                                           {3, child_socket.get_number()},
                                                           {4, child_lifetime.get_number()}},
                                           .starts_session = true});
  if (!process) {
    throw Error(fmt::format("cannot start the Python interpreter {}: {}", interpreter_,
                            process.error().message()))
        .with_hint("activate an environment that has the package `duckdb`, or set DRUMLIN_PYTHON")
        .with_code(ErrorCode::PythonFailure);
  }
  process_id_ = *process;
}

PythonWorker::~PythonWorker() {
  if (process_id_ == 0) {
    return;
  }
  socket_.close_descriptor();
  if (!is_busy_) {
    wait_for_exit(exit_timeout_ms);
  }
  stop_process();
}

int PythonWorker::stop_process() {
  kill(-process_id_, SIGKILL);
  // The worker's watchdog removes the directory, and closes its end when it has finished.
  shutdown(lifetime_.get_number(), SHUT_WR);
  pollfd watchdog{.fd = lifetime_.get_number(), .events = POLLIN};
  poll(&watchdog, 1, exit_timeout_ms);
  return wait_for_process(std::exchange(process_id_, 0));
}

bool PythonWorker::wait_for_exit(int timeout_ms) const {
  for (int elapsed_ms = 0;; ++elapsed_ms) {
    siginfo_t info{};
    waitid(P_PID, static_cast<id_t>(process_id_), &info, WEXITED | WNOHANG | WNOWAIT);
    if (info.si_pid != 0 || elapsed_ms >= timeout_ms) {
      return info.si_pid != 0;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

const std::filesystem::path& PythonWorker::get_directory(
    const CancellationCheck& check_cancellation) {
  if (directory_.empty()) {
    directory_ = read_response(check_cancellation)["directory"].to_str();
  }
  return directory_;
}

Value PythonWorker::send_request(const Dict& request, const CancellationCheck& check_cancellation) {
  get_directory(check_cancellation);
  is_busy_ = true;
  const std::string line = to_json(request) + "\n";
  for (std::string_view unsent = line; !unsent.empty();) {
    const ssize_t size = send(socket_.get_number(), unsent.data(), unsent.size(), MSG_NOSIGNAL);
    if (size < 0 && errno != EINTR) {
      report_exit();
    }
    unsent.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
  }
  return read_response(check_cancellation);
}

Value PythonWorker::read_response(const CancellationCheck& check_cancellation) {
  std::string response;
  while (!response.ends_with('\n')) {
    check_cancellation();
    std::array<pollfd, 2> descriptors{{{.fd = socket_.get_number(), .events = POLLIN},
                                       {.fd = output_.get_number(), .events = POLLIN}}};
    const bool is_idle = poll(descriptors.data(), descriptors.size(), poll_interval_ms) == 0;
    log_output(false);
    // A child of the model may keep the socket open after the worker has ended.
    if (!receive_available(socket_, response) || (is_idle && wait_for_exit(0))) {
      report_exit();
    }
  }
  log_output(true);
  is_busy_ = false;
  return parse_json(response);
}

void PythonWorker::log_output(bool includes_partial_line) {
  std::size_t previous_size = 0;
  do {
    previous_size = pending_output_.size();
    receive_available(output_, pending_output_);
  } while (includes_partial_line && pending_output_.size() > previous_size);
  if (includes_partial_line && !pending_output_.empty() && !pending_output_.ends_with('\n')) {
    pending_output_ += '\n';
  }
  // One event for all complete lines, so that a secret that has several lines is masked.
  if (const std::size_t end = pending_output_.rfind('\n'); end != std::string::npos) {
    emit_event({.name = "PrintEvent", .message = pending_output_.substr(0, end)});
    pending_output_.erase(0, end + 1);
  }
}

void PythonWorker::report_exit() {
  wait_for_exit(exit_timeout_ms);
  const int status = stop_process();
  log_output(true);
  const std::string cause = WIFSIGNALED(status)
                                ? fmt::format("was ended by signal {} ({})", WTERMSIG(status),
                                              strsignal(WTERMSIG(status)))
                                : fmt::format("exited with code {}", WEXITSTATUS(status));
  throw Error(fmt::format("the Python interpreter {} {}", interpreter_, cause))
      .with_code(ErrorCode::PythonFailure);
}

}  // namespace drumlin
