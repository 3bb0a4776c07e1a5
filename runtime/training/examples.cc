#include "runtime/training/examples.h"

#include <algorithm>

#include "runtime/io/checkpoint/crc32c.h"
#include "runtime/training/batches.h"

namespace graphrun {
namespace {

// -1 where any will do.
int64_t FirstSize(const PartialTensorShape& shape) {
  return shape.dims() < 1 ? kUnknownDim : shape.dim_size(0);
}

bool IsFedWhole(const TrainingInput& input, const PartialTensorShape& shape) {
  if (input.lacks_batch_axis) return false;
  return input.values.dims() == 0 || input.values.dim_size(0) == FirstSize(shape);
}

Status CheckShapeOfRows(const TrainingInput& input, const PartialTensorShape& wanted) {
  if (input.decode || wanted.unknown_rank()) return OkStatus();
  const DimsView sizes = input.values.shape().dim_sizes();
  Dims batch(sizes.begin(), sizes.end());
  batch[0] = kUnknownDim;
  if (wanted.IsCompatibleWith(PartialTensorShape(batch))) return OkStatus();
  return errors::InvalidArgument("'", input.name, "' takes ", wanted, ", but its examples are ",
                                 input.values.shape());
}

}  // namespace

StatusOr<Examples> Examples::Of(const GraphView& view, std::vector<TrainingInput> inputs) {
  // The input that says how many there are. One that could be fed whole is the last resort.
  const auto weight = [&view](const TrainingInput& input) {
    return std::pair(!IsFedWhole(input, view.Shape(input.tensor)), FirstSize(input.values.shape()));
  };
  const auto longest = std::ranges::max_element(inputs, {}, weight);
  if (longest == inputs.end() || FirstSize(longest->values.shape()) <= 0) {
    return errors::InvalidArgument("there are no examples to train on");
  }
  Examples examples;
  examples.size_ = longest->values.dim_size(0);
  // Rows without elements take no memory, so a small file can claim any number of them.
  TF_RETURN_IF_ERROR(Tensor::ByteSize(DT_INT64, {examples.size_}).status());
  for (const TrainingInput& input : inputs) {
    const PartialTensorShape shape = view.Shape(input.tensor);
    const bool has_rows = FirstSize(input.values.shape()) == examples.size_;
    examples.has_rows_.push_back(has_rows);
    if (has_rows && input.lacks_batch_axis) {
      examples.fixed_batch_ = 1;
    } else if (has_rows) {
      TF_RETURN_IF_ERROR(CheckShapeOfRows(input, shape));
      examples.fixed_batch_ = std::max(examples.fixed_batch_, FirstSize(shape));
    } else if (!IsFedWhole(input, shape)) {
      return errors::InvalidArgument("'", longest->name, "' has ", examples.size_, " rows, but '",
                                     input.name, "' has ", input.values.dim_size(0));
    }
  }
  examples.inputs_ = std::move(inputs);
  return examples;
}

std::vector<std::string> Examples::TensorNames() const {
  std::vector<std::string> names;
  for (const TrainingInput& input : inputs_) names.push_back(input.tensor.name());
  return names;
}

StatusOr<std::vector<Tensor>> Examples::Take(absl::Span<const int64_t> rows,
                                             bool is_validation) const {
  std::vector<Tensor> batch;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const TrainingInput& input = inputs_[i];
    Tensor& value = batch.emplace_back(input.values);
    if (!has_rows_[i]) {
      if (is_validation) value = input.inference_value.value_or(value);
      continue;
    }
    TF_ASSIGN_OR_RETURN(value, RowsOf(value, rows));
    if (input.decode) {
      TF_ASSIGN_OR_RETURN(value, input.decode(value));
    }
    if (input.lacks_batch_axis) value = value.SubSlice(0);
  }
  return batch;
}

uint32_t Examples::Checksum() const {
  uint32_t total = 0;  // A sum, so that the order of the inputs does not count.
  for (const TrainingInput& input : inputs_) {
    uint32_t crc = Crc32c(StrCat(input.tensor.name(), input.values.shape()));
    if (input.values.dtype() == DT_STRING) {
      for (const tstring& text : input.values.values<tstring>()) {
        crc = Crc32c(text, Crc32c(StrCat(text.size(), " "), crc));
      }
    } else {
      crc = Crc32c(input.values.tensor_data(), crc);
    }
    total += crc;
  }
  return total;
}

}  // namespace graphrun
