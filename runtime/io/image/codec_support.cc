#include "runtime/io/image/codec_support.h"

#include "runtime/io/image/codecs.h"
#include "runtime/io/model_kind.h"

namespace graphrun {

StatusOr<ImageFormat> DetectImageFormat(std::string_view bytes) {
  if (bytes.starts_with("\xff\xd8\xff")) return ImageFormat::kJpeg;
  if (bytes.starts_with("\x89PNG\r\n\x1a\n")) return ImageFormat::kPng;
  if (bytes.starts_with("GIF8")) return ImageFormat::kGif;
  if (bytes.starts_with("BM")) return ImageFormat::kBmp;
  if (bytes.starts_with("RIFF") && bytes.size() >= 12 && bytes.substr(8, 4) == "WEBP")
    return ImageFormat::kWebP;
  TF_RETURN_IF_ERROR(CheckNotLfsPointer(bytes));
  std::string_view found = bytes.empty() ? "nothing" : "something else";
  if (bytes.substr(0, 8).ends_with("ftyp")) found = "a HEIC or AVIF image, or a video";
  return errors::InvalidArgument("expected a JPEG, PNG, GIF, BMP or WebP image, found ", found);
}

Status CheckImageSize(const TensorShape& shape) {
  if (shape.num_elements() > 0 && shape.num_elements() < (1 << 29)) return OkStatus();
  return errors::InvalidArgument("an image of shape ", shape, " is ",
                                 shape.num_elements() == 0 ? "empty" : "too large");
}

bool TryUntilJump(std::jmp_buf& landing, absl::FunctionRef<void()> work) {
  if (setjmp(landing) != 0) return false;
  work();
  return true;
}

}  // namespace graphrun
