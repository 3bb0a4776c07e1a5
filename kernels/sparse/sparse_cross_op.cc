// The CPU kernel of SparseCross and SparseCrossV2. For each example they list all ways to take one
// feature from each column, as joined strings or as hashes.
#include <limits>

#include "kernels/function_kernel.h"
#include "kernels/outputs.h"
#include "kernels/sparse/row_splits.h"
#include "kernels/sparse/sparse_tensor.h"
#include "kernels/text/string_hash.h"
#include "kernels/working_memory.h"

namespace graphrun {
namespace {

// The features of each example are a run of the int64 or string `values`.
struct FeatureColumn {
  int64_t count(int64_t example) const { return splits[example + 1] - splits[example]; }

  tstring Text(int64_t i) const {
    return values.dtype() == DT_STRING ? values.data<tstring>()[i]
                                       : StrCat(values.data<int64>()[i]);
  }

  uint64 Hash(int64_t i) const {
    return values.dtype() == DT_STRING ? FarmHash(values.data<tstring>()[i])
                                       : values.data<int64>()[i];
  }

  Tensor values;
  Dims splits;
};

// All zeros. Every column needs as many, and each has an input or more.
StatusOr<Dims> SplitsForExamples(OpKernelContext* context, int64_t examples) {
  TF_ASSIGN_OR_RETURN(const int64_t count, AddSizes(examples, 1));
  TF_RETURN_IF_ERROR(CheckWorkingMemory(
      examples, "examples", static_cast<double>(sizeof(int64_t)) * context->num_inputs()));
  return Dims(count, 0);
}

// As in TensorFlow, a column ends at an entry that is out of order or beyond the last example.
StatusOr<FeatureColumn> SparseColumn(OpKernelContext* context, int index, int count) {
  TF_ASSIGN_OR_RETURN(const SparseTensor input,
                      SparseTensor::ReadAnySize(*context, index, count + index, 2 * count + index));
  TF_RETURN_IF_ERROR(SymbolicShape(input.shape).Expect("a column", {kUnknownDim, kUnknownDim}));
  TF_ASSIGN_OR_RETURN(Dims splits, SplitsForExamples(context, input.shape[0]));
  for (int64_t example = 0, next = 0; example < input.shape[0]; ++example) {
    while (next < input.indices.count && input.indices[next][0] == example) ++next;
    splits[example + 1] = next;
  }
  return FeatureColumn{input.values, std::move(splits)};
}

StatusOr<FeatureColumn> DenseColumn(OpKernelContext* context, int index) {
  const Tensor& input = context->input(index);
  TF_RETURN_IF_ERROR(SymbolicShape(input.shape()).Expect("a column", {kUnknownDim, kUnknownDim}));
  TF_ASSIGN_OR_RETURN(Dims splits, SplitsForExamples(context, input.dim_size(0)));
  for (int64_t i = 0; i < std::ssize(splits); ++i) splits[i] = i * input.dim_size(1);
  return FeatureColumn{input, std::move(splits)};
}

// The sparse ones, and then the dense ones.
StatusOr<std::vector<FeatureColumn>> ReadFeatureColumns(OpKernelContext* context) {
  const int sparse = static_cast<int>(AttrOf(*context, "N").i());
  const int dense = static_cast<int>(AttrOf(*context, "dense_types").size());
  if (const int64_t values = std::ssize(AttrOf(*context, "sparse_types").types()); values != sparse)
    return errors::InvalidArgument("there are ", values, " values for ", sparse, " indices");
  std::vector<FeatureColumn> columns;
  for (int i = 0; i < sparse + dense; ++i) {
    TF_ASSIGN_OR_RETURN(columns.emplace_back(), i < sparse ? SparseColumn(context, i, sparse)
                                                           : DenseColumn(context, 2 * sparse + i));
    if (columns[i].splits.size() != columns[0].splits.size()) {
      return errors::InvalidArgument("column ", i, " has ", columns[i].splits.size() - 1,
                                     " examples, but the first has ", columns[0].splits.size() - 1);
    }
  }
  return columns;
}

// Sets all outputs. `write` gets the position of one feature in each column, of which the last
// varies fastest, and the place of their cross.
Status CrossColumns(OpKernelContext* context, const std::vector<FeatureColumn>& columns,
                    absl::FunctionRef<void(DimsView, Tensor*, int64_t)> write) {
  const int64_t examples = columns.empty() ? 0 : std::ssize(columns[0].splits) - 1;
  Dims splits(examples + 1, 0);
  for (int64_t example = 0; example < examples; ++example) {
    int64_t crosses = 1;
    for (const FeatureColumn& column : columns) {
      TF_ASSIGN_OR_RETURN(crosses, MultiplySizes(crosses, column.count(example)));
    }
    TF_ASSIGN_OR_RETURN(splits[example + 1], AddSizes(splits[example], crosses));
  }
  TF_ASSIGN_OR_RETURN(Tensor * values, NewOutput(context, 1, Dims{splits.back()}));
  Dims features(columns.size());
  for (int64_t example = 0; example < examples; ++example) {
    for (int64_t place = splits[example]; place < splits[example + 1]; ++place) {
      int64_t rest = place - splits[example];
      for (int64_t i = std::ssize(columns) - 1; i >= 0; --i) {
        features[i] = columns[i].splits[example] + rest % columns[i].count(example);
        rest /= columns[i].count(example);
      }
      write(features, values, place);
    }
  }
  return SetSparseOutputs(context, 0, 2, {examples}, splits);
}

Status CrossAsText(OpKernelContext* context, std::string_view separator) {
  TF_ASSIGN_OR_RETURN(const std::vector<FeatureColumn> columns, ReadFeatureColumns(context));
  return CrossColumns(context, columns, [&](DimsView features, Tensor* values, int64_t place) {
    tstring& text = values->data<tstring>()[place];
    for (size_t i = 0; i < columns.size(); ++i)
      text.append(i > 0 ? separator : "").append(columns[i].Text(features[i]));
  });
}

// The output's dtype decides whether to hash, whatever `hashed_output` says.
Status SparseCross(OpKernelContext* context) {
  if (context->expected_output_dtype(1) == DT_STRING) return CrossAsText(context, "_X_");
  const uint64 key = AttrOf(*context, "hash_key").i();
  const int64_t wanted = AttrOf(*context, "num_buckets").i();
  const uint64 buckets = wanted > 0 ? wanted : std::numeric_limits<int64>::max();
  TF_ASSIGN_OR_RETURN(const std::vector<FeatureColumn> columns, ReadFeatureColumns(context));
  return CrossColumns(context, columns, [&](DimsView features, Tensor* values, int64_t place) {
    uint64 hash = key;
    for (size_t i = 0; i < columns.size(); ++i)
      hash = CombineHashes(hash, columns[i].Hash(features[i]));
    values->data<int64>()[place] = static_cast<int64>(hash % buckets);
  });
}

Status SparseCrossV2(OpKernelContext* context) {
  const Tensor& separator = context->input(context->num_inputs() - 1);
  TF_RETURN_IF_ERROR(SymbolicShape(separator.shape()).Expect("sep", {}));
  return CrossAsText(context, *separator.data<tstring>());
}

REGISTER_CPU_FUNCTION(SparseCross, "SparseCross");
REGISTER_CPU_FUNCTION(SparseCrossV2, "SparseCrossV2");

}  // namespace
}  // namespace graphrun
