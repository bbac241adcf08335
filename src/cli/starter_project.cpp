#include "cli/starter_project.h"

namespace drumlin {
namespace {

constexpr StarterFile files[] = {
    {"README.md", R"(# @NAME@

`drumlin build` loads two seeds, builds the models, takes a snapshot and runs the tests.

Then simulate a second day, with a new order and a customer who has moved:

```sh
echo '5,2,placed,18.00,2026-01-03 08:00:00' >> seeds/raw_orders.csv
sed -i 's/Lisbon/Porto/' seeds/raw_customers.csv
drumlin build
drumlin show --inline "select name, city, dbt_valid_to from {{ ref('customers_history') }}"
```

`orders` gains one row without being rebuilt, and `customers_history` keeps both of Ana's cities.
)"},
    {".gitignore", R"(target/
logs/
dbt_packages/
*.duckdb
*.duckdb.wal
)"},
    {"dbt_project.yml", R"(name: "@NAME@"
version: "1.0.0"
profile: "@PROFILE@"

clean-targets: [target, dbt_packages]
)"},
    {"profiles.yml", R"("@PROFILE@":
  target: dev
  outputs:
    dev:
      type: duckdb
      path: warehouse.duckdb
      threads: 4
)"},
    {"seeds/raw_customers.csv", R"(customer_id,name,city
1,Ana,Lisbon
2,Ben,Leeds
3,Chie,Osaka
)"},
    {"seeds/raw_orders.csv", R"(order_id,customer_id,status,amount,updated_at
1,1,shipped,20.50,2026-01-01 09:30:00
2,2,shipped,7.25,2026-01-01 14:00:00
3,1,placed,42.00,2026-01-02 10:15:00
4,3,placed,13.75,2026-01-02 16:45:00
)"},
    {"models/orders.sql", R"({{ config(materialized='incremental', unique_key='order_id') }}

select order_id, customer_id, status, cast(amount as decimal(12, 2)) as amount, updated_at
from {{ ref('raw_orders') }}

{% if is_incremental() %}
-- After the first run, only new and changed orders are read.
where updated_at > (select coalesce(max(updated_at), '1900-01-01') from {{ this }})
{% endif %}
)"},
    {"models/revenue_by_city.sql", R"(select
    customers.city,
    count(*) as order_count,
    sum(orders.amount) as revenue
from {{ ref('orders') }} as orders
join {{ ref('customers_history') }} as customers
    on customers.customer_id = orders.customer_id and customers.dbt_valid_to is null
group by customers.city
)"},
    {"models/schema.yml", R"(models:
  - name: orders
    description: One row for each order, in its latest state.
    columns:
      - name: order_id
        data_tests: [unique, not_null]
      - name: customer_id
        data_tests:
          - relationships:
              arguments:
                to: ref('raw_customers')
                field: customer_id

  - name: revenue_by_city
    description: Orders and revenue by the city in which each customer now lives.
)"},
    {"snapshots/customers_history.yml", R"(snapshots:
  - name: customers_history
    description: Each version of each customer, and when it was current.
    relation: ref('raw_customers')
    config:
      unique_key: customer_id
      strategy: check
      check_cols: [name, city]
)"},
};

}  // namespace

std::span<const StarterFile> get_starter_files() { return files; }

}  // namespace drumlin
