// InferenceContext.
#ifndef GRAPHRUN_TENSORFLOW_CORE_FRAMEWORK_SHAPE_INFERENCE_H_
#define GRAPHRUN_TENSORFLOW_CORE_FRAMEWORK_SHAPE_INFERENCE_H_

#include "runtime/registry/shape_inference.h"
#include "tensorflow/core/framework/graphrun_namespace.h"

#endif  // GRAPHRUN_TENSORFLOW_CORE_FRAMEWORK_SHAPE_INFERENCE_H_
