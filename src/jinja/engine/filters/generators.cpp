#include <algorithm>
#include <array>
#include <functional>

#include "jinja/engine/builtins.h"
#include "jinja/engine/filters/item_key.h"
#include "value/operations.h"
#include "value/python/limits.h"
#include "value/python/python_library.h"

// Filters that return single-pass generators. As in Python, they are lazy: nothing is evaluated
// until the first item is requested.
namespace drumlin::engine {
namespace {

using Item = std::optional<Value>;
using Mapper = std::function<Value(const Value&)>;

Item get_no_item() { return std::nullopt; }

Value make_generator(std::function<Cursor()> start) {
  return make_iterator("generator", [start = std::move(start), next = Cursor()]() mutable {
    if (!next) {
      next = start();
    }
    return next();
  });
}

/// Returns a function that calls the filter or test named by the positional argument at `index`,
/// with the arguments after it.
Mapper bind_builtin(ExpressionKind kind, Arguments arguments, std::size_t index) {
  const Value name = arguments.positional[index];
  arguments.positional.erase(arguments.positional.begin(),
                             arguments.positional.begin() + static_cast<std::ptrdiff_t>(index) + 1);
  const Builtin function =
      (kind == ExpressionKind::Filter ? find_filter : find_test)(name.to_str());
  return [=, arguments = std::move(arguments)](const Value& item) {
    if (function == nullptr) {
      throw make_unknown_builtin_error(kind, name.to_str());
    }
    return function(item, arguments);
  };
}

Mapper make_map_function(const Arguments& arguments) {
  if (!arguments.positional.empty()) {
    return bind_builtin(ExpressionKind::Filter, arguments, 0);
  }
  const auto [attribute, fallback] = arguments.bind_parameters("map", {"attribute", "default"}, 1);
  return ItemKey(attribute, true, fallback);
}

Value apply_map_filter(const Value& input, const Arguments& arguments) {
  return make_generator([=]() -> Cursor {
    if (!input.is_truthy()) {
      return get_no_item;
    }
    return [function = make_map_function(arguments), next = make_cursor(input)] {
      return next().transform(function);
    };
  });
}

Mapper make_select_predicate(const Arguments& arguments, bool by_attribute) {
  if (by_attribute && arguments.positional.empty()) {
    throw Error("Missing parameter for attribute name");
  }
  ItemKey key(by_attribute ? arguments.positional[0] : Value());
  const std::size_t name_index = by_attribute ? 1 : 0;
  if (arguments.positional.size() == name_index) {
    return key;
  }
  return [key, test = bind_builtin(ExpressionKind::Test, arguments, name_index)](
             const Value& item) { return test(key(item)); };
}

Cursor filter_cursor(Cursor next, std::function<bool(const Value&)> predicate) {
  return [next = std::move(next), predicate = std::move(predicate)] {
    Item item = next();
    while (item && !predicate(*item)) {
      item = next();
    }
    return item;
  };
}

Value select_items(const Value& input, const Arguments& arguments, bool expected,
                   bool by_attribute) {
  return make_generator([=]() -> Cursor {
    if (!input.is_truthy()) {
      return get_no_item;
    }
    const Mapper test = make_select_predicate(arguments, by_attribute);
    return filter_cursor(make_cursor(input),
                         [=](const Value& item) { return test(item).is_truthy() == expected; });
  });
}

template <bool Expected, bool ByAttribute>
Value apply_select_filter(const Value& input, const Arguments& arguments) {
  return select_items(input, arguments, Expected, ByAttribute);
}

Value apply_unique_filter(const Value& input, const Arguments& arguments) {
  const auto [case_sensitive, attribute] =
      arguments.bind_parameters("unique", {"case_sensitive", "attribute"}, 0);
  return make_generator([input, key = ItemKey(attribute, case_sensitive.is_truthy())] {
    return filter_cursor(make_cursor(input), [key, seen = Dict()](const Value& item) mutable {
      const std::size_t before = seen.size();
      seen.set_value(key(item), true);
      return seen.size() > before;
    });
  });
}

Value apply_items_filter(const Value& input, const Arguments& arguments) {
  require_no_arguments("items", arguments);
  return make_generator([=]() -> Cursor {
    if (!input.is_undefined() && !is_mapping(input)) {
      throw Error("Can only get item pairs from a mapping.");
    }
    return [input, next = make_cursor(input)] {
      return next().transform(
          [&](const Value& key) { return Value::make_tuple({key, resolve_item(input, key)}); });
    };
  });
}

Value apply_batch_filter(const Value& input, const Arguments& arguments) {
  const auto [size, fill_value] = arguments.bind_parameters("batch", {"linecount", "fill_with"}, 1);
  return make_generator([=]() -> Cursor {
    return [size, fill_value, next = make_cursor(input), group = List()]() mutable -> Item {
      while (Item item = next()) {
        if (Value(group.size()) == size) {
          return std::exchange(group, {*item});
        }
        group.push_back(std::move(*item));
      }
      if (group.empty()) {
        return std::nullopt;
      }
      if (fill_value.has_value() && compare_values(group.size(), size) < 0) {
        check_item_count(size.as_int());
        group.resize(size.as_int(), fill_value);
      }
      return std::exchange(group, {});
    };
  });
}

Value apply_slice_filter(const Value& input, const Arguments& arguments) {
  const auto [slices, fill_value] = arguments.bind_parameters("slice", {"slices", "fill_with"}, 1);
  return make_generator([=]() -> Cursor {
    const std::int64_t count = slices.as_int();
    if (count == 0) {
      throw Error("slice() needs at least one slice");
    }
    check_item_count(std::max<std::int64_t>(count, 0));
    return [items = to_list(input), count, fill_value, index = std::int64_t{0}]() mutable -> Item {
      if (index >= count) {
        return std::nullopt;
      }
      const std::int64_t long_slice_count = std::ssize(items) % count;
      const auto get_slice_start = [&](std::int64_t part) {
        return items.begin() + part * (std::ssize(items) / count) +
               std::min(part, long_slice_count);
      };
      List part(get_slice_start(index), get_slice_start(index + 1));
      if (index++ >= long_slice_count && fill_value.has_value()) {
        part.push_back(fill_value);
      }
      return part;
    };
  });
}

}  // namespace

std::span<const NamedBuiltin> get_generator_filters() {
  static constexpr auto filters = std::to_array<NamedBuiltin>({
      {"batch", apply_batch_filter},
      {"items", apply_items_filter},
      {"map", apply_map_filter},
      {"reject", apply_select_filter<false, false>},
      {"rejectattr", apply_select_filter<false, true>},
      {"select", apply_select_filter<true, false>},
      {"selectattr", apply_select_filter<true, true>},
      {"slice", apply_slice_filter},
      {"unique", apply_unique_filter},
  });
  return filters;
}

}  // namespace drumlin::engine
