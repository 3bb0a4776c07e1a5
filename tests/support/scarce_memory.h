// Lowers the limit on memory to 128 MB while it lives, so that a test can reach it on any machine.
#ifndef GRAPHRUN_TESTS_SUPPORT_SCARCE_MEMORY_H_
#define GRAPHRUN_TESTS_SUPPORT_SCARCE_MEMORY_H_

#include "runtime/core/limits.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {

class ScarceMemory {
 public:
  ScarceMemory() { EXPECT_OK(SetLimit(Limit::kMemory, "128M")); }
  ScarceMemory(const ScarceMemory&) = delete;
  ScarceMemory& operator=(const ScarceMemory&) = delete;
  ~ScarceMemory() { EXPECT_OK(SetLimit(Limit::kMemory, previous_)); }

 private:
  int64_t previous_ = GetLimit(Limit::kMemory);
};

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_SUPPORT_SCARCE_MEMORY_H_
