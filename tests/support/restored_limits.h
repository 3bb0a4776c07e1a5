// For tests that change the limits of the process.
#ifndef GRAPHRUN_TESTS_SUPPORT_RESTORED_LIMITS_H_
#define GRAPHRUN_TESTS_SUPPORT_RESTORED_LIMITS_H_

#include <map>

#include "runtime/core/limits.h"

namespace graphrun::test {

// When it goes, the limits are again what they were.
class RestoredLimits {
 public:
  RestoredLimits() {
    for (const Limit limit :
         {Limit::kMemory, Limit::kRank, Limit::kNodes, Limit::kNesting, Limit::kCallDepth}) {
      values_[limit] = GetLimit(limit);
    }
  }
  RestoredLimits(const RestoredLimits&) = delete;
  RestoredLimits& operator=(const RestoredLimits&) = delete;
  ~RestoredLimits() {
    for (const auto& [limit, value] : values_) SetLimit(limit, value).IgnoreError();
  }

 private:
  std::map<Limit, int64_t> values_;
};

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_SUPPORT_RESTORED_LIMITS_H_
