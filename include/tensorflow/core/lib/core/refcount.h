// TensorFlow has a part of this header here.
#include "tensorflow/core/platform/refcount.h"
