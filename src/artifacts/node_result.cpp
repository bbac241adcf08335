#include "artifacts/node_result.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/text.h"
#include "testing/test_runners.h"

namespace drumlin {

bool is_failure(Status status) {
  return status == Status::Error || status == Status::Fail || status == Status::RuntimeError ||
         status == Status::PartialSuccess;
}

bool has_output_relation(const Node& node, const Invocation& invocation) {
  return node.type == ResourceType::Test ? should_store_failures(node, invocation)
                                         : node.has_relation();
}

bool RunReport::is_successful() const {
  return std::ranges::none_of(results, [](const NodeResult& result) {
    return is_failure(result.get_status()) ||
           (result.get_status() == Status::Skipped && result.node->type != ResourceType::Exposure);
  });
}

std::string describe_failure(const Error& error, const Node* node) {
  constexpr std::array<std::string_view, 4> kinds{"Runtime", "Parsing", "Compilation", "Database"};
  std::string heading =
      fmt::format("{} Error", kinds[std::to_underlying(error.kind.value_or(ErrorKind::Runtime))]);
  if (node != nullptr && !node->original_file_path.empty()) {
    heading += fmt::format(" in {} {} ({})", get_resource_type_name(node->type), node->name,
                           node->original_file_path);
  }
  std::string text = heading + "\n  " +
                     replace_substrings(trim_whitespace(error.format_diagnostic()), "\n", "\n  ");
  for (const Error& other : error.additional_errors) {
    text += "\n" + describe_failure(other, node);
  }
  return text;
}

Error get_current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return Error("out of memory").with_hint("raise the memory limit, or use fewer --threads");
  } catch (const std::system_error& failure) {
    return Error(failure.code() == std::errc::resource_unavailable_try_again
                     ? "cannot start a thread: out of memory or past the process limit"
                     : failure.what());
  } catch (const std::exception& failure) {
    return Error(failure.what());
  }
}

}  // namespace drumlin
