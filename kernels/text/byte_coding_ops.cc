// Kernels that read strings as bytes: URL-safe Base64, and raw numbers.
#include <bit>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "kernels/text/map_strings.h"
#include "ops/text/string_shapes.h"

namespace graphrun {
namespace {

class EncodeBase64Op final : public OpKernel {
 public:
  explicit EncodeBase64Op(OpKernelConstruction* context)
      : OpKernel(context), pad_(node().attrs.at("pad").b()) {}

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(context, MapStrings<tstring>(context, [this](const tstring& bytes) {
                     tstring text = absl::WebSafeBase64Escape(bytes);
                     while (pad_ && text.size() % 4 != 0) text += '=';
                     return text;
                   }));
  }

 private:
  bool pad_;
};

StatusOr<tstring> DecodeBase64(const tstring& text) {
  // Abseil alone would let white space and dots pass.
  const auto is_allowed = [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '=';
  };
  tstring bytes;
  if (!std::ranges::all_of(text, is_allowed) || !absl::WebSafeBase64Unescape(text, &bytes)) {
    return errors::InvalidArgument(
        "the input is not URL-safe Base64, which has '-' and '_' for '+' and '/'");
  }
  return bytes;
}

class DecodeBase64Op final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(context, MapStrings<tstring>(context, DecodeBase64));
  }
};

// DecodeRaw, and DecodePaddedRaw, which first cuts or pads each string to one length.
class DecodeRawOp final : public OpKernel {
 public:
  explicit DecodeRawOp(OpKernelConstruction* context)
      : OpKernel(context),
        swaps_bytes_(node().attrs.at("little_endian").b() !=
                     (std::endian::native == std::endian::little)) {}

  void Compute(OpKernelContext* context) override {
    const absl::Span<const tstring> strings = context->input(0).values<tstring>();
    const DataType dtype = output_type(0);
    OP_REQUIRES_VALUE(const int64_t length, context,
                      num_inputs() > 1 ? PaddedRawBytes(context->input(1)) : CommonLength(strings));
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      DecodedRawShape(context->input(0).shape(), length, dtype));
    OP_REQUIRES_VALUE(Tensor * output, context, NewFilledOutput(context, 0, shape));
    char* const begin = static_cast<char*>(output->data());
    char* const end = begin + output->TotalBytes();
    for (int64_t i = 0; i < std::ssize(strings); ++i) strings[i].copy(begin + i * length, length);
    if (dtype == DT_BOOL) std::transform(begin, end, begin, [](char byte) { return byte != 0; });
    if (swaps_bytes_) {
      const int size = DataTypeSize(dtype) / (DataTypeIsComplex(dtype) ? 2 : 1);
      for (char* number = begin; number != end; number += size) std::reverse(number, number + size);
    }
  }

 private:
  static StatusOr<int64_t> CommonLength(absl::Span<const tstring> strings) {
    for (const tstring& text : strings) {
      if (text.size() != strings[0].size()) {
        return errors::InvalidArgument("all strings must have one length, found ",
                                       strings[0].size(), " and ", text.size());
      }
    }
    return strings.empty() ? 0 : std::ssize(strings[0]);
  }

  bool swaps_bytes_;
};

REGISTER_KERNEL_BUILDER(Name("EncodeBase64").Device(DEVICE_CPU), EncodeBase64Op);
REGISTER_KERNEL_BUILDER(Name("DecodeBase64").Device(DEVICE_CPU), DecodeBase64Op);
REGISTER_KERNEL_BUILDER(Name("DecodeRaw").Device(DEVICE_CPU), DecodeRawOp);
REGISTER_KERNEL_BUILDER(Name("DecodePaddedRaw").Device(DEVICE_CPU), DecodeRawOp);

}  // namespace
}  // namespace graphrun
