// Kernels that change a string's case, trim it, measure it or cut a part from it.
#include <unicase.h>

#include <cstdlib>

#include "absl/strings/ascii.h"
#include "kernels/cpu/elementwise.h"
#include "kernels/text/map_strings.h"
#include "ops/text/string_shapes.h"
#include "runtime/core/parallel.h"

namespace graphrun {
namespace {

// Without an encoding only ASCII letters change. With "utf-8", Unicode's full mappings apply.
class ChangeCaseOp final : public OpKernel {
 public:
  explicit ChangeCaseOp(OpKernelConstruction* context)
      : OpKernel(context), to_upper_(type_string() == "StringUpper") {
    const std::string& encoding = node().attrs.at("encoding").s();
    OP_REQUIRES(context, encoding.empty() || encoding == "utf-8",
                errors::InvalidArgument("encoding must be '' or 'utf-8', found '", encoding, "'"));
    is_unicode_ = !encoding.empty();
  }

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(context, MapStrings<tstring>(
                                context, [this](const tstring& text) { return Change(text); }));
  }

 private:
  StatusOr<tstring> Change(const tstring& text) const {
    if (!is_unicode_ || std::ranges::all_of(text, absl::ascii_isascii)) {
      return to_upper_ ? absl::AsciiStrToUpper(text) : absl::AsciiStrToLower(text);
    }
    const auto change = to_upper_ ? u8_toupper : u8_tolower;
    size_t length = 0;
    const std::unique_ptr<uint8, void (*)(void*)> changed(
        change(reinterpret_cast<const uint8*>(text.data()), text.size(),
               /*iso639_language=*/nullptr, /*nf=*/nullptr, /*resultbuf=*/nullptr, &length),
        std::free);
    if (changed == nullptr)
      return errors::ResourceExhausted("no memory for a string of ", text.size(), " bytes");
    return tstring(reinterpret_cast<const char*>(changed.get()), length);
  }

  bool to_upper_;
  bool is_unicode_ = false;
};

class StringStripOp final : public OpKernel {
 public:
  using OpKernel::OpKernel;

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(context, MapStrings<tstring>(context, [](const tstring& text) {
                     return tstring(absl::StripAsciiWhitespace(text));
                   }));
  }
};

// What the attr `unit` counts in: bytes, or characters of UTF-8.
class Unit {
 public:
  explicit Unit(const NodeInfo& node) : is_byte_(node.attrs.at("unit").s() == "BYTE") {}

  int64_t Length(std::string_view text) const {
    return is_byte_ ? std::ssize(text) : std::ranges::count_if(text, StartsCharacter);
  }

  // A negative `count` means all the rest in bytes, but nothing in characters, as in TensorFlow.
  StatusOr<std::string_view> Part(std::string_view text, int64_t position, int64_t count) const {
    const int64_t length = Length(text);
    if (position < -length || position > length) {
      return errors::InvalidArgument("pos ", position, " is out of range for a string of length ",
                                     length);
    }
    if (position < 0) position += length;
    if (is_byte_) return text.substr(position, count);
    text.remove_prefix(BytesOfCharacters(text, position));
    return text.substr(0, BytesOfCharacters(text, count));
  }

 private:
  // TensorFlow does not decode here: it counts these bytes, in malformed text too.
  static bool StartsCharacter(char byte) { return (byte & 0xc0) != 0x80; }

  static size_t BytesOfCharacters(std::string_view text, int64_t count) {
    auto end = text.begin();
    for (; count > 0 && end != text.end(); --count)
      end = std::find_if(end + 1, text.end(), StartsCharacter);
    return end - text.begin();
  }

  bool is_byte_;
};

class StringLengthOp final : public OpKernel {
 public:
  explicit StringLengthOp(OpKernelConstruction* context) : OpKernel(context), unit_(node()) {}

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_OK(context, MapStrings<int32>(context, [this](const tstring& text) {
                     return static_cast<int32>(unit_.Length(text));
                   }));
  }

 private:
  Unit unit_;
};

class SubstrOp final : public OpKernel {
 public:
  explicit SubstrOp(OpKernelConstruction* context) : OpKernel(context), unit_(node()) {}

  void Compute(OpKernelContext* context) override {
    OP_REQUIRES_VALUE(const SymbolicShape shape, context,
                      SubstrShape(context->input(0).shape(), context->input(1).shape(),
                                  context->input(2).shape()));
    OP_REQUIRES_VALUE(Tensor * output, context, NewOutput(context, 0, shape));
    const auto cut = [&](const Stretch& s) {
      const auto index = [&](int input, int64_t i) {
        return input_type(1) == DT_INT32 ? s.input<int32>(input)[i] : s.input<int64>(input)[i];
      };
      for (int64_t i = 0; i < s.size; ++i) {
        OP_REQUIRES_VALUE(s.output<tstring>()[i], context,
                          unit_.Part(s.input<tstring>(0)[i], index(1, i), index(2, i)));
      }
    };
    const ScopedThreadCount one_thread(1);  // `cut` reports errors to the context.
    ForEachStretch({context->input(0), context->input(1), context->input(2)}, output,
                   /*cycles_per_element=*/30, cut);
  }

 private:
  Unit unit_;
};

REGISTER_KERNEL_BUILDER(Name("StringLower").Device(DEVICE_CPU), ChangeCaseOp);
REGISTER_KERNEL_BUILDER(Name("StringUpper").Device(DEVICE_CPU), ChangeCaseOp);
REGISTER_KERNEL_BUILDER(Name("StringStrip").Device(DEVICE_CPU), StringStripOp);
REGISTER_KERNEL_BUILDER(Name("StringLength").Device(DEVICE_CPU), StringLengthOp);
REGISTER_KERNEL_BUILDER(Name("Substr").Device(DEVICE_CPU), SubstrOp);

}  // namespace
}  // namespace graphrun
