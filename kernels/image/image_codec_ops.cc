#include <algorithm>

#include "runtime/io/image/codecs.h"
#include "runtime/registry/op_kernel.h"

namespace graphrun {
namespace {

StatusOr<std::string_view> Contents(const Tensor& input) {
  if (input.dims() == 0) return std::string_view(*input.data<tstring>());
  return errors::InvalidArgument("the contents must be a scalar, found shape ", input.shape());
}

StatusOr<JpegDecoding> JpegDecodingOf(const AttrMap& attrs) {
  JpegDecoding options;
  TF_RETURN_IF_ERROR(attrs.Get("ratio", &options.ratio));
  if (options.ratio != 1 && options.ratio != 2 && options.ratio != 4 && options.ratio != 8) {
    return errors::InvalidArgument("ratio must be 1, 2, 4 or 8, found ", options.ratio);
  }
  const std::string& method = attrs.at("dct_method").s();
  options.accurate_dct = method == "INTEGER_ACCURATE";
  if (!method.empty() && method != "INTEGER_FAST" && !options.accurate_dct) {
    return errors::InvalidArgument(
        "dct_method must be '', 'INTEGER_FAST' or 'INTEGER_ACCURATE', found '", method, "'");
  }
  options.fancy_upscaling = attrs.at("fancy_upscaling").b();
  options.acceptable_fraction = attrs.at("acceptable_fraction").f();
  options.recover_truncated = attrs.at("try_recover_truncated").b();
  return options;
}

template <typename From, typename To>
StatusOr<Tensor> Scaled(const Tensor& image, To factor) {
  TF_ASSIGN_OR_RETURN(Tensor result, Tensor::Allocate(DataTypeToEnum<To>::value, image.shape()));
  To* out = result.data<To>();
  for (const From value : image.values<From>()) *out++ = static_cast<To>(value) * factor;
  return result;
}

StatusOr<Tensor> ConvertImage(const Tensor& image, DataType dtype) {
  if (image.dtype() == dtype) return image;
  if (image.dtype() == DT_UINT16) return Scaled<uint16>(image, 1.0F / 65535);
  return dtype == DT_FLOAT ? Scaled<uint8>(image, 1.0F / 255) : Scaled<uint8>(image, uint16{256});
}

StatusOr<std::array<int64_t, 4>> CropWindow(const Tensor& input) {
  if (input.shape() != TensorShape({4})) {
    return errors::InvalidArgument("crop_window must have shape [4], found ", input.shape());
  }
  const Dims values = IntegerValues(input);
  return std::array{values[0], values[1], values[2], values[3]};
}

// As in TensorFlow, the ops for JPEG, PNG, GIF and WebP each decode all four, since files are often
// misnamed. They differ in their attrs and in the rank of their result.
class DecodeImageOp final : public OpKernel {
 public:
  explicit DecodeImageOp(OpKernelConstruction* context) : OpKernel(context) {
    if (type_string() != "DecodeGif") {
      OP_REQUIRES_OK(context, context->GetAttr("channels", &channels_));
    }
    OP_REQUIRES(context, channels_ >= 0 && channels_ <= 4 && channels_ != 2,
                errors::InvalidArgument("channels must be 0, 1, 3 or 4, found ", channels_));
    if (type_string().ends_with("Jpeg")) {
      OP_REQUIRES_VALUE(jpeg_, context, JpegDecodingOf(context->attrs()));
    }
    jpeg_.channels = channels_;
  }

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const std::string_view bytes, context, Contents(context->input(0)));
    OP_REQUIRES_VALUE(const ImageFormat format, context, DetectImageFormat(bytes));
    OP_REQUIRES_OK(context, CheckFormat(format));
    JpegDecoding jpeg = jpeg_;
    if (num_inputs() == 2) {
      OP_REQUIRES_VALUE(jpeg.window, context, CropWindow(context->input(1)));
    }
    OP_REQUIRES_VALUE(Tensor image, context, Decode(bytes, format, jpeg));
    OP_REQUIRES_VALUE(image, context, FitRank(image));
    OP_REQUIRES_VALUE(image, context, ConvertImage(image, output_type(0)));
    context->set_output(0, std::move(image));
  }

 private:
  Status CheckFormat(ImageFormat format) const {
    const std::string& op = type_string();
    if (op == "DecodeAndCropJpeg" && format != ImageFormat::kJpeg) {
      return errors::InvalidArgument("the contents are not a JPEG image");
    }
    if (op == "DecodeImage" || format == ImageFormat::kWebP ||
        (op == "DecodeBmp") == (format == ImageFormat::kBmp)) {
      return OkStatus();
    }
    return errors::InvalidArgument(op == "DecodeBmp"
                                       ? "the contents are not a BMP image"
                                       : "a BMP image needs DecodeBmp or DecodeImage");
  }

  StatusOr<Tensor> Decode(std::string_view bytes, ImageFormat format,
                          const JpegDecoding& jpeg) const {
    if (format == ImageFormat::kJpeg) return DecodeJpeg(bytes, jpeg);
    if (format == ImageFormat::kBmp) return DecodeBmp(bytes, channels_);
    if (format == ImageFormat::kWebP) return DecodeWebPAsItIs(bytes);
    if (format == ImageFormat::kPng) {
      return DecodePng(bytes, channels_, output_type(0) == DT_UINT8 ? DT_UINT8 : DT_UINT16);
    }
    if (channels_ == 0 || channels_ == 3) return DecodeGif(bytes);
    return errors::InvalidArgument("a GIF image decodes to 3 channels, not ", channels_);
  }

  // As in TensorFlow, neither its dtype nor its channels are converted.
  StatusOr<Tensor> DecodeWebPAsItIs(std::string_view bytes) const {
    if (output_type(0) != DT_UINT8)
      return errors::InvalidArgument("a WebP image decodes to uint8, not ", output_type(0));
    const bool first_frame_only =
        type_string() == "DecodeImage" && !node().attrs.at("expand_animations").b();
    TF_ASSIGN_OR_RETURN(const Tensor frames, DecodeWebP(bytes, first_frame_only));
    if (channels_ == 0 || channels_ == frames.dim_size(3)) return frames;
    return errors::InvalidArgument("this WebP image decodes to ", frames.dim_size(3),
                                   " channels, not ", channels_);
  }

  StatusOr<Tensor> FitRank(const Tensor& image) const {
    TensorShape shape = image.shape();
    if (type_string() == "DecodeGif" || type_string() == "DecodeWebP") {
      if (shape.dims() == 3) shape.InsertDim(0, 1);
      return image.Reshaped(shape);
    }
    const bool is_generic = type_string() == "DecodeImage";
    if (shape.dims() == 3 || (is_generic && node().attrs.at("expand_animations").b())) return image;
    if (!is_generic && shape.dim_size(0) > 1) {
      return errors::InvalidArgument("an animation of ", shape.dim_size(0),
                                     " frames needs DecodeGif, DecodeWebP or DecodeImage");
    }
    shape.RemoveDim(0);
    return image.Slice(0, 1).Reshaped(shape);
  }

  int channels_ = 3;
  JpegDecoding jpeg_;
};

class ExtractJpegShapeOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const std::string_view bytes, context, Contents(context->input(0)));
    OP_REQUIRES_VALUE(const TensorShape shape, context, JpegShape(bytes));
    Tensor* output = nullptr;
    OP_REQUIRES_OK(context, context->allocate_output(0, {3}, &output));
    if (output->dtype() == DT_INT32) {
      std::copy_n(shape.dim_sizes().begin(), 3, output->data<int32>());
    } else {
      std::copy_n(shape.dim_sizes().begin(), 3, output->data<int64>());
    }
  }
};

class EncodePngOp final : public OpKernel {
 public:
  explicit EncodePngOp(OpKernelConstruction* context) : OpKernel(context) {
    OP_REQUIRES_OK(context, context->GetAttr("compression", &compression_));
    OP_REQUIRES(context, compression_ >= -1 && compression_ <= 9,
                errors::InvalidArgument("compression must be from -1 to 9, found ", compression_));
  }

  void Compute(OpKernelContext* context) override {
    const Tensor& images = context->input(0);
    OP_REQUIRES(
        context, images.dims() >= 3 && images.NumElements() > 0,
        errors::InvalidArgument("expected one or more images, found shape ", images.shape()));
    const DimsView sizes = images.shape().dim_sizes();
    const TensorShape shape(sizes.last(3));
    Tensor* output = nullptr;
    OP_REQUIRES_OK(
        context, context->allocate_output(0, TensorShape(sizes.first(sizes.size() - 3)), &output));
    const Tensor rows = images.Reshaped({output->NumElements(), shape.num_elements()});
    for (int64_t i = 0; i < output->NumElements(); ++i) {
      OP_REQUIRES_VALUE(output->values<tstring>()[i], context,
                        EncodePng(rows.Slice(i, i + 1).Reshaped(shape), compression_));
    }
  }

 private:
  int compression_ = -1;
};

// EncodeJpeg, and EncodeJpegVariableQuality, which has an input for the quality and no attrs.
class EncodeJpegOp final : public OpKernel {
 public:
  explicit EncodeJpegOp(OpKernelConstruction* context) : OpKernel(context) {
    if (num_inputs() == 2) return;
    const AttrMap& attrs = context->attrs();
    OP_REQUIRES_OK(context, attrs.Get("quality", &options_.quality));
    OP_REQUIRES_OK(context, attrs.Get("x_density", &options_.x_density));
    OP_REQUIRES_OK(context, attrs.Get("y_density", &options_.y_density));
    options_.progressive = attrs.at("progressive").b();
    options_.optimize_size = attrs.at("optimize_size").b();
    options_.chroma_downsampling = attrs.at("chroma_downsampling").b();
    options_.density_per_cm = attrs.at("density_unit").s() == "cm";
    options_.xmp_metadata = attrs.at("xmp_metadata").s();
    format_ = attrs.at("format").s();
  }

  void Compute(OpKernelContext* context) override {
    const Tensor& image = context->input(0);
    JpegEncoding options = options_;
    if (num_inputs() == 2) {
      const Tensor& quality = context->input(1);
      OP_REQUIRES(context, quality.dims() == 0,
                  errors::InvalidArgument("quality must be a scalar, found ", quality.shape()));
      options.quality = *quality.data<int32>();
    }
    OP_REQUIRES(context, options.quality >= 0 && options.quality <= 100,
                errors::InvalidArgument("quality must be from 0 to 100, found ", options.quality));
    OP_REQUIRES(
        context,
        format_.empty() || image.dims() != 3 || image.dim_size(2) == (format_ == "rgb" ? 3 : 1),
        errors::InvalidArgument("an image of shape ", image.shape(), " is not ", format_));
    OP_REQUIRES_VALUE(const std::string bytes, context, EncodeJpeg(image, options));
    context->set_output(0, Tensor::Scalar(bytes));
  }

 private:
  JpegEncoding options_;
  std::string format_;
};

REGISTER_KERNEL_BUILDER(Name("DecodeJpeg").Device(DEVICE_CPU), DecodeImageOp);
REGISTER_KERNEL_BUILDER(Name("DecodeAndCropJpeg").Device(DEVICE_CPU), DecodeImageOp);
REGISTER_KERNEL_BUILDER(Name("DecodePng").Device(DEVICE_CPU), DecodeImageOp);
REGISTER_KERNEL_BUILDER(Name("DecodeBmp").Device(DEVICE_CPU), DecodeImageOp);
REGISTER_KERNEL_BUILDER(Name("DecodeGif").Device(DEVICE_CPU), DecodeImageOp);
REGISTER_KERNEL_BUILDER(Name("DecodeWebP").Device(DEVICE_CPU), DecodeImageOp);
REGISTER_KERNEL_BUILDER(Name("DecodeImage").Device(DEVICE_CPU), DecodeImageOp);
REGISTER_KERNEL_BUILDER(Name("ExtractJpegShape").Device(DEVICE_CPU), ExtractJpegShapeOp);
REGISTER_KERNEL_BUILDER(Name("EncodePng").Device(DEVICE_CPU), EncodePngOp);
REGISTER_KERNEL_BUILDER(Name("EncodeJpeg").Device(DEVICE_CPU), EncodeJpegOp);
REGISTER_KERNEL_BUILDER(Name("EncodeJpegVariableQuality").Device(DEVICE_CPU), EncodeJpegOp);

}  // namespace
}  // namespace graphrun
