#include "runtime/core/machine.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>
#include <vector>

namespace graphrun {
namespace {

// The folders of the process's control groups and of all above them, in version 2's hierarchy and
// in version 1's for `controller`.
std::vector<std::string> ControlGroupFolders(const std::string& root, std::string_view controller) {
  std::vector<std::string> folders;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    // ID:CONTROLLER,...:GROUP
    const size_t first = line.find(':') + 1;
    const size_t second = line.find(':', first);
    const std::string controllers = line.substr(first, second - first);
    std::string mount = root + "/sys/fs/cgroup";
    if (!controllers.empty()) {
      if (StrCat(",", controllers, ",").find(StrCat(",", controller, ",")) == std::string::npos)
        continue;
      mount = StrCat(mount, "/", controller);
    }
    for (std::string group = line.substr(second + 1); group.size() > 1 && group[0] == '/';) {
      folders.push_back(StrCat(mount, group, "/"));
      group.resize(group.rfind('/'));
    }
    folders.push_back(mount + "/");
  }
  return folders;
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
  for (const std::string& folder : ControlGroupFolders("", "memory")) {
    for (const char* const file : {"memory.max", "memory.limit_in_bytes"}) {
      int64_t allowed = 0;
      if (std::ifstream(folder + file) >> allowed) bytes = std::min(bytes, allowed);
    }
  }
  return bytes;
}

int MachineCores() {
  static const std::optional<int> quota = CpuQuota();
  std::array<cpu_set_t, 8> allowed{};  // Linux has at most 8192.
  sched_getaffinity(0, sizeof(allowed), allowed.data());
  const int cores = std::max(1, CPU_COUNT_S(sizeof(allowed), allowed.data()));
  return std::min(cores, quota.value_or(cores));
}

std::optional<int> CpuQuota(const std::string& root) {
  std::optional<int> least;
  for (const std::string& folder : ControlGroupFolders(root, "cpu")) {
    double quota = 0;  // Where there is none, the files say "max" or -1.
    double period = 0;
    if (!(std::ifstream(folder + "cpu.max") >> quota >> period)) {
      std::ifstream(folder + "cpu.cfs_quota_us") >> quota;
      std::ifstream(folder + "cpu.cfs_period_us") >> period;
    }
    if (quota <= 0 || period <= 0) continue;
    const auto cores = static_cast<int>(std::clamp(std::round(quota / period), 1.0, 1e6));
    least = std::min(cores, least.value_or(cores));
  }
  return least;
}

std::chrono::nanoseconds TimeSpentWaitingForCore() {
  int64_t running = 0;
  int64_t waiting = 0;
  std::ifstream("/proc/thread-self/schedstat") >> running >> waiting;
  return std::chrono::nanoseconds(waiting);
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
