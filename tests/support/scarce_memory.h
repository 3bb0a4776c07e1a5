// Lowers the limit on memory to 128 MB while it lives, so that a test can reach it on any machine.
#ifndef GRAPHRUN_TESTS_SUPPORT_SCARCE_MEMORY_H_
#define GRAPHRUN_TESTS_SUPPORT_SCARCE_MEMORY_H_

#include "tests/support/restored_limits.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {

class ScarceMemory {
 public:
  ScarceMemory() { EXPECT_OK(SetLimit(Limit::kMemory, "128M")); }

 private:
  RestoredLimits restored_;
};

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_SUPPORT_SCARCE_MEMORY_H_
