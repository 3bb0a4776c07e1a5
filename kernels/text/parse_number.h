// Reading a number from a string, as the ops do: white space around it is allowed.
#ifndef GRAPHRUN_KERNELS_TEXT_PARSE_NUMBER_H_
#define GRAPHRUN_KERNELS_TEXT_PARSE_NUMBER_H_

#include "absl/strings/numbers.h"
#include "runtime/core/data_type.h"
#include "runtime/core/status.h"

namespace graphrun {

template <typename T>
StatusOr<T> ParseNumber(const tstring& text) {
  T value = 0;
  bool is_number = false;
  if constexpr (std::is_same_v<T, float>) {
    is_number = absl::SimpleAtof(text, &value);
  } else if constexpr (std::is_same_v<T, double>) {
    is_number = absl::SimpleAtod(text, &value);
  } else {
    is_number = absl::SimpleAtoi(text, &value);
  }
  if (!is_number)
    return errors::InvalidArgument("cannot convert '", text, "' to ", DataTypeToEnum<T>::value);
  return value;
}

}  // namespace graphrun

#endif  // GRAPHRUN_KERNELS_TEXT_PARSE_NUMBER_H_
