// Reads numbers as people and spreadsheets write them into tables.
#ifndef GRAPHRUN_RUNTIME_IO_TYPED_NUMBER_H_
#define GRAPHRUN_RUNTIME_IO_TYPED_NUMBER_H_

#include <string_view>

#include "runtime/io/number.h"

namespace graphrun {

// What a table's other numbers say about those such as 1,234 and 1.234.
struct NumberStyle {
  bool comma_is_decimal = false;
  bool point_may_group = false;
};

// Without the white space at its ends.
std::string_view WithoutSpaces(std::string_view text);

// The texts of the functions below have none.

// A number as in a literal, TRUE or FALSE, or one with a decimal comma or groups of thousands. It
// is an error where a mark could be either.
StatusOr<Number> ParseTypedNumber(std::string_view text, NumberStyle style);

// In any style.
bool IsTypedNumber(std::string_view text);

// '.' or ',' if it is a number in which that can only be the decimal mark, and otherwise 0.
char DecimalMarkOf(std::string_view text);

// What R, pandas and spreadsheets write in place of a missing number, such as NA.
bool MarksMissingNumber(std::string_view text);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_TYPED_NUMBER_H_
