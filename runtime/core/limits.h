// Bounds on what a model may ask of the machine. They hold for the whole process. Each starts as
// its environment variable says, such as GRAPHRUN_MAX_CALL_DEPTH. See docs/limits.md.
#ifndef GRAPHRUN_RUNTIME_CORE_LIMITS_H_
#define GRAPHRUN_RUNTIME_CORE_LIMITS_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/core/status.h"

namespace graphrun {

inline constexpr int kMaxRank = 254;

enum class Limit {
  kMemory,     // The bytes of all tensors in host memory.
  kRank,       // The dimensions of a tensor.
  kNodes,      // The nodes of a file, and those that one call of a function expands to.
  kNesting,    // Loops within loops, lists within lists, and messages within messages.
  kCallDepth,  // Functions that are running within each other.
};

// Thread-safe. A new value leaves alone what exists already. One that is out of range is refused.
int64_t GetLimit(Limit limit);
Status SetLimit(Limit limit, int64_t value);

// For a whole number, which for memory may end in K, M, G or T, in powers of 1024.
Status SetLimit(Limit limit, std::string_view text);

// "the limit on rank is 254 (--max-rank or GRAPHRUN_MAX_RANK)"
std::string DescribeLimit(Limit limit);

// Fails if the environment sets a limit to something that is not valid.
Status CheckLimitVariables();

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_LIMITS_H_
