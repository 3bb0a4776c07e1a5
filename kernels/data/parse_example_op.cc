// The kernel of ParseExample and its five kin, which lays out columns of features as tensors.
#include "absl/algorithm/container.h"
#include "kernels/data/example_batch.h"
#include "kernels/elements.h"
#include "kernels/outputs.h"
#include "kernels/sparse/row_splits.h"
#include "ops/data/example_layout.h"

namespace graphrun {
namespace {

// The strings that the op takes under `name`: from one input, a list of inputs, or an attr.
std::vector<std::string_view> StringsNamed(OpKernelContext* context, const std::string& name) {
  std::vector<std::string_view> strings;
  const NodeInfo& node = context->op_kernel().node();
  if (const StatusOr<ArgRange> range = node.InputRange(name); range.ok()) {
    for (int i = range->begin; i < range->end; ++i)
      absl::c_copy(context->input(i).values<tstring>(), std::back_inserter(strings));
  } else {
    absl::c_copy(node.attrs.at(name).strings(), std::back_inserter(strings));
  }
  return strings;
}

// Sets the outputs of one group of features.
class GroupWriter {
 public:
  GroupWriter(OpKernelContext* context, const ExampleBatch& records,
              const FeatureGroupLayout& group, bool is_list)
      : context_(context),
        records_(records),
        group_(group),
        is_list_(is_list),
        batch_(SymbolicShape(context->input(0).shape()).sizes()) {}

  Status Write() const {
    TF_RETURN_IF_ERROR(
        ForEachKey("sparse_keys", group_.num_sparse, group_.sparse_values,
                   is_list_ ? &GroupWriter::WriteSparseList : &GroupWriter::WriteSparse));
    TF_RETURN_IF_ERROR(
        ForEachKey("dense_keys", group_.num_dense, group_.dense_values,
                   is_list_ ? &GroupWriter::WriteDenseList : &GroupWriter::WriteDense));
    return ForEachKey("ragged_keys", group_.num_ragged, group_.ragged_values,
                      &GroupWriter::WriteRagged);
  }

 private:
  struct Feature {
    int index;  // Among those of its kind.
    std::string_view key;
    FeatureColumn column;
  };

  Status ForEachKey(const char* name, int count, int first_values,
                    Status (GroupWriter::*write)(const Feature&) const) const {
    if (first_values < 0) return OkStatus();
    const std::vector<std::string_view> keys = StringsNamed(context_, group_.prefix + name);
    if (std::ssize(keys) != count)
      return errors::InvalidArgument(group_.prefix, name, " has ", keys.size(), " keys for ", count,
                                     " features");
    for (int i = 0; i < count; ++i) {
      const DataType dtype = context_->expected_output_dtype(first_values + i);
      StatusOr<FeatureColumn> column =
          is_list_ ? records_.FeatureList(keys[i], dtype) : records_.Feature(keys[i], dtype);
      const Status status =
          column.ok() ? (this->*write)({i, keys[i], *std::move(column)}) : Status(column.status());
      TF_RETURN_IF_ERROR(errors::WithContext(status, "feature '", keys[i], "'"));
    }
    return OkStatus();
  }

  Status WriteSparse(const Feature& feature) const {
    const FeatureColumn& column = feature.column;
    context_->set_output(group_.sparse_values + feature.index, column.values);
    return SetSparseOutputs(context_, group_.sparse_indices + feature.index,
                            group_.sparse_shapes + feature.index, batch_, column.splits);
  }

  // It visits only the steps that exist: padding each record to the longest could square them.
  Status WriteSparseList(const Feature& feature) const {
    const FeatureColumn& column = feature.column;
    context_->set_output(group_.sparse_values + feature.index, column.values);
    Dims shape = batch_;
    shape.insert(shape.end(), {LongestRow(column.step_splits), LongestRow(column.splits)});
    TF_ASSIGN_OR_RETURN(Tensor * indices,
                        NewOutput(context_, group_.sparse_indices + feature.index,
                                  Dims{column.values.NumElements(), std::ssize(shape)}));
    int64* next = indices->data<int64>();
    for (int64_t record = 0; record < std::ssize(column.is_present); ++record) {
      const int64_t first = column.step_splits[record];
      for (int64_t row = first; row < column.step_splits[record + 1]; ++row) {
        for (int64_t i = 0; i < column.length(row); ++i) {
          if (!batch_.empty()) *next++ = record;
          *next++ = row - first;
          *next++ = i;
        }
      }
    }
    return SetIndexOutput(context_, group_.sparse_shapes + feature.index, shape);
  }

  Status WriteRagged(const Feature& feature) const {
    const FeatureColumn& column = feature.column;
    context_->set_output(group_.ragged_values + feature.index, column.values);
    const int outer = group_.ragged_outer_splits + feature.index;
    // As in TensorFlow, a lone Example has no splits.
    if (batch_.empty() && group_.prefix.empty()) return SetIndexOutput(context_, outer, {});
    if (!is_list_) return SetIndexOutput(context_, outer, column.splits);
    TF_RETURN_IF_ERROR(SetIndexOutput(context_, outer, column.step_splits));
    return SetIndexOutput(context_, group_.ragged_inner_splits + feature.index, column.splits);
  }

  // A record without the feature gets the default; an empty default makes the feature required.
  Status WriteDense(const Feature& feature) const {
    // In TensorFlow, the other ops take a feature without a kind to be missing.
    if (feature.column.has_kindless &&
        context_->op_kernel().type_string() == "ParseSingleSequenceExample") {
      return errors::InvalidArgument("expected values of type ", feature.column.values.dtype(),
                                     ", found a feature without a kind");
    }
    OpInputList defaults;
    TF_RETURN_IF_ERROR(context_->input_list(group_.prefix + "dense_defaults", &defaults));
    const Tensor& fallback = defaults[feature.index];
    const Dims& sizes = group_.dense_shapes[feature.index];
    if (!sizes.empty() && sizes[0] == kUnknownDim) return WritePadded(feature, fallback);
    if (fallback.NumElements() > 0)
      TF_RETURN_IF_ERROR(SymbolicShape(fallback.shape()).Expect("the default", sizes));

    const FeatureColumn& column = feature.column;
    const int64_t length = TensorShape(sizes).num_elements();
    TF_ASSIGN_OR_RETURN(Tensor * output, NewOutput(context_, group_.dense_values + feature.index,
                                                   JoinShapes(batch_, sizes)));
    for (int64_t row = 0; row < column.rows(); ++row) {
      if (column.is_present[row]) {
        if (column.length(row) != length) return WrongLength(column.length(row), row, sizes);
        CopyRun(column.values, column.splits[row], output, row * length, length);
      } else if (fallback.NumElements() > 0) {
        CopyRun(fallback, 0, output, row * length, length);
      } else {
        return Missing(row);
      }
    }
    return OkStatus();
  }

  Status WritePadded(const Feature& feature, const Tensor& padding) const {
    if (padding.NumElements() != 1)
      return errors::InvalidArgument("the padding must have one element, found shape ",
                                     padding.shape());
    const FeatureColumn& column = feature.column;
    Dims sizes = group_.dense_shapes[feature.index];
    const int64_t stride = WithoutFirst(sizes, 1).ToTensorShape().num_elements();
    for (int64_t row = 0; row < column.rows(); ++row) {
      if (column.length(row) > 0 && (stride == 0 || column.length(row) % stride != 0)) {
        return WrongLength(column.length(row), row, sizes);
      }
    }
    const int64_t longest = LongestRow(column.splits);
    sizes[0] = longest == 0 ? 0 : longest / stride;
    TF_ASSIGN_OR_RETURN(Tensor * output,
                        NewFilledOutput(context_, group_.dense_values + feature.index,
                                        JoinShapes(batch_, sizes), padding.data()));
    for (int64_t row = 0; row < column.rows(); ++row) {
      CopyRun(column.values, column.splits[row], output, row * longest, column.length(row));
    }
    return OkStatus();
  }

  // Short lists are padded with zeros.
  Status WriteDenseList(const Feature& feature) const {
    const FeatureColumn& column = feature.column;
    const Dims& sizes = group_.dense_shapes[feature.index];
    const int64_t length = TensorShape(sizes).num_elements();
    const int64_t steps = LongestRow(column.step_splits);
    TF_ASSIGN_OR_RETURN(const bool is_optional, IsOptionalList(feature));
    TF_ASSIGN_OR_RETURN(Tensor * output,
                        NewFilledOutput(context_, group_.dense_values + feature.index,
                                        JoinShapes(JoinShapes(batch_, Dims{steps}), sizes)));
    Dims lengths;
    for (int64_t record = 0; record < std::ssize(column.is_present); ++record) {
      if (!column.is_present[record] && !is_optional) return Missing(record);
      const int64_t first = column.step_splits[record];
      const int64_t end = column.step_splits[record + 1];
      for (int64_t row = first; row < end; ++row)
        TF_RETURN_IF_ERROR(CheckLength(column, row, record, sizes));
      CopyRun(column.values, column.splits[first], output, record * steps * length,
              (end - first) * length);
      lengths.push_back(end - first);
    }
    if (group_.dense_lengths < 0) return OkStatus();
    return SetIndexOutput(context_, group_.dense_lengths + feature.index, batch_, lengths);
  }

  // ParseSequenceExampleV2 has a flag for each list, and the other ops name the optional ones.
  StatusOr<bool> IsOptionalList(const Feature& feature) const {
    const std::string name = "feature_list_dense_missing_assumed_empty";
    const Tensor* flags = nullptr;
    if (context_->input(name, &flags).ok() && flags->dtype() == DT_BOOL) {
      TF_RETURN_IF_ERROR(SymbolicShape(flags->shape()).Expect(name, {group_.num_dense}));
      return flags->data<bool>()[feature.index];
    }
    return absl::c_linear_search(StringsNamed(context_, name), feature.key);
  }

  static Status CheckLength(const FeatureColumn& column, int64_t row, int64_t record,
                            DimsView sizes) {
    if (column.length(row) == TensorShape(sizes).num_elements()) return OkStatus();
    return WrongLength(column.length(row), record, sizes);
  }
  static Status WrongLength(int64_t length, int64_t record, DimsView sizes) {
    return errors::InvalidArgument("record ", record, " has ", length,
                                   " values, which do not fill shape ", DimsString(sizes));
  }
  static Status Missing(int64_t record) {
    return errors::InvalidArgument("it is required, but record ", record, " lacks it");
  }

  OpKernelContext* context_;
  const ExampleBatch& records_;
  const FeatureGroupLayout& group_;
  bool is_list_;
  Dims batch_;
};

// Errors name a record by its position, so of the inputs `names` only the shape matters.
class ParseExampleOp final : public OpKernel {
 public:
  explicit ParseExampleOp(OpKernelConstruction* context) : OpKernel(context) {
    OP_REQUIRES_VALUE(layout_, context, ExampleLayout::Of(node()));
  }

  void Compute(OpKernelContext* context) override {
    const Tensor& serialized = context->input(0);
    OP_REQUIRES_OK(context, layout_.BatchShape(serialized.shape()).status());
    if (type_string().starts_with("ParseExample")) {
      const SymbolicShape names = context->input(1).shape();
      if (context->input(1).NumElements() > 0)
        OP_REQUIRES_OK(context, names.Expect("names", serialized.shape().dim_sizes()));
    }
    OP_REQUIRES_VALUE(const ExampleBatch records, context,
                      ExampleBatch::Parse(serialized.values<tstring>(), layout_.lists.has_value()));
    OP_REQUIRES_OK(context,
                   GroupWriter(context, records, layout_.features, /*is_list=*/false).Write());
    if (layout_.lists)
      OP_REQUIRES_OK(context,
                     GroupWriter(context, records, *layout_.lists, /*is_list=*/true).Write());
  }

 private:
  ExampleLayout layout_;
};

REGISTER_KERNEL_BUILDER(Name("ParseExample").Device(DEVICE_CPU), ParseExampleOp);
REGISTER_KERNEL_BUILDER(Name("ParseExampleV2").Device(DEVICE_CPU), ParseExampleOp);
REGISTER_KERNEL_BUILDER(Name("ParseSingleExample").Device(DEVICE_CPU), ParseExampleOp);
REGISTER_KERNEL_BUILDER(Name("ParseSingleSequenceExample").Device(DEVICE_CPU), ParseExampleOp);
REGISTER_KERNEL_BUILDER(Name("ParseSequenceExample").Device(DEVICE_CPU), ParseExampleOp);
REGISTER_KERNEL_BUILDER(Name("ParseSequenceExampleV2").Device(DEVICE_CPU), ParseExampleOp);

}  // namespace
}  // namespace graphrun
