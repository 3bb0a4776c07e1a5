// The GPU kernels of the uniform and normal distributions. They draw on the CPU's streams.
#include "kernels/ceil_divide.h"
#include "kernels/gpu/launch.h"
#include "kernels/gpu/register.h"
#include "kernels/random/random_op.h"
#include "kernels/random/sample_groups.h"

namespace graphrun::gpu {
namespace {

template <typename T, typename Groups>
void LaunchGroups(Groups groups, Tensor* output) {
  constexpr int64_t kSize = std::tuple_size_v<SampleGroup<T>>;
  const int64_t count = output->NumElements();
  void* const out = Words<void>(*output);
  Launch(*output->gpu(), CeilDivide(count, kSize), [=] GRAPHRUN_ON_GPU(int64_t g) {
    const SampleGroup<T> group = groups(g);
    for (int64_t i = 0; i < kSize && g * kSize + i < count; ++i) {
      if (groups.dtype == DT_FLOAT || groups.dtype == DT_DOUBLE) {
        static_cast<T*>(out)[g * kSize + i] = group[i];
      } else {
        static_cast<uint16_t*>(out)[g * kSize + i] =
            Narrow(groups.dtype, static_cast<float>(group[i]));
      }
    }
  });
}

template <template <typename> class Groups>
void FillOnGpu(Philox stream, Tensor* output) {
  if (output->NumElements() == 0) return;
  if (output->dtype() == DT_DOUBLE)
    return LaunchGroups<double>(Groups<double>{stream, DT_DOUBLE}, output);
  LaunchGroups<float>(Groups<float>{stream, output->dtype()}, output);
}

#define REGISTER_DISTRIBUTION(op, stateless_op, Groups)                                         \
  REGISTER_GPU_KERNEL_FOR_ALL_FLOATS(Name(op).HostMemory("shape"), "dtype",                     \
                                     DistributionOp<FillOnGpu<Groups>>)                         \
  REGISTER_GPU_KERNEL_FOR_ALL_FLOATS(Name(stateless_op).HostMemory("shape").HostMemory("seed"), \
                                     "dtype", DistributionOp<FillOnGpu<Groups>>)                \
  REGISTER_GPU_KERNEL_FOR_ALL_FLOATS(Name(stateless_op "V2")                                    \
                                         .HostMemory("shape")                                   \
                                         .HostMemory("key")                                     \
                                         .HostMemory("counter")                                 \
                                         .HostMemory("alg"),                                    \
                                     "dtype", DistributionOp<FillOnGpu<Groups>>)
REGISTER_DISTRIBUTION("RandomUniform", "StatelessRandomUniform", UniformGroups);
REGISTER_DISTRIBUTION("RandomStandardNormal", "StatelessRandomNormal", NormalGroups);
REGISTER_DISTRIBUTION("TruncatedNormal", "StatelessTruncatedNormal", TruncatedNormalGroups);
#undef REGISTER_DISTRIBUTION

}  // namespace
}  // namespace graphrun::gpu
