#include "runtime/io/npy.h"

#include <algorithm>
#include <cstring>

#include "runtime/io/atomic_write.h"
#include "runtime/io/convert_tensor.h"
#include "runtime/io/npy_header.h"
#include "runtime/io/number.h"

namespace graphrun {
namespace {

// The size of the units whose bytes the byte order applies to.
int64_t WordSize(const NpyHeader& header) {
  if (header.dtype == DT_STRING) return header.is_unicode ? sizeof(char32_t) : 1;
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
    if (code > 0x10ffff || (code >= 0xd800 && code < 0xe000)) {
      return errors::InvalidArgument("a string holds the number ", code,
                                     ", which is not a Unicode character");
    }
    constexpr uint32_t kLeadBits[] = {0, 0xc0, 0xe0, 0xf0};
    const int more_bytes = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    out += static_cast<char>(kLeadBits[more_bytes] | code >> (6 * more_bytes));
    for (int i = more_bytes - 1; i >= 0; --i) {
      out += static_cast<char>(0x80 | (code >> (6 * i) & 0x3f));
    }
  }
  return out;
}

Status DecodeStrings(std::string_view data, const NpyHeader& header, Tensor& tensor) {
  for (tstring& element : tensor.values<tstring>()) {
    const std::string_view item = data.substr(0, header.item_size);
    data.remove_prefix(item.size());
    if (header.is_unicode) {
      TF_ASSIGN_OR_RETURN(element, Utf32ToUtf8(item));
    } else {
      element = item;
    }
    element.erase(element.find_last_not_of('\0') + 1);
  }
  return OkStatus();
}

Status WriteItems(const std::string& path, const Tensor& tensor, int64_t item_size,
                  std::string_view items) {
  const StatusOr<std::string> header =
      EncodeNpyHeader(Unquantized(tensor.dtype()), item_size, tensor.shape());
  TF_RETURN_IF_ERROR(errors::WithContext(header.status(), "cannot write '", path, "'"));
  return WriteFileAtomically(path, {*header, items});
}

Status WriteStrings(const std::string& path, const Tensor& tensor, const WarningHandler& warn) {
  int64_t width = 1;
  bool loses_zeros = false;
  for (const tstring& element : tensor.values<tstring>()) {
    width = std::max<int64_t>(width, std::ssize(element));
    loses_zeros |= element.ends_with('\0');
  }
  if (loses_zeros && warn) {
    warn(StrCat("NumPy will drop the zero bytes that end some strings in '", path, "'"));
  }
  TF_ASSIGN_OR_RETURN(Tensor items, Tensor::Allocate(DT_UINT8, {tensor.NumElements(), width}));
  uint8* item = items.data<uint8>();
  for (const tstring& element : tensor.values<tstring>()) {
    std::fill(std::copy(element.begin(), element.end(), item), item + width, 0);
    item += width;
  }
  return WriteItems(path, tensor, width, items.tensor_data());
}

}  // namespace

bool IsNpy(std::string_view bytes) { return bytes.starts_with(kNpyMagic); }

StatusOr<Tensor> ParseNpy(std::string_view bytes) {
  TF_ASSIGN_OR_RETURN(const NpyHeader header, TakeNpyHeader(&bytes));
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

Status WriteNpy(const std::string& path, const Tensor& tensor, const WarningHandler& warn) {
  if (tensor.dtype() == DT_STRING) return WriteStrings(path, tensor, warn);
  TF_ASSIGN_OR_RETURN(const Tensor stored, ConvertTensor(tensor, NpyStorageType(tensor.dtype())));
  return WriteItems(path, stored, DataTypeSize(stored.dtype()), stored.tensor_data());
}

}  // namespace graphrun
