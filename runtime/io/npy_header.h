// The header of NumPy's .npy format: a magic string, a version, a length, and a Python dict such as
//
//   {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
#ifndef GRAPHRUN_RUNTIME_IO_NPY_HEADER_H_
#define GRAPHRUN_RUNTIME_IO_NPY_HEADER_H_

#include <string>
#include <string_view>

#include "runtime/core/data_type.h"
#include "runtime/core/tensor_shape.h"

namespace graphrun {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

// How an item holds a string.
enum class NpyText {
  kPadded,   // Dtype S: bytes, padded with zeros.
  kUnicode,  // Dtype U: UTF-32, padded with zeros.
  kWhole,    // Dtype V: bytes that fill the item.
  kSized,    // The fields 'bytes', of dtype V, and 'size', an int64 that says how many count.
};

struct NpyHeader {
  DataType dtype = DT_INVALID;
  TensorShape shape;
  int64_t item_size = 0;  // In bytes.
  NpyText text = NpyText::kPadded;
  bool is_swapped = false;  // The byte order is not this machine's.
  bool is_fortran_order = false;
};

// Reads a header of version 1, 2 or 3, and removes it from the front of `bytes`.
StatusOr<NpyHeader> TakeNpyHeader(std::string_view* bytes);

// The header for row-major items in this machine's byte order. Fails if NumPy lacks the dtype.
StatusOr<std::string> EncodeNpyHeader(DataType dtype, int64_t item_size, const TensorShape& shape,
                                      NpyText form = NpyText::kPadded);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_NPY_HEADER_H_
