#pragma once

#include <memory>

#include "adapter/change_detector.h"

namespace drumlin {

std::unique_ptr<ChangeDetector> make_snowflake_change_detector(const Dict& profile);

}  // namespace drumlin
