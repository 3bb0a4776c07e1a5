#include "kernels/cpu/onednn_library.h"

#include <dlfcn.h>
#include <sched.h>

#include "runtime/core/status.h"

namespace graphrun::onednn {
namespace {

// Gets and sets the size of the calling thread's next team. Both are null without OpenMP.
struct OpenMp {
  explicit OpenMp(void* scope)
      : get_count(reinterpret_cast<int (*)()>(dlsym(scope, "omp_get_max_threads"))),
        set_count(reinterpret_cast<void (*)(int)>(dlsym(scope, "omp_set_num_threads"))) {}

  int (*get_count)();
  void (*set_count)(int);
};

struct Library {
  void* handle;
  std::array<OpenMp, 2> open_mps;  // oneDNN calls the program's if that has one, or else its own.
};

[[noreturn]] void ThrowUnavailable() {
  throw StatusError(errors::Unavailable("this op needs oneDNN, as " GRAPHRUN_ONEDNN_LIBRARY
                                        "; install it, or add its folder to LD_LIBRARY_PATH (",
                                        dlerror(), ")"));
}

Library Open() {
  // With OMP_PROC_BIND, loading OpenMP ties the thread to one core.
  std::array<cpu_set_t, 8> cores{};
  sched_getaffinity(0, sizeof(cores), cores.data());
  void* const handle = dlopen(GRAPHRUN_ONEDNN_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  sched_setaffinity(0, sizeof(cores), cores.data());
  if (handle == nullptr) ThrowUnavailable();
  return {handle, {OpenMp(dlopen(nullptr, RTLD_NOW)), OpenMp(handle)}};
}

const Library& Opened() {
  static const Library library = Open();
  return library;
}

}  // namespace

void* FindFunction(const char* name) {
  void* const address = dlsym(Opened().handle, name);
  if (address == nullptr) ThrowUnavailable();
  return address;
}

ScopedNoTeam::ScopedNoTeam() {
  for (size_t i = 0; i < previous_counts_.size(); ++i) {
    const OpenMp& open_mp = Opened().open_mps[i];
    previous_counts_[i] = open_mp.get_count != nullptr ? open_mp.get_count() : 1;
    if (previous_counts_[i] != 1) open_mp.set_count(1);
  }
}

ScopedNoTeam::~ScopedNoTeam() {
  for (size_t i = 0; i < previous_counts_.size(); ++i) {
    if (previous_counts_[i] != 1) Opened().open_mps[i].set_count(previous_counts_[i]);
  }
}

}  // namespace graphrun::onednn
