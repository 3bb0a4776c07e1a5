#include <gif_lib.h>

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "runtime/io/image/codec_support.h"
#include "runtime/io/image/codecs.h"

namespace graphrun {
namespace {

int ReadBytes(GifFileType* file, GifByteType* out, int wanted) {
  auto* rest = static_cast<std::string_view*>(file->UserData);
  const size_t count = rest->copy(reinterpret_cast<char*>(out), wanted);
  rest->remove_prefix(count);
  return static_cast<int>(count);
}

Status GifError(int code) {
  const char* const text = GifErrorString(code);
  return errors::InvalidArgument("invalid GIF image: ", text != nullptr ? text : "it has no frame");
}

// Paints the frame over `canvas`, which has this height and width.
Status Paint(GifFileType* file, int index, int64_t height, int64_t width, uint8* canvas) {
  const SavedImage& frame = file->SavedImages[index];
  const GifImageDesc& place = frame.ImageDesc;
  const ColorMapObject* palette = place.ColorMap != nullptr ? place.ColorMap : file->SColorMap;
  if (palette == nullptr) return errors::InvalidArgument("invalid GIF image: it has no palette");
  GraphicsControlBlock control{};
  DGifSavedExtensionToGCB(file, index, &control);

  for (int64_t y = 0; y < std::min<int64_t>(place.Height, height - place.Top); ++y) {
    for (int64_t x = 0; x < std::min<int64_t>(place.Width, width - place.Left); ++x) {
      const int entry = frame.RasterBits[y * place.Width + x];
      if (entry == control.TransparentColor) continue;
      if (entry >= palette->ColorCount) {
        return errors::InvalidArgument("invalid GIF image: a colour is not in its palette");
      }
      uint8* const pixel = canvas + 3 * ((place.Top + y) * width + place.Left + x);
      pixel[0] = palette->Colors[entry].Red;
      pixel[1] = palette->Colors[entry].Green;
      pixel[2] = palette->Colors[entry].Blue;
    }
  }
  return OkStatus();
}

}  // namespace

StatusOr<Tensor> DecodeGif(std::string_view bytes) {
  int error = 0;
  GifFileType* const file = DGifOpen(&bytes, ReadBytes, &error);
  if (file == nullptr) return GifError(error);
  const absl::Cleanup close = [&] { DGifCloseFile(file, &error); };
  if (DGifSlurp(file) != GIF_OK || file->ImageCount <= 0) return GifError(file->Error);

  // As in TensorFlow, the largest frame sets the size, and no frame is ever disposed of.
  int64_t height = 0;
  int64_t width = 0;
  for (const SavedImage& frame : absl::MakeSpan(file->SavedImages, file->ImageCount)) {
    height = std::max<int64_t>(height, frame.ImageDesc.Height);
    width = std::max<int64_t>(width, frame.ImageDesc.Width);
  }
  const TensorShape shape{file->ImageCount, height, width, 3};
  TF_RETURN_IF_ERROR(CheckImageSize(shape));
  TF_ASSIGN_OR_RETURN(Tensor frames, Tensor::Allocate(DT_UINT8, shape));
  const int64_t frame_size = height * width * 3;
  std::fill_n(frames.data<uint8>(), frame_size, 0);
  for (int i = 0; i < file->ImageCount; ++i) {
    uint8* const canvas = frames.data<uint8>() + i * frame_size;
    if (i > 0) std::copy_n(canvas - frame_size, frame_size, canvas);
    TF_RETURN_IF_ERROR(Paint(file, i, height, width, canvas));
  }
  return frames;
}

}  // namespace graphrun
