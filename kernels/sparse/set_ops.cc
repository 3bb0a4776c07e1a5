// Kernels on sets, which lie along the last axis of a dense or a sparse tensor.
#include <algorithm>
#include <iterator>

#include "absl/strings/ascii.h"
#include "kernels/function_kernel.h"
#include "kernels/scalars.h"
#include "kernels/sparse/sparse_tensor.h"

namespace graphrun {
namespace {

// The members of all sets, in order, each with the row-major position of its set. So an empty set
// costs nothing, and one pass combines all pairs of sets.
template <typename T>
using Members = std::vector<std::pair<int64_t, T>>;

template <typename T>
struct Sets {
  Dims shape;
  Members<T> members;
};

// Those of the dense tensor at input `first`, or of the sparse one that starts there.
template <typename T>
StatusOr<Sets<T>> ReadSets(OpKernelContext* context, int first, bool is_sparse) {
  TF_ASSIGN_OR_RETURN(const Tensor values,
                      ConvertedTo(context, context->input(is_sparse ? first + 1 : first),
                                  DataTypeToEnum<T>::value));
  Sets<T> sets;
  Dims positions;
  if (is_sparse) {
    TF_ASSIGN_OR_RETURN(const SparseTensor sparse, SparseTensor::Read(*context, first));
    TF_RETURN_IF_ERROR(sparse.CheckBounds());
    if (AttrOf(*context, "validate_indices").b()) TF_RETURN_IF_ERROR(sparse.CheckOrder());
    sets.shape = sparse.shape;
    positions = DensePositions(sparse.indices, sparse.shape);
  } else {
    sets.shape = SymbolicShape(values.shape()).sizes();
  }
  TF_RETURN_IF_ERROR(ExpectMinRank("a tensor of sets", sets.shape, 2));
  for (int64_t i = 0; i < values.NumElements(); ++i)
    sets.members.emplace_back((is_sparse ? positions[i] : i) / sets.shape.back(),
                              values.data<T>()[i]);
  std::sort(sets.members.begin(), sets.members.end());
  sets.members.erase(std::unique(sets.members.begin(), sets.members.end()), sets.members.end());
  return sets;
}

template <typename T>
Status CountMembers(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const Sets<T> sets, ReadSets<T>(context, 0, /*is_sparse=*/true));
  TF_ASSIGN_OR_RETURN(Tensor * sizes, NewFilledOutput(context, 0, WithoutLast(sets.shape, 1)));
  for (const auto& [set, member] : sets.members) ++sizes->data<int32>()[set];
  return OkStatus();
}

Status SetSize(OpKernelContext* context) {
  return context->input_dtype(1) == DT_STRING ? CountMembers<tstring>(context)
                                              : CountMembers<int64>(context);
}

template <typename T>
Status SetMembersOutputs(OpKernelContext* context, const Dims& batch, const Members<T>& members) {
  const int64_t count = std::ssize(members);
  const int64_t rank = std::ssize(batch) + 1;
  TF_ASSIGN_OR_RETURN(Tensor * indices, NewOutput(context, 0, Dims{count, rank}));
  Tensor values;
  TF_RETURN_IF_ERROR(context->allocate_temp(DataTypeToEnum<T>::value, {count}, &values));
  Dims shape = batch;
  shape.push_back(0);
  for (int64_t i = 0, column = 0; i < count; ++i) {
    column = i > 0 && members[i].first == members[i - 1].first ? column + 1 : 0;
    const absl::Span<int64> index = indices->values<int64>().subspan(i * rank, rank);
    UnravelPosition(members[i].first, batch, index);
    index.back() = column;
    shape.back() = std::max(shape.back(), column + 1);
    values.data<T>()[i] = members[i].second;
  }
  TF_RETURN_IF_ERROR(SetConvertedOutput(context, 1, values));
  return SetIndexOutput(context, 2, shape);
}

class SetOperationOp final : public OpKernel {
 public:
  explicit SetOperationOp(OpKernelConstruction* context) : OpKernel(context) {
    const std::string name = absl::AsciiStrToLower(node().attrs.at("set_operation").s());
    keeps_first_only_ = name == "union" || name == "a-b";
    keeps_second_only_ = name == "union" || name == "b-a";
    keeps_common_ = name == "union" || name == "intersection";
    OP_REQUIRES(context, keeps_first_only_ || keeps_second_only_ || keeps_common_,
                errors::InvalidArgument(
                    "set_operation must be a-b, b-a, intersection or union, found '", name, "'"));
  }

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(
        context, output_type(1) == DT_STRING ? Combine<tstring>(context) : Combine<int64>(context));
  }

 private:
  template <typename T>
  Status Combine(OpKernelContext* context) const {
    const bool is_first_sparse = num_inputs() == 6;
    const bool is_second_sparse = num_inputs() > 2;
    TF_ASSIGN_OR_RETURN(const Sets<T> first, ReadSets<T>(context, 0, is_first_sparse));
    TF_ASSIGN_OR_RETURN(const Sets<T> second,
                        ReadSets<T>(context, is_first_sparse ? 3 : 1, is_second_sparse));
    TF_ASSIGN_OR_RETURN(const SymbolicShape batch, SetBatchShape(first.shape, second.shape));
    return SetMembersOutputs(context, batch.sizes(), Merge(first.members, second.members));
  }

  template <typename T>
  Members<T> Merge(const Members<T>& first, const Members<T>& second) const {
    Members<T> results;
    for (auto a = first.begin(), b = second.begin(); a != first.end() || b != second.end();) {
      if (b == second.end() || (a != first.end() && *a < *b)) {
        if (keeps_first_only_) results.push_back(*a);
        ++a;
      } else if (a == first.end() || *b < *a) {
        if (keeps_second_only_) results.push_back(*b);
        ++b;
      } else {
        if (keeps_common_) results.push_back(*a);
        ++a;
        ++b;
      }
    }
    return results;
  }

  bool keeps_first_only_;
  bool keeps_second_only_;
  bool keeps_common_;
};

REGISTER_CPU_FUNCTION(SetSize, "SetSize");
REGISTER_KERNEL_BUILDER(Name("DenseToDenseSetOperation").Device(DEVICE_CPU), SetOperationOp);
REGISTER_KERNEL_BUILDER(Name("DenseToSparseSetOperation").Device(DEVICE_CPU), SetOperationOp);
REGISTER_KERNEL_BUILDER(Name("SparseToSparseSetOperation").Device(DEVICE_CPU), SetOperationOp);

}  // namespace
}  // namespace graphrun
