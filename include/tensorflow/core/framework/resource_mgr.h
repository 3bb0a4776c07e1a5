// ResourceBase, ResourceMgr and handles: state that lasts as long as the session.
#ifndef GRAPHRUN_TENSORFLOW_CORE_FRAMEWORK_RESOURCE_MGR_H_
#define GRAPHRUN_TENSORFLOW_CORE_FRAMEWORK_RESOURCE_MGR_H_

#include "runtime/registry/resource_mgr.h"
#include "tensorflow/core/framework/common_shape_fns.h"
#include "tensorflow/core/framework/op_kernel.h"

// The op `TypeHandleOp`, which gives the handle of a Type, and its kernel.
#define REGISTER_RESOURCE_HANDLE_OP(Type) \
  REGISTER_OP(#Type "HandleOp")           \
      .Attr("container: string = ''")     \
      .Attr("shared_name: string = ''")   \
      .Output("resource: resource")       \
      .SetIsStateful()                    \
      .SetShapeFn(::graphrun::shape_inference::ScalarShape)

#define REGISTER_RESOURCE_HANDLE_KERNEL(Type)                                    \
  REGISTER_KERNEL_BUILDER(Name(#Type "HandleOp").Device(::graphrun::DEVICE_CPU), \
                          ::graphrun::ResourceHandleOp<Type>)

#endif  // GRAPHRUN_TENSORFLOW_CORE_FRAMEWORK_RESOURCE_MGR_H_
