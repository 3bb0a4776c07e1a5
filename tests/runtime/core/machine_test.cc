#include "runtime/core/machine.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <map>

#include "tests/support/scratch_folder.h"

namespace graphrun::test {
namespace {

std::optional<int> QuotaWith(const char* groups, std::map<std::string, std::string> files) {
  const ScratchFolder root;
  files["../../../proc/self/cgroup"] = groups;
  for (const auto& [name, contents] : files) {
    const auto path = std::filesystem::path("sys/fs/cgroup/" + name).lexically_normal();
    std::filesystem::create_directories(root.PathOf(path.parent_path().string()));
    root.Write(path.string(), contents);
  }
  return CpuQuota(root.path());
}

TEST(CpuQuota, IsTheLeastOfAllGroupsAboveTheProcess) {
  EXPECT_EQ(QuotaWith("0::/pod/app\n", {{"pod/app/cpu.max", "max 100000\n"},
                                        {"pod/cpu.max", "250000 100000\n"},
                                        {"cpu.max", "800000 100000\n"}}),
            3);
  EXPECT_EQ(QuotaWith("0::/\n", {{"cpu.max", "10000 100000\n"}}), 1);
  EXPECT_EQ(QuotaWith("0::/\n", {{"cpu.max", "max 100000\n"}}), std::nullopt);
}

TEST(CpuQuota, ReadsVersion1WhereAContainerSeesOnlyItsOwnGroup) {
  constexpr char kGroups[] = "5:cpuset:/other\n4:cpu,cpuacct:/docker/1f\n";
  const auto quota = [&](const char* microseconds) {
    return QuotaWith(kGroups, {{"cpu/cpu.cfs_quota_us", microseconds},
                               {"cpu/cpu.cfs_period_us", "50000\n"},
                               {"cpu/other/cpu.cfs_quota_us", "1\n"},
                               {"cpu/other/cpu.cfs_period_us", "1\n"}});
  };
  EXPECT_EQ(quota("200000\n"), 4);
  EXPECT_EQ(quota("-1\n"), std::nullopt);
}

}  // namespace
}  // namespace graphrun::test
