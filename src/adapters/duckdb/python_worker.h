#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "common/file_descriptor.h"
#include "value/value.h"

namespace drumlin {

/// A child process that runs python/worker.py in the user's interpreter. What it prints is logged.
/// It and its children end with this object, or with this process.
class PythonWorker {
 public:
  /// Called while waiting. It may throw to stop waiting, after which the worker is unusable.
  using CancellationCheck = std::function<void()>;

  /// Starts `DRUMLIN_PYTHON`, or else the active environment's Python, with `module_paths` added
  /// to its search path.
  explicit PythonWorker(const std::vector<std::string>& module_paths);
  PythonWorker(const PythonWorker&) = delete;
  PythonWorker& operator=(const PythonWorker&) = delete;
  ~PythonWorker();

  /// Returns a private directory that is removed with the worker.
  const std::filesystem::path& get_directory(const CancellationCheck& check_cancellation);

  /// Sends `request`, and returns the response. Throws if the process ends first.
  Value send_request(const Dict& request, const CancellationCheck& check_cancellation);

 private:
  Value read_response(const CancellationCheck& check_cancellation);
  void log_output(bool includes_partial_line);
  /// Waits for at most `timeout_ms`. Returns whether the process has ended, without reaping it.
  bool wait_for_exit(int timeout_ms) const;
  [[noreturn]] void report_exit();
  int stop_process();

  std::string interpreter_;
  FileDescriptor socket_;
  FileDescriptor output_;
  FileDescriptor lifetime_;
  pid_t process_id_ = 0;
  bool is_busy_ = true;
  std::filesystem::path directory_;
  std::string pending_output_;
};

}  // namespace drumlin
