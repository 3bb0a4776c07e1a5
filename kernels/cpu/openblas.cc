#include "kernels/cpu/openblas.h"

#include <dlfcn.h>
#include <sched.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <semaphore>
#include <string>
#include <vector>

#include "runtime/core/parallel.h"

// `make dist` brings a copy under another name.
#ifndef GRAPHRUN_OPENBLAS_LIBRARY
#define GRAPHRUN_OPENBLAS_LIBRARY "libopenblas.so.0"
#endif

namespace graphrun::openblas {
namespace {

// It maps a buffer for each thread that is in it, and if that fails it tries again without end. So
// all are mapped as it is opened, and no more threads are let in.
int MostCallers() {
  constexpr int kFewestBuffersOfABuild = 50;
  static const int count = std::min(DefaultThreadCount(), kFewestBuffersOfABuild - 1);
  return count;
}

std::counting_semaphore<>& FreeBuffers() {
  static auto* const free = new std::counting_semaphore<>(MostCallers());
  return *free;
}

// One more than the callers, for a routine that calls another.
bool MapBuffers(void* library) {
  const auto take = reinterpret_cast<void* (*)(int)>(dlsym(library, "blas_memory_alloc"));
  const auto give_back = reinterpret_cast<void (*)(void*)>(dlsym(library, "blas_memory_free"));
  if (take == nullptr || give_back == nullptr) return false;
  std::vector<void*> buffers(MostCallers() + 1);
  for (void*& buffer : buffers) buffer = take(0);
  std::ranges::for_each(buffers, give_back);
  return true;
}

bool HasRoomForBuffers() {
  constexpr size_t kLibraryBytes = size_t{64} << 20;
  const size_t bytes = (MostCallers() + 1) * (size_t{128} << 20) + kLibraryBytes;
  void* const room = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return room != MAP_FAILED && munmap(room, bytes) == 0;
}

void* OpenWithoutThreads() {
  // As it loads, it starts a thread for each further core that the caller may run on.
  std::array<cpu_set_t, 8> cores{};
  std::array<cpu_set_t, 8> one_core{};
  const int core = sched_getcpu();
  if (core < 0 || sched_getaffinity(0, sizeof(cores), cores.data()) != 0) return nullptr;
  if (!HasRoomForBuffers()) return nullptr;
  CPU_SET_S(core, sizeof(one_core), one_core.data());
  if (sched_setaffinity(0, sizeof(one_core), one_core.data()) != 0) return nullptr;

  // Its LAPACK must call its own BLAS, not that of a host such as R. Sanitizers forbid that flag.
  const bool is_sanitized = dlsym(RTLD_DEFAULT, "__sanitizer_print_stack_trace") != nullptr;
  void* const handle =
      dlopen(GRAPHRUN_OPENBLAS_LIBRARY, RTLD_NOW | RTLD_LOCAL | (is_sanitized ? 0 : RTLD_DEEPBIND));
  sched_setaffinity(0, sizeof(cores), cores.data());
  if (handle == nullptr) return nullptr;

  constexpr int kPosixThreads = 1;
  const auto kind = reinterpret_cast<int (*)()>(dlsym(handle, "openblas_get_parallel"));
  const bool has_lapack = dlsym(handle, "dgesdd_") != nullptr;
  const bool is_fit = kind != nullptr && kind() == kPosixThreads && has_lapack;
  return is_fit && MapBuffers(handle) ? handle : nullptr;
}

void* Handle() {
  static void* const handle = OpenWithoutThreads();
  return handle;
}

}  // namespace

bool IsAvailable() { return Handle() != nullptr; }

Routine::Turn::Turn() { FreeBuffers().acquire(); }

Routine::Turn::~Turn() { FreeBuffers().release(); }

Routine::Routine(char type, std::string_view name)
    : address_(IsAvailable() ? dlsym(Handle(), (type + std::string(name) + '_').c_str())
                             : nullptr) {}

}  // namespace graphrun::openblas
