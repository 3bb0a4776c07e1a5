// What the codecs share.
#ifndef GRAPHRUN_RUNTIME_IO_IMAGE_CODEC_SUPPORT_H_
#define GRAPHRUN_RUNTIME_IO_IMAGE_CODEC_SUPPORT_H_

#include <csetjmp>

#include "absl/functional/function_ref.h"
#include "runtime/core/tensor.h"

namespace graphrun {

// Refuses an empty image, and one of 2^29 values or more, which a few bytes can claim to be.
Status CheckImageSize(const TensorShape& shape);

// libjpeg and libpng report an error by a jump. Calls `work`, and returns false if it jumps to
// `landing`. The jump skips destructors, so `work` may hold nothing that has one.
bool TryUntilJump(std::jmp_buf& landing, absl::FunctionRef<void()> work);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_IMAGE_CODEC_SUPPORT_H_
