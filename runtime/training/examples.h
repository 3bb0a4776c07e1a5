// What a model is trained on: a value for each of its inputs, most with a row for each example.
#ifndef GRAPHRUN_RUNTIME_TRAINING_EXAMPLES_H_
#define GRAPHRUN_RUNTIME_TRAINING_EXAMPLES_H_

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runtime/inspect/graph_view.h"

namespace graphrun {

struct TrainingInput {
  std::string name;  // As the user knows it.
  Output tensor;
  Tensor values;

  // If it is set, `values` only stand for the examples, as the paths of photos do, and this makes a
  // batch of some of them.
  std::function<StatusOr<Tensor>(const Tensor&)> decode;

  // The tensor takes one row as it is, so a batch has one example.
  bool lacks_batch_axis = false;

  // For a training switch, what it is fed during validation.
  std::optional<Tensor> inference_value;
};

class Examples {
 public:
  // An input is fed whole if it is a scalar, or has the one first size that its tensor allows and
  // that is not the number of examples. It is an error that the others differ in their rows.
  static StatusOr<Examples> Of(const GraphView& view, std::vector<TrainingInput> inputs);

  int64_t size() const { return size_; }

  // The one batch size that the graph takes, or 0 if it takes any.
  int64_t fixed_batch() const { return fixed_batch_; }

  std::vector<std::string> TensorNames() const;

  // A value for each of those.
  StatusOr<std::vector<Tensor>> Take(absl::Span<const int64_t> rows, bool is_validation) const;

  // It is the same in any process.
  uint32_t Checksum() const;

 private:
  std::vector<TrainingInput> inputs_;
  std::vector<bool> has_rows_;
  int64_t size_ = 0;
  int64_t fixed_batch_ = 0;
};

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_TRAINING_EXAMPLES_H_
