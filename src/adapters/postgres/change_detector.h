#pragma once

#include <memory>

#include "adapter/change_detector.h"

namespace drumlin {

std::unique_ptr<ChangeDetector> make_postgres_change_detector();

}  // namespace drumlin
