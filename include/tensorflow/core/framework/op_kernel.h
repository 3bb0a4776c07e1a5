// OpKernel, its contexts, REGISTER_KERNEL_BUILDER, and the Eigen views of tensors.
#ifndef GRAPHRUN_TENSORFLOW_CORE_FRAMEWORK_OP_KERNEL_H_
#define GRAPHRUN_TENSORFLOW_CORE_FRAMEWORK_OP_KERNEL_H_

#include <unsupported/Eigen/CXX11/Tensor>

#include "runtime/registry/op_kernel.h"
#include "tensorflow/core/framework/graphrun_namespace.h"

#endif  // GRAPHRUN_TENSORFLOW_CORE_FRAMEWORK_OP_KERNEL_H_
