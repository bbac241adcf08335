#include "adapter/stage_reader.h"

#include <fmt/format.h>

#include "adapter/connection.h"
#include "common/error.h"

namespace drumlin {

StageReader& require_stage_reader(Connection& connection, std::string_view location) {
  StageReader* reader = connection.get_stage_reader();
  if (reader == nullptr) {
    throw Error(fmt::format("{} names a stage, and this warehouse has none", location))
        .with_hint("choose `files` by target.type, or write ./@... for a directory of that name");
  }
  return *reader;
}

}  // namespace drumlin
