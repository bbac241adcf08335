#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <queue>
#include <tuple>
#include <vector>

#include "execution/schedule.h"

namespace drumlin {

/// Selects which of the ready nodes runs first.
enum class Priority : std::uint8_t {
  LongestChain,  ///< The one with the longest downstream chain, so that workers stay busy until the
                 ///< end.
  Shallowest,    ///< The one with the shortest upstream chain, as in dbt.
};

/// Dispatches the nodes of a schedule to workers as they become ready. Thread-safe.
class WorkQueue {
 public:
  struct WorkItem {
    Schedule::Index index = 0;
    const Node* node = nullptr;
    bool is_blocked = false;  ///< An upstream node failed, so this one must be skipped.
  };

  WorkQueue(const Schedule& schedule, Priority priority);

  /// Blocks until a node is ready. Returns nullopt once all nodes have been dispatched.
  std::optional<WorkItem> take_item();
  /// Marks `work_item` as finished; the caller must then call `take_item` again. If `has_failed` or
  /// the item was blocked, all downstream nodes are blocked.
  void finish_item(const WorkItem& work_item, bool has_failed);

 private:
  using Rank = std::tuple<int, int, Schedule::Index>;

  void rank_vertices(Priority priority);
  void enqueue_ready_vertices(std::vector<Schedule::Index> ready);
  void propagate_completion(Schedule::Index finished_index, std::vector<Schedule::Index>& ready);

  const Schedule& schedule_;
  std::vector<Rank> ranks_;
  std::vector<std::uint32_t> unfinished_parents_;
  std::vector<bool> blocked_;
  std::size_t remaining_count_ = 0;
  std::priority_queue<Rank, std::vector<Rank>, std::greater<>> ready_;
  std::mutex mutex_;
  std::condition_variable condition_;
};

}  // namespace drumlin
