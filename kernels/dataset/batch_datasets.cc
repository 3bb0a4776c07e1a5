// The datasets that join consecutive elements into batches, and that take batches apart.
#include "kernels/cpu/strided_copy.h"
#include "kernels/dataset/building_blocks.h"
#include "kernels/dataset/element_buffer.h"
#include "kernels/dataset/rows.h"
#include "kernels/elements.h"

namespace graphrun::datasets {
namespace {

// Makes one element of those in a buffer, which is not empty.
using Joiner = std::function<Status(const ElementBuffer&, BufferPool*, Element*)>;

class BatchIterator final : public Iterator {
 public:
  // The batches take their `sizes` in turn.
  BatchIterator(const DatasetPtr& input, Dims sizes, bool drops_remainder, Joiner join)
      : input_(input),
        sizes_(std::move(sizes)),
        drops_remainder_(drops_remainder),
        join_(std::move(join)),
        rows_(input->spec.types.size()) {}

  // An error loses the elements that were read before it, as in TensorFlow.
  StatusOr<bool> Next(Pull& pull, Element* element) override {
    StatusOr<bool> has_batch = NextBatch(pull, element);
    rows_.Recycle(pull.run->buffers);
    return has_batch;
  }

 private:
  StatusOr<bool> NextBatch(Pull& pull, Element* element) {
    const int64_t size = sizes_[batches_++ % sizes_.size()];
    for (int64_t count = rows_.size(); count < size; ++count) {
      TF_ASSIGN_OR_RETURN(const bool has_row, input_.Next(pull, element));
      if (!has_row && (count == 0 || drops_remainder_)) return false;
      if (!has_row) break;
      TF_RETURN_IF_ERROR(rows_.Push(element));
    }
    TF_RETURN_IF_ERROR(join_(rows_, pull.run->buffers, element));
    return true;
  }

  Cursor input_;
  const Dims sizes_;
  const bool drops_remainder_;
  const Joiner join_;
  ElementBuffer rows_;
  size_t batches_ = 0;
};

StatusOr<DatasetPtr> JoinedInBatches(const OpCall& call, const DatasetPtr& input,
                                     DataTypeSlice types, Joiner join) {
  TF_ASSIGN_OR_RETURN(const int64_t size, call.Integer("batch_size", 1));
  TF_ASSIGN_OR_RETURN(const bool drops_remainder, call.Flag("drop_remainder"));
  int64_t count = input->cardinality;
  if (count > 0) count = count / size + (drops_remainder || count % size == 0 ? 0 : 1);
  return call.Make<BatchIterator>(call.SpecOf(types), count, input, Dims{size}, drops_remainder,
                                  std::move(join));
}

StatusOr<DatasetPtr> Batch(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr input, call.Input());
  TF_RETURN_IF_ERROR(call.CheckTunable("num_parallel_calls"));
  return Batched(call, input);
}

// The shape of a batch whose rows hold any of the component's tensors. Of the `bounds`, an unknown
// one is the largest size that there is. A tensor that exceeds one is an error of `code`.
StatusOr<TensorShape> EnclosingShape(const ElementBuffer& rows, int64_t component, DimsView bounds,
                                     StatusCode code) {
  Dims sizes = {rows.size()};
  for (const int64_t bound : bounds) sizes.push_back(std::max<int64_t>(bound, 0));
  for (int64_t i = 0; i < rows.size(); ++i) {
    const TensorShape& shape = rows.at(i, component).shape();
    if (shape.dims() != std::ssize(bounds)) {
      return errors::InvalidArgument("component ", component, " must have the rank of ",
                                     DimsString(bounds), ", found shape ", shape);
    }
    for (int axis = 0; axis < shape.dims(); ++axis) {
      if (bounds[axis] != kUnknownDim && shape.dim_size(axis) > bounds[axis]) {
        return errors::Make(code, {"component ", component, " has shape ", shape,
                                   ", which does not fit into ", DimsString(bounds)});
      }
      sizes[axis + 1] = std::max(sizes[axis + 1], shape.dim_size(axis));
    }
  }
  return TensorShape(sizes);
}

StatusOr<Dims> ShapeBounds(std::string_view name, const Tensor& sizes) {
  Dims bounds = IntegerValues(sizes);
  if (sizes.dims() == 1 &&
      std::ranges::all_of(bounds, [](int64_t size) { return size >= kUnknownDim; }))
    return bounds;
  return errors::InvalidArgument(name, " must be a vector of sizes or -1, found ", sizes, " with ",
                                 StrJoin(bounds, ","));
}

Status PadAndStack(const ElementBuffer& rows, int64_t component, DimsView bounds,
                   const Tensor& padding, BufferPool* buffers, Tensor* batch) {
  TF_ASSIGN_OR_RETURN(const TensorShape shape,
                      EnclosingShape(rows, component, bounds, StatusCode::kDataLoss));
  TF_RETURN_IF_ERROR(buffers->Allocate(padding.dtype(), shape, batch));
  FillView(padding.data(), batch, StridedView(shape));
  for (int64_t i = 0; i < rows.size(); ++i) {
    const Tensor& row = rows.at(i, component);
    StridedView corner(shape);
    corner.Slice(0, i, 1);
    for (int axis = 0; axis < row.dims(); ++axis) corner.Slice(axis + 1, 0, row.dim_size(axis));
    CopyToView(row, batch, corner);
  }
  return OkStatus();
}

StatusOr<DatasetPtr> PaddedBatch(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr input, call.Input());
  TF_ASSIGN_OR_RETURN(const Element shapes, call.Tensors("padded_shapes"));
  TF_ASSIGN_OR_RETURN(Element paddings, call.Tensors("padding_values"));
  const DataTypeVector& types = input->spec.types;
  const ElementSpec scalars(types, std::vector<PartialTensorShape>(types.size(), TensorShape()));
  TF_RETURN_IF_ERROR(errors::WithContext(scalars.Check(paddings), "padding_values"));
  if (shapes.size() != types.size())
    return errors::InvalidArgument("there are ", shapes.size(), " padded shapes for ", types.size(),
                                   " components");
  std::vector<Dims> bounds;
  for (const Tensor& shape : shapes) {
    TF_ASSIGN_OR_RETURN(bounds.emplace_back(), ShapeBounds("a padded shape", shape));
  }
  const auto pad = [bounds, paddings](const ElementBuffer& rows, BufferPool* buffers,
                                      Element* batch) {
    batch->resize(rows.width());
    for (int64_t i = 0; i < rows.width(); ++i)
      TF_RETURN_IF_ERROR(PadAndStack(rows, i, bounds[i], paddings[i], buffers, &(*batch)[i]));
    return OkStatus();
  };
  return JoinedInBatches(call, input, types, pad);
}

// Gives the indices, the values and the shape, each in a variant.
Status StackAsSparse(const ElementBuffer& rows, DimsView bounds, BufferPool* buffers,
                     Element* batch) {
  TF_ASSIGN_OR_RETURN(const TensorShape shape,
                      EnclosingShape(rows, 0, bounds, StatusCode::kDataLoss));
  int64_t entries = 0;
  for (int64_t i = 0; i < rows.size(); ++i) entries += rows.at(i, 0).NumElements();
  Tensor indices;
  Tensor values;
  TF_RETURN_IF_ERROR(buffers->Allocate(DT_INT64, {entries, shape.dims()}, &indices));
  TF_RETURN_IF_ERROR(buffers->Allocate(rows.at(0, 0).dtype(), {entries}, &values));
  int64* next = indices.data<int64>();
  for (int64_t i = 0, entry = 0; i < rows.size(); ++i) {
    const Tensor& row = rows.at(i, 0);
    CopyRun(row, 0, &values, entry, row.NumElements());
    entry += row.NumElements();
    for (int64_t position = 0; position < row.NumElements(); ++position, next += shape.dims()) {
      int64_t rest = position;
      for (int axis = row.dims(); axis > 0; --axis) {
        next[axis] = rest % row.dim_size(axis - 1);
        rest /= row.dim_size(axis - 1);
      }
      next[0] = i;
    }
  }
  const Tensor sizes = Tensor::FromValues<int64>({shape.dims()}, shape.dim_sizes());
  *batch = {Tensor::FromValues<Variant>({3}, {indices, values, sizes})};
  return OkStatus();
}

StatusOr<DatasetPtr> SparseBatch(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr input, call.Input());
  if (input->spec.types.size() != 1)
    return errors::InvalidArgument("the elements must have one component, found ",
                                   input->spec.types.size());
  TF_ASSIGN_OR_RETURN(const Dims bounds, ShapeBounds("row_shape", call.tensor("row_shape")));
  const auto join = [bounds](const ElementBuffer& rows, BufferPool* buffers, Element* batch) {
    return StackAsSparse(rows, bounds, buffers, batch);
  };
  return JoinedInBatches(call, input, {DT_VARIANT}, join);
}

class UnbatchIterator final : public Iterator {
 public:
  explicit UnbatchIterator(const DatasetPtr& input) : input_(input) {}

  StatusOr<bool> Next(Pull& pull, Element* element) override {
    while (next_ == rows_) {
      StatusOr<bool> has_batch = input_.Next(pull, &batch_);
      if (!has_batch.value_or(false)) return has_batch;
      TF_ASSIGN_OR_RETURN(rows_, CountRows(batch_));
      next_ = 0;
    }
    TakeRow(batch_, next_++, element);
    return true;
  }

 private:
  Cursor input_;
  Element batch_;
  int64_t rows_ = 0;
  int64_t next_ = 0;
};

StatusOr<DatasetPtr> Unbatch(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr input, call.Input());
  int64_t rows = kUnknownDim;
  for (const PartialTensorShape& shape : input->spec.shapes) {
    if (shape.dims() > 0 && rows == kUnknownDim) rows = shape.dim_size(0);
  }
  int64_t count = input->cardinality;
  if (count >= 0 && (rows <= 0 || __builtin_mul_overflow(count, rows, &count)))
    count = kUnknownCount;
  return call.Make<UnbatchIterator>(call.SpecOf(input->spec.types), count, input);
}

StatusOr<DatasetPtr> Rebatch(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const DatasetPtr rows, Unbatch(call));
  TF_ASSIGN_OR_RETURN(const bool drops_remainder, call.Flag("drop_remainder"));
  const Tensor& given = call.tensor("batch_sizes");
  const Dims sizes = IntegerValues(given);
  if (given.dims() > 1 || sizes.empty() || std::ranges::min(sizes) < 1) {
    return errors::InvalidArgument("batch_sizes must be one or more positive numbers, found ",
                                   given, " with ", StrJoin(sizes, ","));
  }
  return call.Make<BatchIterator>(rows->spec, kUnknownCount, rows, sizes, drops_remainder,
                                  Joiner(&ElementBuffer::Stack));
}

REGISTER_DATASET_OP(Batch, "BatchDataset", "BatchDatasetV2", "ParallelBatchDataset");
REGISTER_DATASET_OP(PaddedBatch, "PaddedBatchDataset", "PaddedBatchDatasetV2");
REGISTER_DATASET_OP(SparseBatch, "DenseToSparseBatchDataset",
                    "ExperimentalDenseToSparseBatchDataset");
REGISTER_DATASET_OP(Unbatch, "UnbatchDataset", "ExperimentalUnbatchDataset");
REGISTER_DATASET_OP(Rebatch, "RebatchDatasetV2");

}  // namespace

StatusOr<DatasetPtr> Batched(const OpCall& call, const DatasetPtr& input) {
  return JoinedInBatches(call, input, input->spec.types, &ElementBuffer::Stack);
}

}  // namespace graphrun::datasets
