// What a plugin has besides TensorFlow's API: types, plain functions, gradients, traits and
// variables.
#ifndef GRAPHRUN_GRAPHRUN_PLUGIN_H_
#define GRAPHRUN_GRAPHRUN_PLUGIN_H_

#include "runtime/graph/gradient.h"              // REGISTER_GRADIENT
#include "runtime/registry/custom_type.h"        // GRAPHRUN_REGISTER_TYPE
#include "runtime/registry/exported_function.h"  // GRAPHRUN_EXPORT_FUNCTION
#include "runtime/registry/op_traits.h"          // trait::ReadsVariable
#include "runtime/registry/variable_handles.h"   // ReadVariable, AssignVariable
#include "tensorflow/core/framework/op.h"        // REGISTER_OP

#endif  // GRAPHRUN_GRAPHRUN_PLUGIN_H_
