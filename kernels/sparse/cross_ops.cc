// Kernels that cross features. For each example they list all ways to take one feature from each
// column, as joined strings or as hashes.
#include <highwayhash/sip_hash.h>

#include <limits>

#include "kernels/function_kernel.h"
#include "kernels/scalars.h"
#include "kernels/sparse/row_splits.h"
#include "kernels/sparse/sparse_tensor.h"
#include "kernels/text/string_hash.h"
#include "kernels/working_memory.h"
#include "ops/sparse/ragged_shapes.h"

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

  // TensorFlow hashes only the low half of a number.
  std::string_view Bytes(int64_t i) const {
    if (values.dtype() == DT_STRING) return values.data<tstring>()[i];
    return {ElementAt(values, i), sizeof(int32)};
  }

  Tensor values;
  Dims splits;
};

using FeatureColumns = std::vector<FeatureColumn>;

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

StatusOr<FeatureColumn> RaggedColumn(OpKernelContext* context, int index, int count) {
  const Tensor& values = context->input(index);
  const Tensor& splits = context->input(count + index);
  TF_RETURN_IF_ERROR(SymbolicShape(values.shape()).Expect("ragged values", {kUnknownDim}));
  TF_RETURN_IF_ERROR(RowCountOfSplits("row splits", splits.shape()).status());
  FeatureColumn column = {values, IntegerValues(splits)};
  TF_RETURN_IF_ERROR(CheckRowSplits("row splits", column.splits, values.NumElements()));
  return column;
}

Status AddColumn(StatusOr<FeatureColumn> column, FeatureColumns* columns) {
  TF_RETURN_IF_ERROR(column.status());
  columns->push_back(*std::move(column));
  if (columns->back().splits.size() == columns->front().splits.size()) return OkStatus();
  return errors::InvalidArgument("column ", columns->size() - 1, " has ",
                                 columns->back().splits.size() - 1, " examples, but the first has ",
                                 columns->front().splits.size() - 1);
}

int ListLength(const OpKernelContext& context, std::string_view attr) {
  return static_cast<int>(AttrOf(context, attr).size());
}

// The sparse ones, and then the dense ones.
StatusOr<FeatureColumns> ReadFeatureColumns(OpKernelContext* context) {
  const int sparse = static_cast<int>(AttrOf(*context, "N").i());
  if (const int values = ListLength(*context, "sparse_types"); values != sparse)
    return errors::InvalidArgument("there are ", values, " values for ", sparse, " indices");
  FeatureColumns columns;
  for (int i = 0; i < sparse; ++i)
    TF_RETURN_IF_ERROR(AddColumn(SparseColumn(context, i, sparse), &columns));
  for (int i = 0; i < ListLength(*context, "dense_types"); ++i)
    TF_RETURN_IF_ERROR(AddColumn(DenseColumn(context, 3 * sparse + i), &columns));
  return columns;
}

// `input_order` has an R, an S or a D for each ragged, sparse or dense column.
StatusOr<FeatureColumns> ReadOrderedColumns(OpKernelContext* context) {
  const std::string& order = AttrOf(*context, "input_order").s();
  const int ragged = ListLength(*context, "ragged_values_types");
  const int sparse = ListLength(*context, "sparse_values_types");
  const int dense = ListLength(*context, "dense_types");
  if (ragged != ListLength(*context, "ragged_splits_types") ||
      sparse != AttrOf(*context, "Nsparse").i()) {
    return errors::InvalidArgument("each ragged or sparse column needs all of its parts");
  }
  if (std::ssize(order) != ragged + sparse + dense || std::ranges::count(order, 'R') != ragged ||
      std::ranges::count(order, 'S') != sparse || std::ranges::count(order, 'D') != dense) {
    return errors::InvalidArgument("input_order must have ", ragged, " of R, ", sparse,
                                   " of S and ", dense, " of D, found '", order, "'");
  }
  int next_ragged = 0;
  int next_sparse = 2 * ragged;
  int next_dense = 2 * ragged + 3 * sparse;
  FeatureColumns columns;
  for (const char kind : order) {
    TF_RETURN_IF_ERROR(AddColumn(kind == 'R'   ? RaggedColumn(context, next_ragged++, ragged)
                                 : kind == 'S' ? SparseColumn(context, next_sparse++, sparse)
                                               : DenseColumn(context, next_dense++),
                                 &columns));
  }
  return columns;
}

// Sets all outputs, as a sparse tensor or as a ragged one. `write` gets the position of one feature
// in each column, of which the last varies fastest, and the place of their cross.
Status CrossColumns(OpKernelContext* context, const FeatureColumns& columns,
                    absl::FunctionRef<void(DimsView, Tensor*, int64_t)> write) {
  const bool is_ragged = context->num_outputs() == 2;
  const int64_t examples = columns.empty() ? 0 : std::ssize(columns[0].splits) - 1;
  Dims splits(examples + 1, 0);
  for (int64_t example = 0; example < examples; ++example) {
    int64_t crosses = 1;
    for (const FeatureColumn& column : columns) {
      TF_ASSIGN_OR_RETURN(crosses, MultiplySizes(crosses, column.count(example)));
    }
    TF_ASSIGN_OR_RETURN(splits[example + 1], AddSizes(splits[example], crosses));
  }
  TF_ASSIGN_OR_RETURN(Tensor * values, NewOutput(context, is_ragged ? 0 : 1, Dims{splits.back()}));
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
  if (is_ragged) return SetIndexOutput(context, 1, splits);
  return SetSparseOutputs(context, 0, 2, {examples}, splits);
}

Status CrossAsText(OpKernelContext* context, const FeatureColumns& columns,
                   std::string_view separator) {
  return CrossColumns(context, columns, [&](DimsView features, Tensor* values, int64_t place) {
    tstring& text = values->data<tstring>()[place];
    for (size_t i = 0; i < columns.size(); ++i)
      text.append(i > 0 ? separator : "").append(columns[i].Text(features[i]));
  });
}

Status CrossAsHashes(OpKernelContext* context, const FeatureColumns& columns, int64_t num_buckets,
                     absl::FunctionRef<uint64(DimsView)> hash_of) {
  const uint64 buckets = num_buckets > 0 ? num_buckets : std::numeric_limits<int64>::max();
  return CrossColumns(context, columns, [&](DimsView features, Tensor* values, int64_t place) {
    values->data<int64>()[place] = static_cast<int64>(hash_of(features) % buckets);
  });
}

// The dtype of the values decides whether to hash, whatever `hashed_output` says.
template <StatusOr<FeatureColumns> (*kRead)(OpKernelContext*), int kValuesOutput>
Status CrossByAttrs(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const FeatureColumns columns, kRead(context));
  if (context->expected_output_dtype(kValuesOutput) == DT_STRING)
    return CrossAsText(context, columns, "_X_");
  const uint64 key = AttrOf(*context, "hash_key").i();
  return CrossAsHashes(context, columns, AttrOf(*context, "num_buckets").i(),
                       [&](DimsView features) {
                         uint64 hash = key;
                         for (size_t i = 0; i < columns.size(); ++i)
                           hash = CombineHashes(hash, columns[i].Hash(features[i]));
                         return hash;
                       });
}

constexpr auto kSparseCross = CrossByAttrs<ReadFeatureColumns, 1>;
constexpr auto kRaggedCross = CrossByAttrs<ReadOrderedColumns, 0>;

Status SparseCrossV2(OpKernelContext* context) {
  const Tensor& separator = context->input(context->num_inputs() - 1);
  TF_RETURN_IF_ERROR(SymbolicShape(separator.shape()).Expect("sep", {}));
  TF_ASSIGN_OR_RETURN(const FeatureColumns columns, ReadFeatureColumns(context));
  return CrossAsText(context, columns, *separator.data<tstring>());
}

Status SparseCrossHashed(OpKernelContext* context) {
  const int last = context->num_inputs() - 1;
  TF_ASSIGN_OR_RETURN(const int64 buckets, ScalarInput<int64>(context, last - 2, "num_buckets"));
  TF_ASSIGN_OR_RETURN(const bool is_strong, ScalarInput<bool>(context, last - 1, "strong_hash"));
  TF_RETURN_IF_ERROR(SymbolicShape(context->input(last).shape()).Expect("salt", {2}));
  highwayhash::SipHashState::Key salt = {};
  std::ranges::copy(context->input(last).values<int64>(), salt);
  TF_ASSIGN_OR_RETURN(const FeatureColumns columns, ReadFeatureColumns(context));
  const int64_t sparse = AttrOf(*context, "N").i();

  // As in TensorFlow, the weak hash of a number in a dense column is that number.
  const auto hash_of = [&](int64_t column, int64_t feature) -> uint64 {
    const std::string_view bytes = columns[column].Bytes(feature);
    if (is_strong) return highwayhash::SipHash(salt, bytes.data(), bytes.size());
    return column < sparse ? FarmHash(bytes) : columns[column].Hash(feature);
  };
  return CrossAsHashes(context, columns, buckets, [&](DimsView features) {
    uint64 hash = hash_of(0, features[0]);
    for (int64_t i = 1; i < std::ssize(features); ++i)
      hash = CombineHashes(hash, hash_of(i, features[i]));
    return hash;
  });
}

REGISTER_CPU_FUNCTION(kRaggedCross, "RaggedCross");
REGISTER_CPU_FUNCTION(SparseCrossHashed, "SparseCrossHashed");
REGISTER_CPU_FUNCTION(kSparseCross, "SparseCross");
REGISTER_CPU_FUNCTION(SparseCrossV2, "SparseCrossV2");

}  // namespace
}  // namespace graphrun
