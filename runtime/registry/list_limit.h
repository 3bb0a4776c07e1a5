// The most tensors that one argument of a node may stand for.
#ifndef GRAPHRUN_RUNTIME_REGISTRY_LIST_LIMIT_H_
#define GRAPHRUN_RUNTIME_REGISTRY_LIST_LIMIT_H_

#include <cstdint>

namespace graphrun {

inline constexpr int64_t kMaxListLength = 1 << 20;

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_REGISTRY_LIST_LIMIT_H_
