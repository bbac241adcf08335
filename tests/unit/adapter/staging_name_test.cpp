#include "adapter/staging_name.h"

#include <gtest/gtest.h>

#include "common/text.h"

namespace drumlin {
namespace {

const Instant next_week = get_current_time() + std::chrono::days(7);

TEST(StagingName, TableOfLiveProcessIsAbandonedOnlyAfterThreeDays) {
  const std::string name = make_staging_table_name("orders", 255);
  EXPECT_FALSE(is_abandoned_staging_table(name));
  EXPECT_FALSE(is_abandoned_staging_table(name, get_current_time() + std::chrono::hours(71)));
  EXPECT_TRUE(is_abandoned_staging_table(name, get_current_time() + std::chrono::hours(73)));
  EXPECT_TRUE(is_abandoned_staging_table(to_upper(name), next_week));
}

TEST(StagingName, UserTableIsNeverAbandoned) {
  const std::string name = make_staging_table_name("orders", 255);
  for (const std::string& user_table_name :
       {"kept_" + name, name + "_kept", "orders__dbt_tmp_" + std::string(40, '0'),
        std::string("orders__dbt_tmp"), std::string("orders__dbt_tmp_20260301")}) {
    EXPECT_FALSE(is_abandoned_staging_table(user_table_name, next_week)) << user_table_name;
  }
}

TEST(StagingName, LongNameIsTruncatedAndStillRecognized) {
  const std::string name = make_staging_table_name(std::string(204, 'a') + "ééééé", 255);
  EXPECT_TRUE(name.starts_with(std::string(204, 'a') + "__dbt_tmp_"));
  EXPECT_LE(name.size(), 255U);
  EXPECT_TRUE(is_abandoned_staging_table(name, next_week));
}

}  // namespace
}  // namespace drumlin
