#include "testing/uniqueness_proof.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "testing/integer_sets.h"

namespace drumlin {
namespace {

/// 256 MB of hashes. A larger input is scanned several times.
constexpr std::size_t max_buffered_hash_count = std::size_t{1} << 25;

}  // namespace

KeyProof prove_key_unique(Session& session, std::string_view from,
                          std::span<const std::string> parts) {
  if (session.get_connection().get_key_scanner() == nullptr) {
    return {};
  }
  std::vector<std::string> hashable_conditions;
  std::vector<std::string> not_null_conditions;
  for (const std::string& part : parts) {
    hashable_conditions.push_back(session.get_dialect().render_is_hashable(part));
    not_null_conditions.push_back(part + " is not null");
  }
  // If a part is not hashable, every row returns the same number, so nothing is proved. The query
  // makes that decision because a second statement would be slower for a small table. The lowest
  // bit is set if no part is null.
  const std::string query = fmt::format(
      "select case when {} then hash({}) & {}::ubigint else 0::ubigint end | ({})::ubigint from {}",
      fmt::join(hashable_conditions, " and "), fmt::join(parts, ", "), ~std::uint64_t{1},
      fmt::join(not_null_conditions, " and "), from);
  std::uint64_t common_bits = 1;
  const bool distinct = prove_hashes_distinct(
      [&](const IntegerConsumer& consume) {
        return session.scan_integers(query, [&](std::span<const std::uint64_t> hashes) {
          common_bits = std::ranges::fold_left(hashes, common_bits, std::bit_and());
          consume(hashes);
        });
      },
      max_buffered_hash_count);
  // Only a scan that proved the rows distinct is known to have read all of them.
  return {.is_distinct = distinct, .is_non_null = distinct && common_bits == 1};
}

}  // namespace drumlin
