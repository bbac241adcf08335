#include "common/parallel.h"

#include <fmt/format.h>
#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <deque>
#include <exception>
#include <mutex>
#include <utility>

#include "common/error.h"
#include "common/platform/process.h"

namespace drumlin {
namespace {

constexpr std::size_t min_stack_bytes = std::size_t{8} << 20;

/// A nested loop runs on the calling thread, because the outer loop already uses every core.
thread_local bool is_inside_parallel_loop = false;

class ParallelLoop {
 public:
  ParallelLoop(std::size_t count, const std::function<void(std::size_t)>& task)
      : count_(count), task_(task), failed_index_(count) {}

  void run_pending_tasks() {
    const bool was_inside = std::exchange(is_inside_parallel_loop, true);
    for (std::size_t index = next_index_++; index < count_; index = next_index_++) {
      try {
        task_(index);
      } catch (...) {
        const std::lock_guard lock(mutex_);
        if (index < failed_index_) {
          failed_index_ = index;
          first_exception_ = std::current_exception();
        }
      }
    }
    is_inside_parallel_loop = was_inside;
  }

  void rethrow_first_exception() const {
    if (first_exception_) {
      std::rethrow_exception(first_exception_);
    }
  }

 private:
  std::size_t count_;
  const std::function<void(std::size_t)>& task_;
  std::atomic<std::size_t> next_index_{0};
  std::mutex mutex_;
  std::size_t failed_index_;
  std::exception_ptr first_exception_;
};

std::size_t get_main_stack_size() {
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  return std::clamp<rlim_t>(limit.rlim_cur, min_stack_bytes, rlim_t{256} << 20);
}

/// Threads that each call `work` with their index, and are joined on destruction. `std::thread`
/// cannot set a stack size.
class ThreadGroup {
 public:
  /// Starts `count` threads, or fewer if the system rejects more. `work` must not throw.
  ThreadGroup(std::size_t count, std::size_t stack_bytes, std::function<void(std::size_t)> work)
      : work_(std::move(work)) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    for (std::size_t index = 0; index < count && error_number_ == 0; ++index) {
      Thread& thread = threads_.emplace_back(this, index);
      error_number_ = pthread_create(&thread.handle, &attributes, run_thread, &thread);
    }
    if (error_number_ != 0) {
      threads_.pop_back();
    }
    pthread_attr_destroy(&attributes);
  }
  ThreadGroup(const ThreadGroup&) = delete;
  ThreadGroup& operator=(const ThreadGroup&) = delete;
  ~ThreadGroup() {
    for (const Thread& thread : threads_) {
      pthread_join(thread.handle, nullptr);
    }
  }

  void throw_if_none_started() const {
    if (threads_.empty() && error_number_ != 0) {
      throw Error(fmt::format("cannot start a thread: {}", std::strerror(error_number_)));
    }
  }

 private:
  struct Thread {
    const ThreadGroup* group;
    std::size_t index;
    pthread_t handle{};
  };

  static void* run_thread(void* argument) {
    const Thread& thread = *static_cast<Thread*>(argument);
    thread.group->work_(thread.index);
    return nullptr;
  }

  std::function<void(std::size_t)> work_;
  std::deque<Thread> threads_;
  int error_number_ = 0;
};

}  // namespace

void run_in_parallel(std::size_t count, const std::function<void(std::size_t)>& task) {
  ParallelLoop loop(count, task);
  if (count > 1 && !is_inside_parallel_loop) {
    const ThreadGroup threads(std::min(count, get_available_core_count()) - 1,
                              get_main_stack_size(),
                              [&](std::size_t /*index*/) { loop.run_pending_tasks(); });
    loop.run_pending_tasks();
  } else {
    loop.run_pending_tasks();
  }
  loop.rethrow_first_exception();
}

void run_workers(std::size_t count, const std::function<void(std::size_t)>& work) {
  const ThreadGroup threads(count, min_stack_bytes, work);
  threads.throw_if_none_started();
}

}  // namespace drumlin
