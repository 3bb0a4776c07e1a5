#include "cli/limit_flags.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "runtime/core/limits.h"
#include "runtime/core/parallel.h"

namespace graphrun::cli {
namespace {

// What counts against RLIMIT_DATA already. It is terabytes under a sanitizer.
rlim_t DataBytesInUse() {
  constexpr int kDataColumn = 6;
  std::ifstream sizes("/proc/self/statm");
  rlim_t pages = 0;
  for (int column = 0; column < kDataColumn; ++column) sizes >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

rlim_t ThreadStackBytes() {
  pthread_attr_t attributes;
  size_t bytes = 0;
  pthread_attr_init(&attributes);
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  return bytes;
}

}  // namespace

void AddLimitFlags(FlagSet& set) {
  const auto add = [&set](const char* name, const char* value_name, Limit limit, const char* help) {
    const auto store = [limit](const std::string& argument) {
      return SetLimit(limit, argument).error_message();
    };
    set.Custom(name, value_name, store, help).InGroup("Limits");
  };
  add("--max-memory", "SIZE", Limit::kMemory, "Such as 512M or 4G (default: 80% of the machine's)");
  add("--max-rank", "N", Limit::kRank, "Dimensions of a tensor (default: 254)");
  add("--max-nodes", "N", Limit::kNodes, "Nodes of a graph (default: 2000000)");
  add("--max-nesting", "N", Limit::kNesting, "Depth of loops, lists and messages (default: 100)");
  add("--max-call-depth", "N", Limit::kCallDepth, "Depth of function calls (default: 1000)");
}

void CapMemoryOfProcess(int threads) {
  constexpr rlim_t kMargin = 256 << 20;  // For the graph, its plans and the libraries.
  static const rlim_t at_start = DataBytesInUse();
  static const rlimit inherited = [] {
    rlimit limit{};
    getrlimit(RLIMIT_DATA, &limit);
    return limit;
  }();
  const rlim_t cap = at_start + GetLimit(Limit::kMemory) + kMargin +
                     std::max(threads, DefaultThreadCount()) * ThreadStackBytes();
  const rlimit capped{std::min(cap, inherited.rlim_cur), inherited.rlim_max};
  setrlimit(RLIMIT_DATA, &capped);
}

}  // namespace graphrun::cli
