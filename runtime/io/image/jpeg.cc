#include <cstdio>  // jpeglib.h needs it first.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <algorithm>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "runtime/io/image/codec_support.h"
#include "runtime/io/image/codecs.h"

namespace graphrun {
namespace {

// Turns libjpeg's errors into statuses, and keeps it from printing.
class ErrorHandler : public jpeg_error_mgr {
 public:
  ErrorHandler() {
    jpeg_std_error(this);
    error_exit = [](j_common_ptr codec) {
      auto* self = static_cast<ErrorHandler*>(codec->err);
      self->format_message(codec, self->message_);
      std::longjmp(self->landing_, 1);
    };
    emit_message = [](j_common_ptr codec, int /*level*/) {
      static_cast<ErrorHandler*>(codec->err)->is_truncated_ |=
          codec->err->msg_code == JWRN_JPEG_EOF;
    };
  }

  // Whether the decoder has run out of data, and is making the rest up.
  bool is_truncated() const { return is_truncated_; }

  Status Try(absl::FunctionRef<void()> work) {
    if (TryUntilJump(landing_, work)) return OkStatus();
    return errors::InvalidArgument(is_truncated_ ? "truncated" : "invalid",
                                   " JPEG image: ", message_);
  }

 private:
  std::jmp_buf landing_{};
  char message_[JMSG_LENGTH_MAX]{};
  bool is_truncated_ = false;
};

struct Decompressor : jpeg_decompress_struct {
  Decompressor() : jpeg_decompress_struct{} { err = &handler; }
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  ~Decompressor() { jpeg_destroy_decompress(this); }

  Status ReadHeader(std::string_view bytes) {
    return handler.Try([&] {
      jpeg_create_decompress(this);
      jpeg_mem_src(this, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
      jpeg_read_header(this, TRUE);
    });
  }

  ErrorHandler handler;
};

// Adobe's programs store the inks inverted.
void CmykToRgb(const uint8* cmyk, int64_t pixels, bool is_inverted, uint8* rgb) {
  const int flip = is_inverted ? 0 : 255;
  for (int64_t i = 0; i < pixels; ++i, cmyk += 4) {
    for (int ink = 0; ink < 3; ++ink) *rgb++ = (cmyk[ink] ^ flip) * (cmyk[3] ^ flip) / 255;
  }
}

// Collects what the encoder writes.
struct Destination : jpeg_destination_mgr {
  Destination() : jpeg_destination_mgr{} {
    init_destination = [](j_compress_ptr codec) { Of(codec).Take(0); };
    empty_output_buffer = [](j_compress_ptr codec) -> boolean {
      Of(codec).Take(sizeof(block));
      return TRUE;
    };
    term_destination = [](j_compress_ptr codec) {
      Of(codec).Take(sizeof(block) - Of(codec).free_in_buffer);
    };
  }

  static Destination& Of(j_compress_ptr codec) { return *static_cast<Destination*>(codec->dest); }

  void Take(size_t count) {
    bytes.append(block, block + count);
    next_output_byte = block;
    free_in_buffer = sizeof(block);
  }

  JOCTET block[4096]{};
  std::string bytes;
};

void Configure(jpeg_compress_struct& codec, const Tensor& image, const JpegEncoding& options) {
  codec.image_height = image.dim_size(0);
  codec.image_width = image.dim_size(1);
  codec.input_components = static_cast<int>(image.dim_size(2));
  codec.in_color_space = codec.input_components == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&codec);
  codec.optimize_coding = options.optimize_size ? TRUE : FALSE;
  codec.density_unit = options.density_per_cm ? 2 : 1;
  codec.X_density = options.x_density;
  codec.Y_density = options.y_density;
  jpeg_set_quality(&codec, options.quality, TRUE);
  if (options.progressive) jpeg_simple_progression(&codec);
  for (int i = 0; !options.chroma_downsampling && i < codec.num_components; ++i) {
    codec.comp_info[i].h_samp_factor = 1;
    codec.comp_info[i].v_samp_factor = 1;
  }
}

}  // namespace

StatusOr<TensorShape> JpegShape(std::string_view bytes) {
  Decompressor codec;
  TF_RETURN_IF_ERROR(codec.ReadHeader(bytes));
  return TensorShape({codec.image_height, codec.image_width, codec.num_components});
}

StatusOr<Tensor> DecodeJpeg(std::string_view bytes, const JpegDecoding& options) {
  Decompressor codec;
  TF_RETURN_IF_ERROR(codec.ReadHeader(bytes));
  const int channels = options.channels > 0 ? options.channels : std::min(codec.num_components, 3);
  if (channels != 1 && channels != 3) {
    return errors::InvalidArgument("a JPEG image decodes to 1 or 3 channels, not ", channels);
  }
  const bool is_cmyk = channels == 3 && codec.out_color_space == JCS_CMYK;
  if (!is_cmyk) codec.out_color_space = channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
  codec.do_fancy_upsampling = options.fancy_upscaling ? TRUE : FALSE;
  codec.scale_num = 1;
  codec.scale_denom = options.ratio;
  codec.dct_method = options.accurate_dct ? JDCT_ISLOW : JDCT_IFAST;
  TF_RETURN_IF_ERROR(codec.handler.Try([&] { jpeg_calc_output_dimensions(&codec); }));

  const std::array<int64_t, 4> window = options.window.value_or(
      std::array<int64_t, 4>{0, 0, codec.output_height, codec.output_width});
  const int64_t top = window[0];
  const int64_t left = window[1];
  const int64_t height = window[2];
  const int64_t width = window[3];
  if (top < 0 || left < 0 || height <= 0 || width <= 0 || height > codec.output_height - top ||
      width > codec.output_width - left) {
    return errors::InvalidArgument("the crop window [", StrJoin(window, ","),
                                   "] does not lie within ", codec.output_height, " rows and ",
                                   codec.output_width, " columns");
  }
  TF_RETURN_IF_ERROR(CheckImageSize({codec.image_height, codec.image_width, channels}));
  TF_ASSIGN_OR_RETURN(Tensor image, Tensor::Allocate(DT_UINT8, {height, width, channels}));
  std::vector<uint8> line(size_t{4} * codec.output_width);
  uint8* const pixels = image.data<uint8>();
  int64_t rows = 0;
  TF_RETURN_IF_ERROR(codec.handler.Try([&] {
    jpeg_start_decompress(&codec);
    // libjpeg moves the left edge out to that of a block.
    JDIMENSION line_start = left;
    JDIMENSION line_width = width;
    if (options.window) {
      jpeg_crop_scanline(&codec, &line_start, &line_width);
      jpeg_skip_scanlines(&codec, top);
    }
    const uint8* const wanted = line.data() + (left - line_start) * codec.output_components;
    for (; rows < height; ++rows) {
      JSAMPROW target = line.data();
      jpeg_read_scanlines(&codec, &target, 1);
      if (codec.handler.is_truncated() && !options.recover_truncated) break;
      uint8* const row = pixels + rows * width * channels;
      if (is_cmyk) {
        CmykToRgb(wanted, width, codec.saw_Adobe_marker != 0, row);
      } else {
        std::copy_n(wanted, width * channels, row);
      }
    }
  }));
  if (rows < height &&
      static_cast<float>(rows) < options.acceptable_fraction * static_cast<float>(height)) {
    return errors::InvalidArgument("truncated JPEG image: it has ", rows, " of its ", height,
                                   " rows");
  }
  std::fill(pixels + rows * width * channels, pixels + image.NumElements(), 0);
  return image;
}

StatusOr<std::string> EncodeJpeg(const Tensor& image, const JpegEncoding& options) {
  if (image.dims() != 3 || (image.dim_size(2) != 1 && image.dim_size(2) != 3)) {
    return errors::InvalidArgument("expected an image with 1 or 3 channels, found shape ",
                                   image.shape());
  }
  TF_RETURN_IF_ERROR(CheckImageSize(image.shape()));
  const std::string xmp =
      StrCat("http://ns.adobe.com/xap/1.0/", std::string(1, '\0'), options.xmp_metadata);
  ErrorHandler handler;
  Destination destination;
  jpeg_compress_struct codec{};
  codec.err = &handler;
  const absl::Cleanup destroy = [&codec] { jpeg_destroy_compress(&codec); };
  TF_RETURN_IF_ERROR(handler.Try([&] {
    jpeg_create_compress(&codec);
    codec.dest = &destination;
    Configure(codec, image, options);
    jpeg_start_compress(&codec, TRUE);
    if (!options.xmp_metadata.empty()) {
      jpeg_write_marker(&codec, JPEG_APP0 + 1, reinterpret_cast<const JOCTET*>(xmp.data()),
                        xmp.size());
    }
    for (int64_t y = 0; y < image.dim_size(0); ++y) {
      JSAMPROW row = static_cast<uint8*>(image.data()) + y * image.dim_size(1) * image.dim_size(2);
      jpeg_write_scanlines(&codec, &row, 1);
    }
    jpeg_finish_compress(&codec);
  }));
  return std::move(destination.bytes);
}

}  // namespace graphrun
