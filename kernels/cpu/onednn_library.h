// Opens oneDNN when it is first needed. It is 40 MB, takes milliseconds to load and brings OpenMP
// with it, and most models do without.
#ifndef GRAPHRUN_KERNELS_CPU_ONEDNN_LIBRARY_H_
#define GRAPHRUN_KERNELS_CPU_ONEDNN_LIBRARY_H_

#include <array>

namespace graphrun::onednn {

// Throws if the library or the function is missing. The library is never closed.
void* FindFunction(const char* name);

// Keeps oneDNN to the calling thread while it lives, and must surround each call that plans or runs
// anything. Where oneDNN is built on OpenMP, it cuts its work up for the team that it asks for, and
// leaves some undone, or hangs, if it gets a smaller one.
class ScopedNoTeam {
 public:
  ScopedNoTeam();
  ScopedNoTeam(const ScopedNoTeam&) = delete;
  ScopedNoTeam& operator=(const ScopedNoTeam&) = delete;
  ~ScopedNoTeam();

 private:
  std::array<int, 2> previous_counts_;
};

}  // namespace graphrun::onednn

// A pointer to a function of oneDNN's C API. It is looked up once.
#define GRAPHRUN_ONEDNN(function)                                             \
  [] {                                                                        \
    static void* const address = ::graphrun::onednn::FindFunction(#function); \
    return reinterpret_cast<decltype(&(function))>(address);                  \
  }()

#endif  // GRAPHRUN_KERNELS_CPU_ONEDNN_LIBRARY_H_
