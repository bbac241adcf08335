#include "cli/program.h"

#include <gtest/gtest.h>

#include "common/files.h"
#include "common/hash.h"
#include "value/json.h"

namespace drumlin {
namespace {

namespace fs = std::filesystem;

class TwoCommands : public testing::Test {
 protected:
  TwoCommands() {
    for (const std::string name : {"first", "second"}) {
      write_file(root / name / "dbt_project.yml", "name: " + name + "\nprofile: shop\n");
      write_file(root / name / "profiles.yml",
                 "shop: {target: dev, outputs: {dev: {type: duckdb, path: ':memory:'}}}\n");
      write_file(root / name / "models" / (name + "_model.sql"), "select 1 as id");
    }
  }
  ~TwoCommands() override { fs::remove_all(root); }

  int run_in_project(const std::string& name, std::vector<std::string> arguments) const {
    const std::string directory = root / name;
    arguments.insert(arguments.end(),
                     {"--quiet", "--project-dir", directory, "--profiles-dir", directory});
    return Program().run_command_line(arguments);
  }

  std::string read_invocation_id(const std::string& name) const {
    return parse_json(read_file(root / name / "target/manifest.json"))["metadata"]["invocation_id"]
        .to_str();
  }

  fs::path root = fs::temp_directory_path() / generate_uuid();
};

TEST_F(TwoCommands, HaveSeparateInvocationsAndLogs) {
  ASSERT_EQ(run_in_project("first", {"parse"}), exit_success);
  ASSERT_EQ(run_in_project("second", {"parse"}), exit_success);
  const std::string second_id = read_invocation_id("second");
  EXPECT_NE(read_invocation_id("first"), second_id);
  EXPECT_FALSE(read_file(root / "first/logs/dbt.log").contains(second_id));
  EXPECT_TRUE(read_file(root / "second/logs/dbt.log").contains(second_id));
}

TEST_F(TwoCommands, HaveSeparateProjectsAndWarningPolicies) {
  EXPECT_EQ(run_in_project("first", {"ls", "--warn-error", "-s", "second_model"}),
            exit_not_completed);
  EXPECT_EQ(run_in_project("second", {"ls", "-s", "first_model"}), exit_success);
  EXPECT_EQ(run_in_project("second", {"ls", "--warn-error", "-s", "second_model"}), exit_success);
}

}  // namespace
}  // namespace drumlin
