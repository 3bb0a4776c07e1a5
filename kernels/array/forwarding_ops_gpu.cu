// The ops that hand tensors on without touching their elements: identities, reshapes, control flow
// and containers. Their CPU kernels serve the GPU as they are.
#include "kernels/gpu/register.h"

namespace graphrun::gpu {

REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("Const"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("NoOp"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("ControlTrigger"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("Identity"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("IdentityN"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("RefIdentity"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("StopGradient"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("PreventGradient"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("GuaranteeConst"));

REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("Reshape").HostMemory("shape"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("ExpandDims").HostMemory("dim"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("Squeeze"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("Shape").HostMemory("output"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("ShapeN").HostMemory("output"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("Size").HostMemory("output"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("Rank").HostMemory("output"));

REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("Switch").HostMemory("pred"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("RefSwitch").HostMemory("pred"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("_SwitchN").HostMemory("output_index"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("Merge").HostMemory("value_index"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("RefMerge").HostMemory("value_index"));

// Placement keeps all but the floats of these on the host.
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("_Loop"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("PartitionedCall"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("StatefulPartitionedCall"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("If").HostMemory("cond"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("StatelessIf").HostMemory("cond"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("Case"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("StatelessCase"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("While"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("StatelessWhile"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("For"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("SymbolicGradient"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("OptionalFromValue"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("OptionalGetValue"));

REGISTER_SHARED_KERNEL(Name("StackV2").HostMemory("max_size"), "elem_type");
REGISTER_SHARED_KERNEL(Name("StackPushV2"), "T");
REGISTER_SHARED_KERNEL(Name("StackPopV2"), "elem_type");
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("StackCloseV2"));

REGISTER_SHARED_KERNEL(Name("TensorArrayV3").HostMemory("size"), "dtype");
REGISTER_SHARED_KERNEL(Name("TensorArrayWriteV3").HostMemory("index"), "T");
REGISTER_SHARED_KERNEL(Name("TensorArrayScatterV3").HostMemory("indices"), "T");
REGISTER_SHARED_KERNEL(Name("TensorArraySplitV3").HostMemory("lengths"), "T");
REGISTER_SHARED_KERNEL(Name("TensorArrayReadV3").HostMemory("index"), "dtype");
REGISTER_SHARED_KERNEL(Name("TensorArrayGatherV3").HostMemory("indices"), "dtype");
REGISTER_SHARED_KERNEL(Name("TensorArrayConcatV3").HostMemory("lengths"), "dtype");
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("TensorArraySizeV3").HostMemory("size"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("TensorArrayGradV3"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(
    Name("TensorArrayGradWithShape").HostMemory("shape_to_prepend"));
REGISTER_SHARED_KERNEL_FOR_ALL_TYPES(Name("TensorArrayCloseV3"));

// A list is an object on the host, so only the ops that take or give its elements need a kernel.
#define REGISTER_LIST_KERNEL(builder) REGISTER_SHARED_KERNEL(builder, "element_dtype")
REGISTER_LIST_KERNEL(Name("TensorListFromTensor").HostMemory("element_shape"));
REGISTER_LIST_KERNEL(Name("TensorListSplit").HostMemory("element_shape").HostMemory("lengths"));
REGISTER_LIST_KERNEL(Name("TensorListScatter").HostMemory("indices").HostMemory("element_shape"));
REGISTER_LIST_KERNEL(Name("TensorListScatterV2")
                         .HostMemory("indices")
                         .HostMemory("element_shape")
                         .HostMemory("num_elements"));
REGISTER_LIST_KERNEL(Name("TensorListScatterIntoExistingList").HostMemory("indices"));
REGISTER_LIST_KERNEL(Name("TensorListPushBack"));
REGISTER_LIST_KERNEL(Name("TensorListPushBackBatch"));
REGISTER_LIST_KERNEL(Name("TensorListSetItem").HostMemory("index"));
REGISTER_LIST_KERNEL(Name("TensorListPopBack").HostMemory("element_shape"));
REGISTER_LIST_KERNEL(Name("TensorListGetItem").HostMemory("index").HostMemory("element_shape"));
REGISTER_LIST_KERNEL(Name("TensorListStack").HostMemory("element_shape"));
REGISTER_LIST_KERNEL(Name("TensorListGather").HostMemory("indices").HostMemory("element_shape"));
REGISTER_LIST_KERNEL(Name("TensorListConcat").HostMemory("lengths"));
REGISTER_LIST_KERNEL(Name("TensorListConcatV2")
                         .HostMemory("element_shape")
                         .HostMemory("leading_dims")
                         .HostMemory("lengths"));
#undef REGISTER_LIST_KERNEL

}  // namespace graphrun::gpu
