// Env and ReadFileToString: the files that the session may read.
#ifndef GRAPHRUN_TENSORFLOW_CORE_PLATFORM_ENV_H_
#define GRAPHRUN_TENSORFLOW_CORE_PLATFORM_ENV_H_

#include "runtime/core/env.h"
#include "tensorflow/core/platform/status.h"

#endif  // GRAPHRUN_TENSORFLOW_CORE_PLATFORM_ENV_H_
