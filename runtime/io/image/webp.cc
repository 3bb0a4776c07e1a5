// WebP images and animations, through libwebp.
#include <webp/decode.h>
#include <webp/demux.h>

#include <algorithm>
#include <memory>

#include "runtime/io/image/codec_support.h"
#include "runtime/io/image/codecs.h"

namespace graphrun {
namespace {

Status InvalidWebP() {
  return errors::InvalidArgument("invalid WebP image: it is truncated or damaged");
}

StatusOr<Tensor> NewFrames(int64_t count, const WebPBitstreamFeatures& features, int64_t channels) {
  const TensorShape shape{count, features.height, features.width, channels};
  TF_RETURN_IF_ERROR(CheckImageSize(shape));
  return Tensor::Allocate(DT_UINT8, shape);
}

StatusOr<Tensor> DecodeStillWebP(const WebPData& file, const WebPBitstreamFeatures& features) {
  const int channels = features.has_alpha != 0 ? 4 : 3;
  TF_ASSIGN_OR_RETURN(Tensor image, NewFrames(1, features, channels));
  const auto decode = channels == 4 ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
  if (decode(file.bytes, file.size, image.data<uint8>(), image.TotalBytes(),
             features.width * channels) == nullptr) {
    return InvalidWebP();
  }
  return image;
}

// The frames are allocated first, so that the limits refuse a canvas before the decoder makes one.
StatusOr<Tensor> DecodeAnimatedWebP(const WebPData& file, const WebPBitstreamFeatures& features,
                                    bool first_frame_only) {
  const std::unique_ptr<WebPDemuxer, decltype(&WebPDemuxDelete)> chunks(WebPDemux(&file),
                                                                        WebPDemuxDelete);
  if (chunks == nullptr) return InvalidWebP();
  const int64_t count = first_frame_only ? 1 : WebPDemuxGetI(chunks.get(), WEBP_FF_FRAME_COUNT);
  TF_ASSIGN_OR_RETURN(Tensor frames, NewFrames(count, features, 4));
  const std::unique_ptr<WebPAnimDecoder, decltype(&WebPAnimDecoderDelete)> decoder(
      WebPAnimDecoderNew(&file, nullptr), WebPAnimDecoderDelete);
  if (decoder == nullptr) return InvalidWebP();
  const int64_t frame_bytes = frames.NumElements() / count;
  for (int64_t i = 0; i < count; ++i) {
    uint8_t* canvas = nullptr;
    int time = 0;
    if (WebPAnimDecoderGetNext(decoder.get(), &canvas, &time) == 0) return InvalidWebP();
    std::copy_n(canvas, frame_bytes, frames.data<uint8>() + i * frame_bytes);
  }
  return frames;
}

}  // namespace

StatusOr<Tensor> DecodeWebP(std::string_view bytes, bool first_frame_only) {
  const WebPData file = {reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()};
  WebPBitstreamFeatures features = {};
  if (WebPGetFeatures(file.bytes, file.size, &features) != VP8_STATUS_OK) return InvalidWebP();
  if (features.has_animation != 0) return DecodeAnimatedWebP(file, features, first_frame_only);
  return DecodeStillWebP(file, features);
}

}  // namespace graphrun
