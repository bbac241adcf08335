#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <utility>

namespace drumlin {

/// A value that is computed at most once. `T` may be incomplete where the cell is declared.
/// Thread-safe.
template <class T>
class OnceCell {
 public:
  /// Returns the value, which the first caller computes while the others wait. If `compute` throws,
  /// the next caller computes again.
  T& get_or_compute(auto compute) {
    const std::scoped_lock lock(mutex_);
    if (value_ == nullptr) {
      // NOLINTNEXTLINE(modernize-make-shared): `make_shared` would require `T` to be movable.
      value_.reset(new T(compute()));
    }
    return *value_;
  }

  /// Returns null if there is no value. Waits for a computation in progress.
  T* find_value() {
    const std::scoped_lock lock(mutex_);
    return value_.get();
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<T> value_;  ///< Unlike `unique_ptr`, it can destroy an incomplete type.
};

/// A OnceCell for each key. Values of different keys are computed concurrently. Thread-safe.
template <class Key, class T>
class OnceMap {
 public:
  OnceCell<T>& operator[](Key key) {
    const std::scoped_lock lock(mutex_);
    return cells_[std::move(key)];
  }

 private:
  std::mutex mutex_;
  std::map<Key, OnceCell<T>> cells_;
};

}  // namespace drumlin
