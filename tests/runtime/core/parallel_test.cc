#include "runtime/core/parallel.h"

#include <gtest/gtest.h>

#include <atomic>
#include <barrier>
#include <cfloat>
#include <cstdlib>
#include <filesystem>
#include <latch>
#include <set>
#include <stdexcept>
#include <thread>
#include <vector>

#include "runtime/core/float_mode.h"
#include "runtime/core/machine.h"
#include "runtime/core/thread_pool.h"

namespace graphrun::test {
namespace {

constexpr double kCostly = 1e6;

// Each test starts with a new pool, whose first work gets all the helpers that it asks for.
class ParallelTest : public ::testing::Test {
 protected:
  ParallelTest() { SetThreadPool(nullptr); }
  ~ParallelTest() override { SetThreadPool(nullptr); }

  // Calls `work` on `count` threads at once.
  static void Meet(int count, const std::function<void(int)>& work) {
    const ScopedThreadCount threads(count);
    std::latch all_here(count);
    RunTasks(count, count, [&](int64_t /*task*/, int worker) {
      all_here.arrive_and_wait();
      work(worker);
    });
  }

  static void ExpectEachItemVisitedOnce(int count) {
    std::vector<int> visits(count);
    ParallelFor(count, kCostly, [&visits](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) ++visits[i];
    });
    EXPECT_EQ(visits, std::vector<int>(count, 1));
  }
};

// A host's pool that does with its tasks whatever the test says.
struct ScriptedPool : ThreadPool {
  ScriptedPool(int thread_count, std::function<void(std::function<void()>)> on_schedule)
      : threads(thread_count), schedule(std::move(on_schedule)) {}

  int NumThreads() const override { return threads; }
  void Schedule(std::function<void()> task) override { schedule(std::move(task)); }

  int threads;
  std::function<void(std::function<void()>)> schedule;
};

TEST_F(ParallelTest, VisitsEachItemOnce) {
  const ScopedThreadCount threads(3);
  for (const int count : {0, 1, 2, 3, 4, 100}) ExpectEachItemVisitedOnce(count);
}

TEST_F(ParallelTest, CutsUpOnlyCostlyWork) {
  const ScopedThreadCount threads(3);
  const auto ranges = [](double cycles_per_item) {
    std::atomic<int> count = 0;
    ParallelFor(6, cycles_per_item, [&count](int64_t /*begin*/, int64_t /*end*/) { ++count; });
    return count.load();
  };
  EXPECT_EQ(ranges(kCostly), 3);
  EXPECT_EQ(ranges(1), 1);
}

TEST_F(ParallelTest, HelpersHaveIndicesOfTheirOwnAndShareNoFurther) {
  std::vector<std::thread::id> ids(3);
  Meet(3, [&ids](int worker) {
    ids[worker] = std::this_thread::get_id();
    EXPECT_EQ(ThreadIndex(), worker);
    const ScopedThreadCount nested(5);
    EXPECT_EQ(ThreadCount(), 1);
  });
  EXPECT_EQ(std::set(ids.begin(), ids.end()).size(), 3);
  EXPECT_EQ(ids[0], std::this_thread::get_id());
}

TEST_F(ParallelTest, RethrowsAHelpersException) {
  const auto fail_in_helper = [](int worker) {
    if (worker > 0) throw std::runtime_error("failed");
  };
  EXPECT_THROW(Meet(2, fail_in_helper), std::runtime_error);
}

TEST_F(ParallelTest, HelpersFlushDenormalsForTheWorkAlone) {
  const auto is_flushing = [] {
    const volatile float tiny = FLT_MIN;
    return tiny / 2 == 0;
  };
  std::jthread lent;
  bool flushes_afterwards = true;
  SetThreadPool(std::make_shared<ScriptedPool>(1, [&](const std::function<void()>& task) {
    lent = std::jthread([&, task] {
      task();
      flushes_afterwards = is_flushing();
    });
  }));
  {
    const ScopedFloatMode mode(KernelFloatMode());
    Meet(2, [&](int /*worker*/) { EXPECT_TRUE(is_flushing()); });
  }
  lent.join();
  EXPECT_FALSE(flushes_afterwards);
  EXPECT_FALSE(is_flushing());
}

TEST_F(ParallelTest, FinishesWhateverTheHostsPoolDoesWithItsTasks) {
  std::vector<std::function<void()>> postponed;
  const std::function<void(std::function<void()>)> habits[] = {
      [&postponed](auto task) { postponed.push_back(std::move(task)); },
      [](const auto& task) { task(); },
      [](const auto& /*task*/) { throw std::runtime_error("full"); }};
  for (const auto& habit : habits) {
    SetThreadPool(std::make_shared<ScriptedPool>(2, habit));
    const ScopedThreadCount threads(8);
    for (int round = 0; round < 5; ++round) ExpectEachItemVisitedOnce(100);
  }
  EXPECT_EQ(postponed.size(), 2);  // No more than the pool has threads.
  for (const auto& task : postponed) task();
}

TEST_F(ParallelTest, ManyCallersShareOneSetOfHelpers) {
  constexpr int kCallers = 8;
  const auto thread_ids = [] {
    return std::set<std::filesystem::path>(std::filesystem::directory_iterator("/proc/self/task"),
                                           {});
  };
  const auto before = thread_ids();
  std::barrier done(kCallers + 1);
  std::vector<std::jthread> callers;
  for (int caller = 0; caller < kCallers; ++caller) {
    callers.emplace_back([&done] {
      for (int run = 0; run < 300; ++run) {
        const ScopedThreadCount threads(3);
        for (int step = 0; step < 3; ++step) ExpectEachItemVisitedOnce(7);
      }
      done.arrive_and_wait();
      done.arrive_and_wait();
    });
  }
  done.arrive_and_wait();
  auto started = thread_ids();
  done.arrive_and_wait();
  std::erase_if(started, [&before](const auto& id) { return before.contains(id); });
  // A sanitizer may have started one too.
  EXPECT_LE(std::ssize(started), kCallers + std::max(3, DefaultThreadCount()));
}

TEST(DefaultThreadCount, KeepsToOmpNumThreadsAndToTheCores) {
  const auto count_with = [](const char* value) {
    setenv("OMP_NUM_THREADS", value, 1);
    const int count = DefaultThreadCount();
    unsetenv("OMP_NUM_THREADS");
    return count;
  };
  for (const char* value : {"1", " 1", "1,4"}) EXPECT_EQ(count_with(value), 1) << value;
  for (const char* value : {"", "0", "-3", "many", "99999999999999999999"}) {
    EXPECT_EQ(count_with(value), MachineCores()) << value;
  }
}

}  // namespace
}  // namespace graphrun::test
