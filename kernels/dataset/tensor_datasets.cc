// The datasets whose elements are given as tensors, or are counted off.
#include "kernels/cpu/convert.h"
#include "kernels/dataset/dataset_op.h"
#include "kernels/dataset/element_buffer.h"
#include "kernels/dataset/rows.h"
#include "ops/symbolic_shape.h"

namespace graphrun::datasets {
namespace {

// The tensors are the components of one element after another.
StatusOr<DatasetPtr> ListOf(OpCall& call, const Element& tensors, const ElementSpec& spec) {
  const size_t width = spec.types.size();
  if (tensors.size() % width != 0) {
    return errors::InvalidArgument(tensors.size(), " tensors do not make elements of ", width,
                                   " components");
  }
  ElementBuffer elements(width);
  for (const Tensor* first = tensors.data(); first != tensors.data() + tensors.size();
       first += width) {
    Element element(first, first + width);
    TF_RETURN_IF_ERROR(spec.Check(element));
    TF_RETURN_IF_ERROR(elements.Push(&element));
  }
  return DatasetOfElements(call.node(), spec, std::move(elements));
}

StatusOr<DatasetPtr> FromTensors(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const Element tensors, call.Tensors("components"));
  return ListOf(call, tensors, call.SpecOf(call.attr("Toutput_types").types()));
}

StatusOr<DatasetPtr> FromList(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const Element tensors, call.Tensors("tensors"));
  return ListOf(call, tensors, call.DeclaredSpec());
}

class SliceIterator final : public Iterator {
 public:
  explicit SliceIterator(Element tensors) : tensors_(std::move(tensors)) {}

  StatusOr<bool> Next(Pull& /*pull*/, Element* element) override {
    if (next_ == tensors_.front().dim_size(0)) return false;
    TakeRow(tensors_, next_++, element);
    return true;
  }

 private:
  const Element tensors_;
  int64_t next_ = 0;
};

StatusOr<DatasetPtr> FromSlices(OpCall& call) {
  TF_ASSIGN_OR_RETURN(Element tensors, call.Tensors("components"));
  TF_ASSIGN_OR_RETURN(const int64_t rows, CountRows(tensors));
  const ElementSpec declared = call.SpecOf(call.attr("Toutput_types").types());
  ElementSpec spec = declared;
  for (size_t i = 0; i < tensors.size(); ++i)
    spec.shapes[i] = PartialTensorShape(tensors[i].shape().dim_sizes().subspan(1));
  TF_RETURN_IF_ERROR(declared.Check(spec));
  return call.Make<SliceIterator>(std::move(spec), rows, std::move(tensors));
}

// Gives the indices, the values and the shape of each row.
class SparseSliceIterator final : public Iterator {
 public:
  SparseSliceIterator(Tensor indices, Tensor values, Tensor shape)
      : indices_(std::move(indices)), values_(std::move(values)), shape_(std::move(shape)) {}

  StatusOr<bool> Next(Pull& pull, Element* element) override {
    if (row_ == *shape_.data<int64>()) return false;
    const int64_t rank = shape_.NumElements();
    const int64* const indices = indices_.data<int64>();
    int64_t end = entry_;
    while (end < values_.NumElements() && indices[end * rank] == row_) ++end;
    *element = {Tensor(), values_.Slice(entry_, end), shape_.Slice(1, rank)};
    TF_RETURN_IF_ERROR(
        pull.run->buffers->Allocate(DT_INT64, {end - entry_, rank - 1}, &element->front()));
    for (int64* next = element->front().data<int64>(); entry_ < end; ++entry_) {
      next = std::copy_n(indices + entry_ * rank + 1, rank - 1, next);
    }
    ++row_;
    return true;
  }

 private:
  const Tensor indices_;
  const Tensor values_;
  const Tensor shape_;
  int64_t row_ = 0;
  int64_t entry_ = 0;
};

StatusOr<DatasetPtr> FromSparseSlices(OpCall& call) {
  Element parts;
  for (const char* name : {"indices", "values", "dense_shape"}) {
    TF_ASSIGN_OR_RETURN(const Element part, call.Tensors(name));
    parts.push_back(part.front());
  }
  const int64_t entries = parts[1].NumElements();
  const int64_t rank = parts[2].NumElements();
  TF_RETURN_IF_ERROR(SymbolicShape(parts[0].shape()).Expect("indices", {entries, rank}));
  TF_RETURN_IF_ERROR(SymbolicShape(parts[1].shape()).Expect("values", {entries}));
  TF_RETURN_IF_ERROR(SymbolicShape(parts[2].shape()).Expect("dense_shape", {rank}));
  if (rank == 0) return errors::InvalidArgument("a scalar has no rows");
  TF_RETURN_IF_ERROR(TensorShape(IntegerValues(parts[2])).Validate());
  const int64_t rows = *parts[2].data<int64>();
  for (int64_t i = 0, previous = 0; i < entries; ++i) {
    const int64_t row = parts[0].data<int64>()[i * rank];
    if (row < 0 || row >= rows)
      return errors::InvalidArgument("entry ", i, " is in row ", row, " of ", rows);
    if (row < std::exchange(previous, row))
      return errors::Unimplemented(
          "the entries must be in the order of their rows; apply SparseReorder");
  }
  const ElementSpec spec({DT_INT64, parts[1].dtype(), DT_INT64},
                         {PartialTensorShape({kUnknownDim, rank - 1}),
                          PartialTensorShape({kUnknownDim}), PartialTensorShape({rank - 1})});
  return call.Make<SparseSliceIterator>(spec, rows, parts[0], parts[1], parts[2]);
}

// The arithmetic is unsigned, since the step past the last number may overflow.
class RangeIterator final : public Iterator {
 public:
  RangeIterator(DataType dtype, uint64_t start, uint64_t step, uint64_t count)
      : dtype_(dtype), next_(start), step_(step), left_(count) {}

  StatusOr<bool> Next(Pull& pull, Element* element) override {
    if (left_ == 0) return false;
    element->resize(1);
    TF_RETURN_IF_ERROR(pull.run->buffers->Allocate(dtype_, {}, &element->front()));
    const auto value = static_cast<int64>(std::exchange(next_, next_ + step_));
    --left_;
    if (dtype_ == DT_INT64) {
      *element->front().data<int64>() = value;
    } else {
      ConvertElements(Tensor::Wrap({}, &value), &element->front());
    }
    return true;
  }

 private:
  const DataType dtype_;
  uint64_t next_;
  const uint64_t step_;
  uint64_t left_;
};

StatusOr<DatasetPtr> Range(OpCall& call) {
  TF_ASSIGN_OR_RETURN(const int64_t start, call.Integer("start"));
  TF_ASSIGN_OR_RETURN(const int64_t stop, call.Integer("stop"));
  TF_ASSIGN_OR_RETURN(const int64_t step, call.Integer("step"));
  if (step == 0) return errors::InvalidArgument("step must not be 0");
  const DataType dtype = call.attr("output_types").type();
  if (!IsConvertible(dtype) || dtype == DT_BOOL) {
    return errors::InvalidArgument("a range cannot be of ", dtype);
  }
  const auto bits = [](int64_t value) { return static_cast<uint64_t>(value); };
  uint64_t count = 0;
  if (step > 0 && start < stop) count = (bits(stop) - bits(start) - 1) / bits(step) + 1;
  if (step < 0 && start > stop) count = (bits(start) - bits(stop) - 1) / -bits(step) + 1;
  // TensorFlow's counters are ranges up to the largest number.
  constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();
  const int64_t cardinality =
      stop == kLargest || count > bits(kLargest) ? kEndless : static_cast<int64_t>(count);
  return call.Make<RangeIterator>({{dtype}, {TensorShape()}}, cardinality, dtype, bits(start),
                                  bits(step), count);
}

REGISTER_DATASET_OP(FromTensors, "TensorDataset");
REGISTER_DATASET_OP(FromList, "ListDataset");
REGISTER_DATASET_OP(FromSlices, "TensorSliceDataset");
REGISTER_DATASET_OP(FromSparseSlices, "SparseTensorSliceDataset");
REGISTER_DATASET_OP(Range, "RangeDataset");

}  // namespace
}  // namespace graphrun::datasets
