// How kernels reach the variables at their inputs, so that one kernel serves refs and resources.
// A value is first moved to the device of the kernel, if it is elsewhere.
#ifndef GRAPHRUN_KERNELS_STATE_VARIABLE_ACCESS_H_
#define GRAPHRUN_KERNELS_STATE_VARIABLE_ACCESS_H_

#include <mutex>

#include "absl/container/inlined_vector.h"
#include "runtime/registry/op_kernel.h"
#include "runtime/registry/ref_cell.h"

namespace graphrun {

// The cell of the variable at input `index`. A resource variable must have `dtype`.
StatusOr<RefCell*> VariableCell(OpKernelContext* context, int index, DataType dtype);

// Its value, sharing its elements. FAILED_PRECONDITION if it has none.
StatusOr<Tensor> VariableValue(OpKernelContext* context, int index, DataType dtype);

// The variables at the first inputs of a kernel, locked for as long as this lives. Their elements
// may be written: a resource variable that shared them has been given a copy.
class WritableVariables {
 public:
  static constexpr int kMaxCount = 4;

  // Each of the `count` variables must have a value of `dtype`. If output 0 is a ref, it is set to
  // the first of them.
  static StatusOr<WritableVariables> Lock(OpKernelContext* context, int count, DataType dtype);

  Tensor& operator[](int index) const { return *values_[index]; }
  const std::string& name(int index) const { return cells_[index]->name; }
  Status CheckSameShape(int index, const Tensor& value) const;

 private:
  absl::InlinedVector<RefCell*, kMaxCount> cells_;
  absl::InlinedVector<Tensor*, kMaxCount> values_;
  absl::InlinedVector<std::unique_lock<std::mutex>, kMaxCount> locks_;
};

// `value`, or a copy if writing to `target` might change it, as it can through a ref.
StatusOr<Tensor> ApartFrom(const Tensor& target, const Tensor& value);

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_STATE_VARIABLE_ACCESS_H_
