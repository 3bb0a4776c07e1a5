// Kernels that turn strings into code points, and back, and into other encodings.
#include <unistr.h>

#include "kernels/outputs.h"
#include "kernels/sparse/row_splits.h"
#include "kernels/text/map_strings.h"
#include "kernels/text/text_decoder.h"
#include "ops/text/string_shapes.h"

namespace graphrun {
namespace {

constexpr int32 kLastCodePoint = 0x10FFFF;

// Surrogates are not.
bool IsEncodable(int32 code_point) {
  return code_point >= 0 && code_point <= kLastCodePoint &&
         (code_point < 0xD800 || code_point > 0xDFFF);
}

class TextEncoder {
 public:
  explicit TextEncoder(std::string_view encoding)
      : unit_bytes_(encoding == "UTF-8"       ? 1
                    : encoding == "UTF-16-BE" ? 2
                                              : 4) {}

  void Append(int32 code_point, tstring* text) const {
    const auto append_unit = [&](uint32 unit) {
      for (int byte = unit_bytes_ - 1; byte >= 0; --byte)
        text->push_back(static_cast<char>(unit >> (8 * byte)));
    };
    if (unit_bytes_ == 1) {
      uint8 units[6];
      std::for_each_n(units, std::max(u8_uctomb(units, code_point, 6), 0), append_unit);
    } else if (unit_bytes_ == 2) {
      uint16 units[2];
      std::for_each_n(units, std::max(u16_uctomb(units, code_point, 2), 0), append_unit);
    } else {
      append_unit(code_point);
    }
  }

 private:
  int unit_bytes_;
};

class UnicodeKernel : public OpKernel {
 public:
  explicit UnicodeKernel(OpKernelConstruction* context)
      : OpKernel(context),
        is_strict_(node().attrs.at("errors").s() == "strict"),
        ignores_(node().attrs.at("errors").s() == "ignore") {
    OP_REQUIRES_OK(context, context->GetAttr("replacement_char", &replacement_));
    OP_REQUIRES(context, replacement_ >= 0 && replacement_ <= kLastCodePoint,
                errors::InvalidArgument("replacement_char ", replacement_, " is no code point"));
  }

 protected:
  const bool is_strict_;
  const bool ignores_;
  int32 replacement_ = 0;
};

class UnicodeDecodeOp final : public UnicodeKernel {
 public:
  explicit UnicodeDecodeOp(OpKernelConstruction* context)
      : UnicodeKernel(context),
        encoding_(node().attrs.at("input_encoding").s()),
        replaces_controls_(node().attrs.at("replace_control_characters").b()) {
    OP_REQUIRES_OK(context, DecodeText(encoding_, "").status());
  }

  void Compute(OpKernelContext* context) override {
    Dims splits = {0};
    Dims code_points;
    Dims offsets;
    for (const tstring& text : context->input(0).values<tstring>()) {
      OP_REQUIRES_VALUE(const auto characters, context, DecodeText(encoding_, text));
      for (const auto& [code_point, offset] : characters) {
        const bool is_malformed = code_point == DecodedCharacter::kMalformed;
        OP_REQUIRES(context, !is_malformed || !is_strict_,
                    errors::InvalidArgument("string ", splits.size() - 1, " is not valid ",
                                            encoding_, " at byte ", offset));
        const bool is_unwanted = is_malformed || (replaces_controls_ && code_point < ' ');
        if (is_unwanted && ignores_) continue;
        code_points.push_back(is_unwanted ? replacement_ : code_point);
        offsets.push_back(offset);
      }
      splits.push_back(std::ssize(code_points));
    }
    OP_REQUIRES_OK(context, SetIndexOutput(context, 0, splits));
    OP_REQUIRES_OK(context, SetIndexOutput(context, 1, code_points));
    if (num_outputs() > 2) OP_REQUIRES_OK(context, SetIndexOutput(context, 2, offsets));
  }

 private:
  const std::string encoding_;
  const bool replaces_controls_;
};

class UnicodeEncodeOp final : public UnicodeKernel {
 public:
  explicit UnicodeEncodeOp(OpKernelConstruction* context)
      : UnicodeKernel(context), encoder_(node().attrs.at("output_encoding").s()) {}

  void Compute(OpKernelContext* context) override {
    const Tensor& values = context->input(0);
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      EncodedTextShape(values.shape(), context->input(1).shape()));
    const Dims splits = IntegerValues(context->input(1));
    OP_REQUIRES_OK(context, CheckRowSplits("input_splits", splits, values.NumElements()));
    OP_REQUIRES_VALUE(Tensor * output, context, NewOutput(context, 0, shape));
    for (int64_t row = 0; row < shape[0]; ++row) {
      for (int64_t i = splits[row]; i < splits[row + 1]; ++i) {
        const int32 code_point = values.data<int32>()[i];
        const bool is_valid = IsEncodable(code_point);
        OP_REQUIRES(context, is_valid || !is_strict_,
                    errors::InvalidArgument("input_values[", i, "] = ", code_point,
                                            " is no Unicode character"));
        if (is_valid || !ignores_)
          encoder_.Append(is_valid ? code_point : replacement_, &output->data<tstring>()[row]);
      }
    }
  }

 private:
  const TextEncoder encoder_;
};

class UnicodeTranscodeOp final : public UnicodeKernel {
 public:
  explicit UnicodeTranscodeOp(OpKernelConstruction* context)
      : UnicodeKernel(context),
        encoding_(node().attrs.at("input_encoding").s()),
        replaces_controls_(node().attrs.at("replace_control_characters").b()),
        encoder_(node().attrs.at("output_encoding").s()) {
    OP_REQUIRES_OK(context, DecodeText(encoding_, "").status());
    if (!IsEncodable(replacement_)) replacement_ = 0xFFFD;
  }

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(context, MapStrings<tstring>(
                                context, [this](const tstring& text) { return Transcode(text); }));
  }

 private:
  // Unlike in decoding, a control character that is to be replaced fails a strict node too.
  StatusOr<tstring> Transcode(const tstring& text) const {
    TF_ASSIGN_OR_RETURN(const auto characters, DecodeText(encoding_, text));
    tstring result;
    for (const auto& [code_point, offset] : characters) {
      const bool is_malformed = code_point == DecodedCharacter::kMalformed;
      const bool is_unwanted = is_malformed || (replaces_controls_ && code_point < ' ');
      if (is_unwanted && is_strict_) {
        return errors::InvalidArgument(
            "a string has ", is_malformed ? "invalid " + encoding_ : "a control character",
            " at byte ", offset);
      }
      if (!is_unwanted || !ignores_)
        encoder_.Append(is_unwanted ? replacement_ : code_point, &result);
    }
    return result;
  }

  const std::string encoding_;
  const bool replaces_controls_;
  const TextEncoder encoder_;
};

REGISTER_KERNEL_BUILDER(Name("UnicodeTranscode").Device(DEVICE_CPU), UnicodeTranscodeOp);
REGISTER_KERNEL_BUILDER(Name("UnicodeDecode").Device(DEVICE_CPU), UnicodeDecodeOp);
REGISTER_KERNEL_BUILDER(Name("UnicodeDecodeWithOffsets").Device(DEVICE_CPU), UnicodeDecodeOp);
REGISTER_KERNEL_BUILDER(Name("UnicodeEncode").Device(DEVICE_CPU), UnicodeEncodeOp);

}  // namespace
}  // namespace graphrun
