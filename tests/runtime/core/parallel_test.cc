#include "runtime/core/parallel.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <stdexcept>
#include <thread>
#include <vector>

namespace graphrun::test {
namespace {

constexpr double kCostly = 1e6;

size_t ThreadsUsed(double cycles_per_item) {
  std::vector<std::thread::id> ids(6);
  ParallelFor(std::ssize(ids), cycles_per_item, [&ids](int64_t begin, int64_t end) {
    std::fill(ids.begin() + begin, ids.begin() + end, std::this_thread::get_id());
  });
  return std::set(ids.begin(), ids.end()).size();
}

TEST(ParallelFor, VisitsEachItemOnce) {
  const ScopedThreadCount threads(3);
  for (const int count : {0, 1, 2, 3, 4, 100}) {
    std::vector<int> visits(count);
    ParallelFor(count, kCostly, [&visits](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) ++visits[i];
    });
    EXPECT_EQ(visits, std::vector<int>(count, 1));
  }
}

TEST(ParallelFor, SharesOnlyCostlyWork) {
  const ScopedThreadCount threads(3);
  EXPECT_EQ(ThreadsUsed(kCostly), 3);
  EXPECT_EQ(ThreadsUsed(1), 1);
}

TEST(ParallelFor, RethrowsAWorkersException) {
  const ScopedThreadCount threads(2);
  const auto fail_in_worker = [](int64_t begin, int64_t /*end*/) {
    if (begin > 0) throw std::runtime_error("failed");
  };
  EXPECT_THROW(ParallelFor(2, kCostly, fail_in_worker), std::runtime_error);
}

}  // namespace
}  // namespace graphrun::test
