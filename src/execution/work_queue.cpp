#include "execution/work_queue.h"

#include <algorithm>
#include <ranges>

namespace drumlin {
namespace {

using Index = Schedule::Index;

std::vector<Index> find_root_vertices(const std::vector<std::uint32_t>& parent_counts) {
  std::vector<Index> found;
  for (Index index = 0; index < parent_counts.size(); ++index) {
    if (parent_counts[index] == 0) {
      found.push_back(index);
    }
  }
  return found;
}

}  // namespace

WorkQueue::WorkQueue(const Schedule& schedule, Priority priority)
    : schedule_(schedule),
      unfinished_parents_(schedule.vertices.size()),
      blocked_(schedule.vertices.size()) {
  for (const Schedule::Vertex& vertex : schedule.vertices) {
    remaining_count_ += vertex.node != nullptr ? 1 : 0;
    for (const Index child : vertex.children) {
      ++unfinished_parents_[child];
    }
  }
  rank_vertices(priority);
  enqueue_ready_vertices(find_root_vertices(unfinished_parents_));
}

void WorkQueue::rank_vertices(Priority priority) {
  const std::vector<Schedule::Vertex>& vertices = schedule_.vertices;
  const auto get_weight = [&](Index index) { return vertices[index].node != nullptr ? 1 : 0; };

  std::vector<std::uint32_t> remaining_parent_counts = unfinished_parents_;
  std::vector<Index> order = find_root_vertices(remaining_parent_counts);
  std::vector<int> depth(vertices.size());
  for (std::size_t next = 0; next < order.size(); ++next) {
    const Index index = order[next];
    for (const Index child : vertices[index].children) {
      depth[child] = std::max(depth[child], depth[index] + get_weight(index));
      if (--remaining_parent_counts[child] == 0) {
        order.push_back(child);
      }
    }
  }

  std::vector<int> height(vertices.size());
  ranks_.resize(vertices.size());
  for (const Index index : order | std::views::reverse) {
    for (const Index child : vertices[index].children) {
      height[index] = std::max(height[index], height[child] + get_weight(child));
    }
    ranks_[index] = {priority == Priority::LongestChain ? -height[index] : 0, depth[index], index};
  }
}

std::optional<WorkQueue::WorkItem> WorkQueue::take_item() {
  std::unique_lock lock(mutex_);
  condition_.wait(lock, [this] { return !ready_.empty() || remaining_count_ == 0; });
  if (ready_.empty()) {
    return std::nullopt;
  }
  const Index index = std::get<Index>(ready_.top());
  ready_.pop();
  if (--remaining_count_ == 0) {
    condition_.notify_all();
  } else if (!ready_.empty()) {
    condition_.notify_one();
  }
  return WorkItem{
      .index = index, .node = schedule_.vertices[index].node, .is_blocked = blocked_[index]};
}

// No thread is notified here: the caller calls `take_item` next, which notifies another worker if
// more nodes are ready.
void WorkQueue::finish_item(const WorkItem& work_item, bool has_failed) {
  const std::scoped_lock lock(mutex_);
  blocked_[work_item.index] = work_item.is_blocked || has_failed;
  std::vector<Index> ready;
  propagate_completion(work_item.index, ready);
  enqueue_ready_vertices(std::move(ready));
}

void WorkQueue::enqueue_ready_vertices(std::vector<Index> ready) {
  while (!ready.empty()) {
    const Index index = ready.back();
    ready.pop_back();
    if (schedule_.vertices[index].node != nullptr) {
      ready_.push(ranks_[index]);
    } else {
      propagate_completion(index, ready);
    }
  }
}

void WorkQueue::propagate_completion(Index finished_index, std::vector<Index>& ready) {
  for (const Index child : schedule_.vertices[finished_index].children) {
    blocked_[child] = blocked_[child] || blocked_[finished_index];
    if (--unfinished_parents_[child] == 0) {
      ready.push_back(child);
    }
  }
}

}  // namespace drumlin
