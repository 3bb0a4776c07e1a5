// Shape functions that serve many ops.
#ifndef GRAPHRUN_TENSORFLOW_CORE_FRAMEWORK_COMMON_SHAPE_FNS_H_
#define GRAPHRUN_TENSORFLOW_CORE_FRAMEWORK_COMMON_SHAPE_FNS_H_

#include "runtime/registry/common_shape_fns.h"
#include "tensorflow/core/framework/graphrun_namespace.h"

#endif  // GRAPHRUN_TENSORFLOW_CORE_FRAMEWORK_COMMON_SHAPE_FNS_H_
