// A batch of parsed Example or SequenceExample records, read one feature at a time.
#ifndef GRAPHRUN_KERNELS_DATA_EXAMPLE_BATCH_H_
#define GRAPHRUN_KERNELS_DATA_EXAMPLE_BATCH_H_

#include <memory>
#include <vector>

#include "runtime/core/tensor.h"

namespace graphrun {

// The values that one key has in a batch. A row is a record, or a step of a feature list.
struct FeatureColumn {
  int64_t rows() const { return std::ssize(splits) - 1; }
  int64_t length(int64_t row) const { return splits[row + 1] - splits[row]; }

  Tensor values;
  Dims splits = {0};             // Of `values` into rows.
  Dims step_splits = {0};        // Of the rows into records. Only for a feature list.
  std::vector<bool> is_present;  // For each record.
  bool has_kindless = false;     // Whether a record has the feature with no list in it.
};

class ExampleBatch {
 public:
  // `serialized` must outlive the batch. As in TensorFlow, the values of a feature that is never
  // asked for may be malformed.
  static StatusOr<ExampleBatch> Parse(absl::Span<const tstring> serialized, bool is_sequence);
  ExampleBatch(ExampleBatch&&) noexcept;
  ~ExampleBatch();

  // A feature of an Example or of a context, and a feature list. They fail if the values are not of
  // `dtype`, which is float, int64 or string.
  StatusOr<FeatureColumn> Feature(std::string_view key, DataType dtype) const;
  StatusOr<FeatureColumn> FeatureList(std::string_view key, DataType dtype) const;

 private:
  struct Records;

  ExampleBatch();

  std::unique_ptr<Records> records_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_DATA_EXAMPLE_BATCH_H_
