// What the kernels that touch files share.
#ifndef GRAPHRUN_KERNELS_IO_FILE_OP_H_
#define GRAPHRUN_KERNELS_IO_FILE_OP_H_

#include "runtime/registry/node_files.h"

namespace graphrun {

class FileOp : public OpKernel {
 public:
  explicit FileOp(OpKernelConstruction* context)
      : OpKernel(context), access_(*FilesOfNode(*context)) {}

 protected:
  const FileAccess& access() const { return access_; }

  // The elements of an input that must have `count` of them.
  template <typename T = tstring>
  static StatusOr<absl::Span<const T>> Elements(const OpKernelContext* context, int index,
                                                int64_t count = 1) {
    const Tensor& input = context->input(index);
    if (input.NumElements() == count) return input.values<T>();
    return errors::InvalidArgument("input ", index, " must have ", count,
                                   count == 1 ? " element" : " elements", ", but its shape is ",
                                   input.shape());
  }

 private:
  const FileAccess& access_;
};

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_IO_FILE_OP_H_
