// Keeps the tensors of a run in a temporary file, so that comparing two runs takes the memory of
// one.
#ifndef GRAPHRUN_COMPAT_DIFF_SPOOL_H_
#define GRAPHRUN_COMPAT_DIFF_SPOOL_H_

#include <cstdio>
#include <memory>

#include "absl/container/flat_hash_map.h"
#include "runtime/core/fingerprint.h"
#include "runtime/inspect/distance.h"

namespace graphrun::compat {

struct Spooled {
  DataType dtype = DT_INVALID;
  TensorShape shape;
  Fingerprint contents;  // Equal for equal tensors.
};

// Equal tensors are kept once. The file has no name, so it ends with the process at the latest.
class Spool {
 public:
  static StatusOr<Spool> Create();

  // For a tensor that HasDistances, wherever it is.
  StatusOr<Spooled> Put(const Tensor& tensor);
  StatusOr<Tensor> Get(const Spooled& spooled) const;

  StatusOr<Distance> Measure(const Spooled& got, const Spooled& expected,
                             const Tolerance& tolerance) const;

 private:
  using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

  explicit Spool(File file) : file_(std::move(file)) {}

  File file_;
  absl::flat_hash_map<Fingerprint, off_t> offsets_;
  absl::flat_hash_map<Fingerprint, Tensor> strings_;  // These stay in memory.
  off_t end_ = 0;
};

}  // namespace graphrun::compat

#endif  // GRAPHRUN_COMPAT_DIFF_SPOOL_H_
