#include "runtime/core/machine.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>

namespace graphrun {
namespace {

// The least of `bound` and the numbers that `file` holds in this group and in those above it.
int64_t LeastOfGroups(int64_t bound, const std::string& root, std::string group,
                      const std::string& file) {
  while (true) {
    int64_t bytes = 0;
    if (std::ifstream(StrCat(root, group, "/", file)) >> bytes) bound = std::min(bound, bytes);
    const size_t slash = group.rfind('/');
    if (slash == std::string::npos) return bound;
    group.resize(slash);
  }
}

struct StackRange {
  uintptr_t lowest = 0;
  size_t size = 0;
};

StackRange StackOfThisThread() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* lowest = nullptr;
  size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  return {reinterpret_cast<uintptr_t>(lowest), size};
}

}  // namespace

int64_t MachineMemory() {
  int64_t bytes = int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE);
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::string group = line.substr(line.find(':', line.find(':') + 1) + 1);
    if (line.starts_with("0::")) {
      bytes = LeastOfGroups(bytes, "/sys/fs/cgroup", group, "memory.max");
    } else if (line.find(":memory:") != std::string::npos) {
      bytes = LeastOfGroups(bytes, "/sys/fs/cgroup/memory", group, "memory.limit_in_bytes");
    }
  }
  return bytes;
}

Status CheckStackSpace() {
  // For the kernel, or the planning, at the innermost level.
  constexpr size_t kReserve = 512 << 10;
  static thread_local const StackRange stack = StackOfThisThread();
  // On a coroutine's stack, which lies elsewhere, this comes out large.
  const uintptr_t left = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - stack.lowest;
  if (left >= std::min(kReserve, stack.size / 2)) return OkStatus();
  return errors::ResourceExhausted(
      "calls or loops are nested too deeply for this thread's stack of ", stack.size >> 10, " KB");
}

}  // namespace graphrun
