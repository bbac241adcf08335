// Preloaded into the executable, this moves its calendar clock by DRUMLIN_CLOCK_SHIFT seconds.
//
// It must never allocate, which rules out libfaketime: mimalloc reads the clock while it sets
// itself up, and loses track of the blocks that it hands out before it is ready.
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>

extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  const auto status = static_cast<int>(syscall(SYS_clock_gettime, clock, time));
  if (const char* shift = std::getenv("DRUMLIN_CLOCK_SHIFT");
      shift != nullptr && status == 0 && clock == CLOCK_REALTIME) {
    time->tv_sec += std::strtoll(shift, nullptr, 10);
  }
  return status;
}
