// Fourier transforms, which old JAX made on a CPU with a custom call.
#include "ops/xla/instruction.h"

namespace graphrun::hlo {
namespace {

// Along the last axes. The dtypes say whether either side is real.
Value FourierTransform(Value x, const Sizes& lengths, bool is_inverse, DataType dtype) {
  Require(!lengths.empty() && lengths.size() <= 3, "it has ", lengths.size(), " lengths");
  const bool is_real = x.dtype() != dtype;
  const std::string op = StrCat(is_inverse ? "I" : "", is_real ? "RFFT" : "FFT",
                                lengths.size() > 1 ? StrCat(lengths.size(), "D") : "");
  if (!is_real) return Op(op, {x});
  return Op(op, {x, VectorOf(x.builder(), lengths)}, {{"Treal", dtype}, {"Tcomplex", dtype}});
}

// The types are FFT, IFFT, RFFT and IRFFT.
Arrays TranslateFft(const Instruction& in) {
  const bool is_inverse = in.Int("fft_type") % 2 != 0;
  return {FourierTransform(in.input(0), in.SizesIn("fft_length"), is_inverse, in.dtype())};
}

// The root table of a FlatBuffer. Reading beyond it throws std::out_of_range.
class FlatTable {
 public:
  explicit FlatTable(std::string_view bytes) : bytes_(bytes) {}

  bool Flag(int field) const { return PlaceOf(field) != 0 && NumberAt(PlaceOf(field), 1) != 0; }

  int64_t LengthOfVector(int field) const {
    const int64_t place = PlaceOf(field);
    return place == 0 ? 0 : NumberAt(place + NumberAt(place, 4), 4);
  }

 private:
  int64_t NumberAt(int64_t place, int size) const {
    uint32_t number = 0;
    while (size-- > 0) number = (number << 8) | static_cast<uint8_t>(bytes_.at(place + size));
    return static_cast<int32_t>(number);
  }

  // 0 for a field that has its default.
  int64_t PlaceOf(int field) const {
    const int64_t table = NumberAt(0, 4);
    const int64_t layout = table - NumberAt(table, 4);
    const int entry = 4 + 2 * field;
    const int64_t offset = entry < NumberAt(layout, 2) ? NumberAt(layout + entry, 2) : 0;
    return offset == 0 ? 0 : table + offset;
  }

  std::string_view bytes_;
};

// The operands are a descriptor, the input, and the sizes of the side that is not halved.
Arrays TranslateDuccFft(const Instruction& in) {
  constexpr int kAxesField = 3;
  constexpr int kIsForwardField = 4;
  const Constant* constant = in.input(0).output().node->constant();
  Require(constant != nullptr, "its descriptor is no constant");
  const Tensor bytes = OrThrow(constant->Load());
  const FlatTable descriptor(bytes.tensor_data());
  const Sizes sizes = ElementsOf(in.input(2));
  const int64_t count = descriptor.LengthOfVector(kAxesField);
  Require(count >= 0 && count <= std::ssize(sizes), "it has ", count, " lengths");
  return {FourierTransform(in.input(1), Sizes(sizes.end() - count, sizes.end()),
                           !descriptor.Flag(kIsForwardField), in.dtype())};
}

}  // namespace

Handlers FourierHandlers() { return {{"fft", {TranslateFft}}}; }
Handlers FourierCustomCallHandlers() { return {{"dynamic_ducc_fft", {TranslateDuccFft}}}; }

}  // namespace graphrun::hlo
