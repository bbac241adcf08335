#include <algorithm>
#include <numeric>

#include "common/log.h"
#include "value/operations.h"
#include "value/python/limits.h"
#include "value/python/methods.h"
#include "value/python/modules.h"
#include "value/python/python_library.h"

namespace drumlin {
namespace {

using Item = std::optional<Value>;
using Indexes = std::vector<std::size_t>;

/// Returns the keyword argument `name` of a variadic `function` that accepts no other keyword.
Value get_keyword_argument(const Arguments& arguments, std::string_view function,
                           std::string_view name) {
  return Arguments{.named = arguments.named}.bind_parameters(function, {name}, 0)[0];
}

std::size_t get_count_or(const Value& argument, std::size_t fallback) {
  if (argument.has_value() && argument.as_int() < 0) {
    throw_error("the count must not be negative, but it is {}", argument.as_int());
  }
  return argument.has_value() ? argument.as_int() : fallback;
}

Cursor call_count_function(const Arguments& arguments) {
  const auto [start, step] = arguments.bind_parameters("count", {"start", "step"}, 0);
  return [next = start.has_value() ? start : 0, step = step.has_value() ? step : 1]() mutable {
    return std::exchange(next, apply_operator(Operator::Add, next, step));
  };
}

Cursor call_cycle_function(const Arguments& arguments) {
  return [items = to_list(arguments.bind_parameters("cycle", {"iterable"})[0]),
          next = std::size_t{0}]() mutable {
    return items.empty() ? Item() : items[next++ % items.size()];
  };
}

Cursor call_repeat_function(const Arguments& arguments) {
  const auto [item, times] = arguments.bind_parameters("repeat", {"object", "times"}, 1);
  return [item, remaining = get_int_argument_or(times, INT64_MAX)]() mutable {
    return remaining-- > 0 ? item : Item();
  };
}

Cursor call_accumulate_function(const Arguments& arguments) {
  const auto [items, function, initial] =
      arguments.bind_parameters("accumulate", {"iterable", "func", "initial"}, 1);
  return [next = make_cursor(items), function, initial, total = Item()]() mutable {
    const Item item = !total && initial.has_value() ? initial : next();
    if (!item || !total) {
      return total = item;
    }
    return total = function.has_value() ? call_value(function, {.positional = {*total, *item}})
                                        : apply_operator(Operator::Add, *total, *item);
  };
}

Cursor call_chain_function(const Arguments& arguments) {
  return [parts = make_cursor(arguments.positional), next = make_cursor(List())]() mutable {
    Item item = next();
    for (Item part; !item && (part = parts()); item = next()) {
      next = make_cursor(*part);
    }
    return item;
  };
}

Cursor call_compress_function(const Arguments& arguments) {
  const auto [items, selectors] = arguments.bind_parameters("compress", {"data", "selectors"});
  return [next = make_cursor(items), next_selector = make_cursor(selectors)]() -> Item {
    for (Item item, selector; (item = next()) && (selector = next_selector());) {
      if (selector->is_truthy()) {
        return item;
      }
    }
    return {};
  };
}

Cursor call_islice_function(const Arguments& arguments) {
  const auto [items, first, second, stride] =
      arguments.bind_parameters("islice", {"iterable", "start", "stop", "step"}, 2);
  const bool has_start = !second.is_undefined();
  const std::size_t step = get_count_or(stride, 1);
  if (step == 0) {
    throw_error("Step for islice() must be a positive integer or None.");
  }
  return [next = make_cursor(items), next_index = has_start ? get_count_or(first, 0) : 0, step,
          stop = get_count_or(has_start ? second : first, SIZE_MAX),
          position = std::size_t{0}]() mutable -> Item {
    while (position < stop) {
      Item item = next();
      if (!item || position++ == next_index) {
        next_index += step;
        return item;
      }
    }
    return {};
  };
}

Cursor call_starmap_function(const Arguments& arguments) {
  const auto [function, items] = arguments.bind_parameters("starmap", {"function", "iterable"});
  return [function, next = make_cursor(items)] {
    const Item item = next();
    return item ? call_value(function, {.positional = to_list(*item)}) : Item();
  };
}

Cursor call_zip_longest_function(const Arguments& arguments) {
  std::vector<Cursor> columns;
  std::ranges::transform(arguments.positional, std::back_inserter(columns), make_cursor);
  return [columns, fill = get_argument_or_none(
                       get_keyword_argument(arguments, "zip_longest", "fillvalue"))] {
    List row;
    bool has_any_item = false;
    for (const Cursor& next : columns) {
      const Item item = next();
      has_any_item = has_any_item || item.has_value();
      row.push_back(item.value_or(fill));
    }
    return has_any_item ? Value::make_tuple(std::move(row)) : Item();
  };
}

/// Yields tuples whose element `i` is item `indexes[i]` of `pools[i % pools.size()]`, until
/// `advance` returns false.
Cursor make_selection_cursor(std::vector<List> pools, std::optional<Indexes> first,
                             std::size_t width, std::function<bool(Indexes&)> advance) {
  return [pools = std::move(pools), indexes = std::move(first), width,
          advance = std::move(advance)]() mutable -> Item {
    if (!indexes) {
      return {};
    }
    List row;
    for (std::size_t i = 0; i < width; ++i) {
      row.push_back(pools[i % pools.size()][(*indexes)[i]]);
    }
    if (!advance(*indexes)) {
      indexes.reset();
    }
    return Value::make_tuple(std::move(row));
  };
}

Indexes make_ascending_indexes(std::size_t size) {
  Indexes indexes(size);
  std::ranges::iota(indexes, 0);
  return indexes;
}

Cursor call_product_function(const Arguments& arguments) {
  std::vector<List> pools;
  Indexes sizes;
  for (const Value& items : arguments.positional) {
    sizes.push_back(pools.emplace_back(to_list(items)).size());
  }
  const std::size_t copies = get_count_or(get_keyword_argument(arguments, "product", "repeat"), 1);
  check_item_count(pools.size(), copies);
  const std::size_t width = pools.size() * copies;
  const bool has_results = width == 0 || !std::ranges::contains(sizes, 0U);
  return make_selection_cursor(std::move(pools),
                               has_results ? std::optional(Indexes(width)) : std::nullopt, width,
                               [sizes](Indexes& indexes) {
                                 for (std::size_t i = indexes.size(); i-- > 0; indexes[i] = 0) {
                                   if (++indexes[i] < sizes[i % sizes.size()]) {
                                     return true;
                                   }
                                 }
                                 return false;
                               });
}

Cursor call_permutations_function(const Arguments& arguments) {
  const auto [items, tuple_size] = arguments.bind_parameters("permutations", {"iterable", "r"}, 1);
  const List pool = to_list(items);
  const std::size_t width = get_count_or(tuple_size, pool.size());
  return make_selection_cursor(
      {pool},
      width <= pool.size() ? std::optional(make_ascending_indexes(pool.size())) : std::nullopt,
      width, [width](Indexes& indexes) {
        // With the unused indexes in descending order, the next permutation changes a used index.
        std::ranges::reverse(std::span(indexes).subspan(width));
        return std::ranges::next_permutation(indexes).found;
      });
}

/// Each index exceeds the previous one by at least `gap`: 1 without replacement, 0 with
/// replacement.
template <std::size_t gap>
Cursor call_combinations_function(const Arguments& arguments) {
  const auto [items, tuple_size] = arguments.bind_parameters("combinations", {"iterable", "r"});
  const List pool = to_list(items);
  const std::size_t width = get_count_or(tuple_size, 0);
  check_item_count(width);
  const Indexes first = gap == 1 ? make_ascending_indexes(width) : Indexes(width);
  const bool has_results = first.empty() || first.back() < pool.size();
  return make_selection_cursor({pool}, has_results ? std::optional(first) : std::nullopt, width,
                               [size = pool.size()](Indexes& indexes) {
                                 for (std::size_t i = indexes.size(); i-- > 0;) {
                                   if (++indexes[i] + gap * (indexes.size() - 1 - i) < size) {
                                     while (++i < indexes.size()) {
                                       indexes[i] = indexes[i - 1] + gap;
                                     }
                                     return true;
                                   }
                                 }
                                 return false;
                               });
}

void warn_of_deprecation() {
  emit_first_warning("ModulesItertoolsUsageDeprecation", "dbt has deprecated modules.itertools.");
}

Value call_tee_function(const Arguments& arguments) {
  warn_of_deprecation();
  const auto [items, copy_count] = arguments.bind_parameters("tee", {"iterable", "n"}, 1);
  check_item_count(get_count_or(copy_count, 2));
  const Value buffered_items = to_list(items);
  List copies(get_count_or(copy_count, 2));
  std::ranges::generate(
      copies, [&] { return make_iterator("itertools.tee", make_cursor(buffered_items)); });
  return Value::make_tuple(std::move(copies));
}

}  // namespace

Value make_itertools_module() {
  const std::pair<std::string_view, Cursor (*)(const Arguments&)> functions[] = {
      {"count", call_count_function},
      {"cycle", call_cycle_function},
      {"repeat", call_repeat_function},
      {"accumulate", call_accumulate_function},
      {"chain", call_chain_function},
      {"compress", call_compress_function},
      {"islice", call_islice_function},
      {"starmap", call_starmap_function},
      {"zip_longest", call_zip_longest_function},
      {"product", call_product_function},
      {"permutations", call_permutations_function},
      {"combinations", call_combinations_function<1>},
      {"combinations_with_replacement", call_combinations_function<0>},
  };
  Dict members{{"tee", make_function(call_tee_function)}};
  for (const auto& [name, start] : functions) {
    members.set_value(name, make_function([name, start](const Arguments& arguments) {
                        warn_of_deprecation();
                        return make_iterator(fmt::format("itertools.{}", name), start(arguments));
                      }));
  }
  return make_record("module", std::move(members));
}

}  // namespace drumlin
