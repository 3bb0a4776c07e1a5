// The CPU kernel of DenseToDenseSetOperation. The sets lie along the last axis.
#include <algorithm>
#include <iterator>

#include "absl/strings/ascii.h"
#include "kernels/elements.h"
#include "kernels/outputs.h"
#include "kernels/scalars.h"
#include "kernels/sparse/row_splits.h"
#include "ops/sparse/sparse_shapes.h"

namespace graphrun {
namespace {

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
        context, input_type(0) == DT_STRING ? Combine<tstring>(context) : Combine<int64>(context));
  }

 private:
  template <typename T>
  Status Combine(OpKernelContext* context) const {
    constexpr DataType kType = DataTypeToEnum<T>::value;
    TF_ASSIGN_OR_RETURN(const SymbolicShape batch,
                        SetBatchShape(context->input(0).shape(), context->input(1).shape()));
    TF_ASSIGN_OR_RETURN(const Tensor first, ConvertedTo(context, context->input(0), kType));
    TF_ASSIGN_OR_RETURN(const Tensor second, ConvertedTo(context, context->input(1), kType));
    const bool has_members = first.NumElements() > 0 || second.NumElements() > 0;
    const int64_t rows = has_members ? batch.ToTensorShape().num_elements() : 0;

    std::vector<T> results;
    Dims splits = {0};
    for (int64_t row = 0; row < rows; ++row) {
      Merge(SortedSet<T>(first, row), SortedSet<T>(second, row), &results);
      splits.push_back(std::ssize(results));
    }
    TF_RETURN_IF_ERROR(SetSparseOutputs(context, 0, 2, batch.sizes(), splits));
    return SetConvertedOutput(context, 1, Tensor::FromValues<T>({splits.back()}, results));
  }

  template <typename T>
  static std::vector<T> SortedSet(const Tensor& sets, int64_t row) {
    const int64_t size = sets.dim_size(sets.dims() - 1);
    std::vector<T> members(sets.data<T>() + row * size, sets.data<T>() + (row + 1) * size);
    std::sort(members.begin(), members.end());
    members.erase(std::unique(members.begin(), members.end()), members.end());
    return members;
  }

  template <typename T>
  void Merge(const std::vector<T>& first, const std::vector<T>& second,
             std::vector<T>* results) const {
    for (auto a = first.begin(), b = second.begin(); a != first.end() || b != second.end();) {
      if (b == second.end() || (a != first.end() && *a < *b)) {
        if (keeps_first_only_) results->push_back(*a);
        ++a;
      } else if (a == first.end() || *b < *a) {
        if (keeps_second_only_) results->push_back(*b);
        ++b;
      } else {
        if (keeps_common_) results->push_back(*a);
        ++a;
        ++b;
      }
    }
  }

  bool keeps_first_only_;
  bool keeps_second_only_;
  bool keeps_common_;
};

REGISTER_KERNEL_BUILDER(Name("DenseToDenseSetOperation").Device(DEVICE_CPU), SetOperationOp);

}  // namespace
}  // namespace graphrun
