#include "runtime/core/precision.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "absl/strings/ascii.h"

namespace graphrun {
namespace {

constexpr std::array<std::string_view, 3> kPrecisionNames = {"float32", "bfloat16", "int8"};

StatusOr<Precision> ParsePrecision(std::string_view name, std::string_view source) {
  const auto* const found = std::ranges::find(kPrecisionNames, absl::AsciiStrToLower(StrCat(name)));
  if (found != kPrecisionNames.end()) {
    return static_cast<Precision>(found - kPrecisionNames.begin());
  }
  return errors::InvalidArgument(source, " must be float32, bfloat16 or int8, found '", name, "'");
}

}  // namespace

std::string_view PrecisionName(Precision precision) {
  return kPrecisionNames.at(static_cast<size_t>(precision));
}

StatusOr<Precision> PrecisionNamed(std::string_view name) {
  if (!name.empty()) return ParsePrecision(name, "the precision");
  const char* const variable = std::getenv("GRAPHRUN_PRECISION");
  if (variable == nullptr || *variable == '\0') return Precision::kFloat32;
  return ParsePrecision(variable, "GRAPHRUN_PRECISION");
}

}  // namespace graphrun
