#include "runtime/io/npy.h"

#include <unistr.h>

#include <algorithm>
#include <cstring>

#include "runtime/io/atomic_write.h"
#include "runtime/io/convert_tensor.h"
#include "runtime/io/little_endian.h"
#include "runtime/io/number.h"

namespace graphrun {
namespace {

// The size of the units whose bytes the byte order applies to.
int64_t WordSize(const NpyHeader& header) {
  if (header.dtype == DT_STRING) return header.text == NpyText::kUnicode ? sizeof(char32_t) : 1;
  return DataTypeIsComplex(header.dtype) ? header.item_size / 2 : header.item_size;
}

std::string SwapBytes(std::string_view data, int64_t word_size) {
  std::string swapped(data);
  for (auto word = swapped.begin(); word != swapped.end(); word += word_size) {
    std::reverse(word, word + word_size);
  }
  return swapped;
}

// `data` has its first axis varying fastest.
std::string ToRowMajor(std::string_view data, const NpyHeader& header) {
  const DimsView sizes = header.shape.dim_sizes();
  Dims strides;
  int64_t stride = header.item_size;
  for (const int64_t size : sizes) {
    strides.push_back(stride);
    stride *= size;
  }
  std::string out;
  out.reserve(data.size());
  Dims position(sizes.size());
  int64_t offset = 0;
  while (out.size() < data.size()) {
    out += data.substr(offset, header.item_size);
    for (size_t axis = sizes.size(); axis-- > 0;) {
      offset += strides[axis];
      if (++position[axis] < sizes[axis]) break;
      offset -= strides[axis] * sizes[axis];
      position[axis] = 0;
    }
  }
  return out;
}

StatusOr<std::string> Utf32ToUtf8(std::string_view item) {
  std::string out;
  for (; !item.empty(); item.remove_prefix(sizeof(char32_t))) {
    uint32_t code = 0;
    std::memcpy(&code, item.data(), sizeof(code));
    uint8_t units[4];
    const int count = u8_uctomb(units, code, sizeof(units));
    if (count < 0) {
      return errors::InvalidArgument("a string holds the number ", code,
                                     ", which is not a Unicode character");
    }
    out.append(units, units + count);
  }
  return out;
}

StatusOr<std::string> DecodeStringItem(std::string_view item, NpyText form) {
  if (form == NpyText::kWhole) return std::string(item);
  if (form == NpyText::kSized) {
    const size_t room = item.size() - sizeof(uint64_t);
    const auto size = LoadFixed<uint64_t>(item.data() + room);
    if (size <= room) return std::string(item.substr(0, size));
    return errors::DataLoss("a string claims ", size, " bytes, and has room for ", room);
  }
  TF_ASSIGN_OR_RETURN(std::string text,
                      form == NpyText::kUnicode ? Utf32ToUtf8(item) : std::string(item));
  text.erase(text.find_last_not_of('\0') + 1);
  return text;
}

Status DecodeStrings(std::string_view data, const NpyHeader& header, Tensor& tensor) {
  for (tstring& element : tensor.values<tstring>()) {
    TF_ASSIGN_OR_RETURN(element, DecodeStringItem(data.substr(0, header.item_size), header.text));
    data.remove_prefix(header.item_size);
  }
  return OkStatus();
}

Status WriteItems(const std::string& path, const Tensor& tensor, int64_t item_size,
                  std::string_view items, NpyText form = NpyText::kPadded) {
  const StatusOr<std::string> header =
      EncodeNpyHeader(Unquantized(tensor.dtype()), item_size, tensor.shape(), form);
  TF_RETURN_IF_ERROR(errors::WithContext(header.status(), "cannot write '", path, "'"));
  return WriteFileAtomically(path, {*header, items});
}

// The plainest that loses nothing.
NpyText FormOfStrings(absl::Span<const tstring> strings) {
  const auto ends_in_zero = [](const tstring& text) { return text.ends_with('\0'); };
  if (std::ranges::none_of(strings, ends_in_zero)) return NpyText::kPadded;
  const auto is_like_first = [&](const tstring& text) { return text.size() == strings[0].size(); };
  return std::ranges::all_of(strings, is_like_first) ? NpyText::kWhole : NpyText::kSized;
}

Status WriteStrings(const std::string& path, const Tensor& tensor, const WarningHandler& note) {
  const NpyText form = FormOfStrings(tensor.values<tstring>());
  int64_t width = 1;
  for (const tstring& element : tensor.values<tstring>()) {
    width = std::max<int64_t>(width, std::ssize(element));
  }
  const int64_t item_size = form == NpyText::kSized ? width + int64_t{sizeof(uint64_t)} : width;
  TF_ASSIGN_OR_RETURN(Tensor items, Tensor::Allocate(DT_UINT8, {tensor.NumElements(), item_size}));
  uint8* item = items.data<uint8>();
  for (const tstring& element : tensor.values<tstring>()) {
    std::fill(std::copy(element.begin(), element.end(), item), item + width, 0);
    if (form == NpyText::kSized)
      std::ranges::copy(FixedBytes<uint64_t>(element.size()), item + width);
    item += item_size;
  }
  if (note && form != NpyText::kPadded) {
    note(StrCat("strings end in zero bytes, which NumPy's dtype S would drop, so '", path, "' has ",
                form == NpyText::kWhole ? "dtype V" : "the fields 'bytes' and 'size'"));
  }
  return WriteItems(path, tensor, item_size, items.tensor_data(), form);
}

}  // namespace

bool IsNpy(std::string_view bytes) { return bytes.starts_with(kNpyMagic); }

StatusOr<Tensor> ParseNpy(std::string_view bytes) {
  TF_ASSIGN_OR_RETURN(const NpyHeader header, TakeNpyHeader(&bytes));
  return DecodeNpyItems(header, bytes);
}

StatusOr<Tensor> DecodeNpyItems(const NpyHeader& header, std::string_view bytes) {
  const int64_t count = header.shape.num_elements();
  if (count > std::ssize(bytes) / header.item_size) {
    return errors::DataLoss("the file is truncated: shape ", header.shape, " needs ", count,
                            " items of ", header.item_size, " bytes, and there are ", bytes.size(),
                            " bytes of data");
  }
  TF_ASSIGN_OR_RETURN(Tensor tensor, Tensor::Allocate(header.dtype, header.shape));
  if (count == 0) return tensor;

  std::string_view data = bytes.substr(0, count * header.item_size);
  std::string rearranged;
  if (header.is_swapped) data = rearranged = SwapBytes(data, WordSize(header));
  if (header.is_fortran_order) data = rearranged = ToRowMajor(data, header);

  if (header.dtype == DT_STRING) {
    TF_RETURN_IF_ERROR(DecodeStrings(data, header, tensor));
  } else if (header.dtype == DT_BOOL) {
    std::transform(data.begin(), data.end(), tensor.data<bool>(), [](char c) { return c != 0; });
  } else {
    std::memcpy(tensor.data(), data.data(), data.size());
  }
  return tensor;
}

DataType NpyStorageType(DataType dtype) {
  return dtype == DT_BFLOAT16 ? DT_FLOAT : Unquantized(dtype);
}

Status WriteNpy(const std::string& path, const Tensor& tensor, const WarningHandler& note) {
  if (tensor.dtype() == DT_STRING) return WriteStrings(path, tensor, note);
  TF_ASSIGN_OR_RETURN(const Tensor stored, ConvertTensor(tensor, NpyStorageType(tensor.dtype())));
  return WriteItems(path, stored, DataTypeSize(stored.dtype()), stored.tensor_data());
}

}  // namespace graphrun
