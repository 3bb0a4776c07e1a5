#include <gif_lib.h>

#include <algorithm>
#include <vector>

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

struct GifFrame {
  Tensor entries;  // Of the palette, one for each pixel.
  int transparent_entry = NO_TRANSPARENT_COLOR;
};

Status ReadGifPixels(GifFileType* file, GifFrame* frame) {
  if (DGifGetImageDesc(file) != GIF_OK) return GifError(file->Error);
  const int64_t height = file->Image.Height;
  const int width = file->Image.Width;
  TF_RETURN_IF_ERROR(CheckImageSize({height, width}));
  TF_ASSIGN_OR_RETURN(frame->entries, Tensor::Allocate(DT_UINT8, {height, width}));
  using Passes = std::vector<std::pair<int, int>>;  // The first row of each, and its step.
  for (const auto& [first, step] :
       file->Image.Interlace ? Passes{{0, 8}, {4, 8}, {2, 4}, {1, 2}} : Passes{{0, 1}}) {
    for (int64_t y = first; y < height; y += step) {
      uint8* const row = frame->entries.data<uint8>() + y * width;
      if (DGifGetLine(file, row, width) != GIF_OK) return GifError(file->Error);
    }
  }
  return OkStatus();
}

Status ReadGifExtension(GifFileType* file, GifFrame* next_frame) {
  int code = 0;
  GifByteType* block = nullptr;
  if (DGifGetExtension(file, &code, &block) != GIF_OK) return GifError(file->Error);
  GraphicsControlBlock control{};
  if (code == GRAPHICS_EXT_FUNC_CODE && block != nullptr &&
      DGifExtensionToGCB(block[0], block + 1, &control) == GIF_OK) {
    next_frame->transparent_entry = control.TransparentColor;
  }
  while (block != nullptr) {
    if (DGifGetExtensionNext(file, &block) != GIF_OK) return GifError(file->Error);
  }
  return OkStatus();
}

// Appends each frame once it is whole. After an error, DGifSlurp does not tell which are.
Status ReadGifFrames(GifFileType* file, std::vector<GifFrame>* frames) {
  GifFrame frame;
  int64_t pixels = 0;
  while (true) {
    GifRecordType type = UNDEFINED_RECORD_TYPE;
    if (DGifGetRecordType(file, &type) != GIF_OK) return GifError(file->Error);
    if (type == TERMINATE_RECORD_TYPE) return OkStatus();
    if (type == EXTENSION_RECORD_TYPE) {
      TF_RETURN_IF_ERROR(ReadGifExtension(file, &frame));
      continue;
    }
    TF_RETURN_IF_ERROR(ReadGifPixels(file, &frame));
    pixels += frame.entries.NumElements();
    frames->push_back(std::exchange(frame, {}));
    TF_RETURN_IF_ERROR(CheckImageSize({pixels}));
  }
}

// Paints the frame over `canvas`, which has this height and width.
Status Paint(const GifFileType* file, const GifImageDesc& place, const GifFrame& frame,
             int64_t height, int64_t width, uint8* canvas) {
  const ColorMapObject* palette = place.ColorMap != nullptr ? place.ColorMap : file->SColorMap;
  if (palette == nullptr) return errors::InvalidArgument("invalid GIF image: it has no palette");

  for (int64_t y = 0; y < std::min<int64_t>(place.Height, height - place.Top); ++y) {
    for (int64_t x = 0; x < std::min<int64_t>(place.Width, width - place.Left); ++x) {
      const int entry = frame.entries.data<uint8>()[y * place.Width + x];
      if (entry == frame.transparent_entry) continue;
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
  std::vector<GifFrame> parts;
  const Status status = ReadGifFrames(file, &parts);
  // As in TensorFlow, the whole frames count even if the trailer is missing, or more than that.
  const bool has_ended = bytes.empty() || file->Error == D_GIF_ERR_WRONG_RECORD;
  if (parts.empty() || !has_ended || !errors::IsInvalidArgument(status)) TF_RETURN_IF_ERROR(status);
  if (parts.empty()) return GifError(0);

  // As in TensorFlow, the largest frame sets the size, and no frame is ever disposed of.
  int64_t height = 0;
  int64_t width = 0;
  for (const GifFrame& part : parts) {
    height = std::max(height, part.entries.dim_size(0));
    width = std::max(width, part.entries.dim_size(1));
  }
  const TensorShape shape{std::ssize(parts), height, width, 3};
  TF_RETURN_IF_ERROR(CheckImageSize(shape));
  TF_ASSIGN_OR_RETURN(Tensor frames, Tensor::Allocate(DT_UINT8, shape));
  const int64_t frame_size = height * width * 3;
  std::fill_n(frames.data<uint8>(), frame_size, 0);
  for (int64_t i = 0; i < std::ssize(parts); ++i) {
    uint8* const canvas = frames.data<uint8>() + i * frame_size;
    if (i > 0) std::copy_n(canvas - frame_size, frame_size, canvas);
    TF_RETURN_IF_ERROR(
        Paint(file, file->SavedImages[i].ImageDesc, parts[i], height, width, canvas));
  }
  return frames;
}

}  // namespace graphrun
