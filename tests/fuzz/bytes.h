// Small random changes to files.
#ifndef GRAPHRUN_TESTS_FUZZ_BYTES_H_
#define GRAPHRUN_TESTS_FUZZ_BYTES_H_

#include <string>
#include <string_view>

#include "tests/fuzz/dice.h"

namespace graphrun::fuzz {

std::string MutateBytes(std::string_view bytes, Dice& dice);

// Changes one field of a protocol buffer of any schema, at any depth, and keeps the lengths around
// it right. Bytes that are no message are changed as MutateBytes does.
std::string MutateMessage(std::string_view bytes, Dice& dice);

// A string or message field, in the wire format.
std::string EncodeField(int number, std::string_view payload);

}  // namespace graphrun::fuzz

#endif  // GRAPHRUN_TESTS_FUZZ_BYTES_H_
