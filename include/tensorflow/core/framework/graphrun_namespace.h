// Makes graphrun's op API available under the name that op sources written for TensorFlow use. The
// symbols themselves stay in namespace graphrun, so they cannot clash with the real ones.
#ifndef GRAPHRUN_TENSORFLOW_CORE_FRAMEWORK_GRAPHRUN_NAMESPACE_H_
#define GRAPHRUN_TENSORFLOW_CORE_FRAMEWORK_GRAPHRUN_NAMESPACE_H_

#include "runtime/core/status.h"

namespace tensorflow {
using namespace ::graphrun;  // NOLINT(google-build-using-namespace)
}  // namespace tensorflow

#endif  // GRAPHRUN_TENSORFLOW_CORE_FRAMEWORK_GRAPHRUN_NAMESPACE_H_
