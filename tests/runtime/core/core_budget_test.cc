#include "runtime/core/core_budget.h"

#include <gtest/gtest.h>

namespace graphrun::test {
namespace {

// Plays a machine with some free cores, on a clock of its own.
class CoreBudgetTest : public ::testing::Test {
 protected:
  // Returns the share of the periods in which more threads ran than there were cores.
  double Play(int periods, int wanted, int free_cores) {
    int crowded = 0;
    for (int i = 0; i < periods; ++i, now_ += CoreBudget::kPeriod) {
      const bool is_crowded = budget_.Threads(wanted) > free_cores;
      crowded += is_crowded ? 1 : 0;
      budget_.Report(now_, now_ + CoreBudget::kPeriod, CoreBudget::kPeriod / (is_crowded ? 2 : 10),
                     wanted);
    }
    return static_cast<double>(crowded) / periods;
  }

  CoreBudget budget_;
  CoreBudget::Clock::time_point now_{std::chrono::hours(1)};
};

TEST_F(CoreBudgetTest, AnIdleMachineIsUsedWhole) {
  Play(100, 64, 64);
  EXPECT_EQ(budget_.Threads(64), 64);
}

TEST_F(CoreBudgetTest, OneDisturbanceCostsOnePeriod) {
  Play(1, 2, 1);
  EXPECT_EQ(budget_.Threads(2), 1);
  Play(1, 2, 2);
  EXPECT_EQ(budget_.Threads(2), 2);
}

TEST_F(CoreBudgetTest, KeepsToTheFreeCoresAndComesBack) {
  for (const auto& [wanted, free_cores] : {std::pair{2, 1}, {64, 20}, {64, 1}}) {
    EXPECT_LT(Play(1000, wanted, free_cores), 0.05);
    EXPECT_GE(budget_.Threads(wanted), free_cores * 3 / 4);
    Play(100, wanted, wanted);
    EXPECT_EQ(budget_.Threads(wanted), wanted);
  }
}

TEST_F(CoreBudgetTest, ManyReportsOfOnePeriodCountOnce) {
  for (int thread = 0; thread < 8; ++thread) {
    budget_.Report(now_, now_ + CoreBudget::kPeriod, CoreBudget::kPeriod, 8);
  }
  EXPECT_EQ(budget_.Threads(8), 6);
}

}  // namespace
}  // namespace graphrun::test
