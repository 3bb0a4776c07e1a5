#include "runtime/core/buffer_pools.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

constexpr size_t kLargeBuffer = size_t{256} << 20;

// Returns the bytes that the pool keeps after a run with one temporary tensor.
size_t KeptAfterRun(BufferPool& pool, size_t bytes) {
  Tensor tensor;
  for (int step = 0; step < 3; ++step) {
    EXPECT_OK(pool.Allocate(DT_UINT8, {static_cast<int64_t>(bytes)}, &tensor));
    pool.Recycle(&tensor);
  }
  pool.EndRun();
  return pool.kept_bytes();
}

TEST(IdleBuffers, ThoseOfOneLargeRunGoAtOnce) {
  BufferPool pool;
  EXPECT_EQ(KeptAfterRun(pool, 1024), 1024);
  EXPECT_EQ(KeptAfterRun(pool, kLargeBuffer), 0);
  EXPECT_EQ(KeptAfterRun(pool, 1024), 1024);
}

TEST(IdleBuffers, ThoseOfRepeatedRunsStayUntilTheyAreNoLongerUsed) {
  BufferPool pool;
  KeptAfterRun(pool, kLargeBuffer);
  for (int run = 0; run < 20; ++run) {
    EXPECT_GE(KeptAfterRun(pool, kLargeBuffer), kLargeBuffer);
    EXPECT_GE(KeptAfterRun(pool, 1024), kLargeBuffer);
  }
  for (int run = 0; run < 8; ++run) KeptAfterRun(pool, 1024);
  EXPECT_EQ(pool.kept_bytes(), 1024);
}

TEST(IdleBuffers, DoNotPileUpWhereASidePoolAllocatesWhatTheMainOneRecycles) {
  BufferPool pool;
  for (int run = 0; run < 1000; ++run) {
    Tensor tensor;
    ASSERT_OK(pool.SidePools(1)[0]->Allocate(DT_UINT8, {1024}, &tensor));
    pool.EvenOutSidePools();
    pool.Recycle(&tensor);
  }
  EXPECT_LT(pool.kept_bytes(), 16 * 1024);
}

TEST(IdleBuffers, ThoseOfABurstOfCallersGoAfterIt) {
  BufferPools pools;
  const auto burst = [&pools] {
    std::vector<std::unique_ptr<BufferPool>> taken(4);
    int warm = 0;
    for (auto& pool : taken) {
      pool = pools.Take();
      warm += pool->kept_bytes() > 0 ? 1 : 0;
      KeptAfterRun(*pool, 1024);
    }
    for (auto& pool : taken) pools.GiveBack(std::move(pool));
    return warm;
  };
  burst();
  for (int i = 0; i < 50; ++i) EXPECT_EQ(burst(), 4);
  for (int run = 0; run < 50; ++run) pools.GiveBack(pools.Take());
  EXPECT_EQ(burst(), 1);
}

}  // namespace
}  // namespace graphrun::test
