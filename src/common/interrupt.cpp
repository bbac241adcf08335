#include "common/interrupt.h"

#include <atomic>

namespace drumlin {
namespace {

std::atomic<bool> interrupt_flag = false;

}  // namespace

void set_interrupt_flag() { interrupt_flag = true; }

bool is_interrupted() { return interrupt_flag; }

}  // namespace drumlin
