// Takes what a graph's saver would write. Only the saver knows the keys that its model restores,
// and in TensorFlow 2 it lies inside a function, where nothing can be fetched.
#ifndef GRAPHRUN_RUNTIME_IO_CHECKPOINT_CAPTURE_H_
#define GRAPHRUN_RUNTIME_IO_CHECKPOINT_CAPTURE_H_

#include <string>
#include <string_view>
#include <vector>

#include "runtime/io/checkpoint/checkpoint.h"

namespace graphrun {

// While it lives, the saving ops give it the tensors for any path that starts with prefix(), and
// touch no file. Thread-safe.
class CheckpointCapture {
 public:
  CheckpointCapture();
  CheckpointCapture(const CheckpointCapture&) = delete;
  CheckpointCapture& operator=(const CheckpointCapture&) = delete;
  ~CheckpointCapture();

  // Random, so that no other graph can name it.
  const std::string& prefix() const { return prefix_; }

  std::vector<SavedSlice> TakeSlices();

  // False if `path` belongs to no capture.
  static bool Offer(std::string_view path, const std::vector<SavedSlice>& slices);

 private:
  std::string prefix_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_CHECKPOINT_CAPTURE_H_
