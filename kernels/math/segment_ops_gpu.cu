// The GPU kernel of UnsortedSegmentSum, which is in the gradient of every gather.
#include "kernels/cpu/strided_copy.h"
#include "kernels/gpu/launch.h"
#include "kernels/gpu/register.h"
#include "ops/math/segment_shapes.h"

namespace graphrun::gpu {
namespace {

// Rows with a negative id are left out.
template <typename T>
Status UnsortedSegmentSum(OpKernelContext* context) {
  const Tensor& data = context->input(0);
  const Tensor& given_ids = context->input(1);
  TF_ASSIGN_OR_RETURN(const SymbolicShape shape,
                      UnsortedSegmentShape(data.shape(), given_ids.shape(), context->input(2)));
  Tensor* const output = NewOutput(context, 0, shape.ToTensorShape());
  FillView(nullptr, output, StridedView(output->shape()));
  if (data.NumElements() == 0) return OkStatus();
  const int64_t run = data.NumElements() / given_ids.NumElements();
  const T* const in = Elements<const T>(data);
  T* const out = Elements<T>(*output);
  const Indices ids(given_ids);
  const IndexChecker checker(context, shape[0]);
  Launch(BackendOf(context), data.NumElements(), [=] GRAPHRUN_ON_GPU(int64_t i) {
    const int64_t id = ids[i / run];
    if (id >= 0 && checker.Accepts(id)) AtomicAdd(out + id * run + i % run, in[i]);
  });
  return OkStatus();
}

REGISTER_GPU_FUNCTION(Name("UnsortedSegmentSum")
                          .HostMemory("num_segments")
                          .TypeConstraint("Tindices", IndexTypes::kDataTypes),
                      "T", UnsortedSegmentSum);

}  // namespace
}  // namespace graphrun::gpu
