// TensorFlow has a part of this header here.
#include "tensorflow/core/framework/resource_mgr.h"
