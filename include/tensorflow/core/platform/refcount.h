// core::RefCounted, core::RefCountPtr and core::ScopedUnref.
#ifndef GRAPHRUN_TENSORFLOW_CORE_PLATFORM_REFCOUNT_H_
#define GRAPHRUN_TENSORFLOW_CORE_PLATFORM_REFCOUNT_H_

#include "runtime/core/ref_counted.h"
#include "tensorflow/core/framework/graphrun_namespace.h"

#endif  // GRAPHRUN_TENSORFLOW_CORE_PLATFORM_REFCOUNT_H_
