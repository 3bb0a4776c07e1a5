// The ops that only move elements. Their CPU kernels describe each move as a strided view, which
// serves the GPU as well once the operands that steer it are on the host.
#include "kernels/gpu/register.h"

namespace graphrun::gpu {

REGISTER_SHARED_KERNEL(Name("Pad").HostMemory("paddings"), "T");
REGISTER_SHARED_KERNEL(Name("PadV2").HostMemory("paddings").HostMemory("constant_values"), "T");
REGISTER_SHARED_KERNEL(Name("MirrorPad").HostMemory("paddings"), "T");
REGISTER_SHARED_KERNEL(Name("Tile").HostMemory("multiples"), "T");
REGISTER_SHARED_KERNEL(Name("BroadcastTo").HostMemory("shape"), "T");
REGISTER_SHARED_KERNEL(Name("Fill").HostMemory("dims"), "T");
REGISTER_SHARED_KERNEL(Name("ZerosLike"), "T");
REGISTER_SHARED_KERNEL(Name("OnesLike"), "T");
REGISTER_SHARED_KERNEL(Name("Snapshot"), "T");

REGISTER_SHARED_KERNEL(Name("Transpose").HostMemory("perm"), "T");
REGISTER_SHARED_KERNEL(Name("Reverse").HostMemory("dims"), "T");
REGISTER_SHARED_KERNEL(Name("ReverseV2").HostMemory("axis"), "T");

REGISTER_SHARED_KERNEL(Name("Pack"), "T");
REGISTER_SHARED_KERNEL(Name("Unpack"), "T");
REGISTER_SHARED_KERNEL(Name("Concat").HostMemory("concat_dim"), "T");
REGISTER_SHARED_KERNEL(Name("ConcatV2").HostMemory("axis"), "T");
REGISTER_SHARED_KERNEL(Name("Split").HostMemory("split_dim"), "T");
REGISTER_SHARED_KERNEL(Name("SplitV").HostMemory("size_splits").HostMemory("split_dim"), "T");

REGISTER_SHARED_KERNEL(Name("Slice").HostMemory("begin").HostMemory("size"), "T");
REGISTER_SHARED_KERNEL(
    Name("StridedSlice").HostMemory("begin").HostMemory("end").HostMemory("strides"), "T");
REGISTER_SHARED_KERNEL(Name("StridedSliceGrad")
                           .HostMemory("shape")
                           .HostMemory("begin")
                           .HostMemory("end")
                           .HostMemory("strides"),
                       "T");

REGISTER_SHARED_KERNEL(
    Name("TensorStridedSliceUpdate").HostMemory("begin").HostMemory("end").HostMemory("strides"),
    "T");
REGISTER_SHARED_KERNEL(Name("SpaceToBatch").HostMemory("paddings"), "T");
REGISTER_SHARED_KERNEL(Name("SpaceToBatchND").HostMemory("block_shape").HostMemory("paddings"),
                       "T");
REGISTER_SHARED_KERNEL(Name("BatchToSpace").HostMemory("crops"), "T");
REGISTER_SHARED_KERNEL(Name("BatchToSpaceND").HostMemory("block_shape").HostMemory("crops"), "T");
REGISTER_SHARED_KERNEL(Name("SpaceToDepth"), "T");
REGISTER_SHARED_KERNEL(Name("DepthToSpace"), "T");

}  // namespace graphrun::gpu
