// From version 5, bytecode stores an operation's own attributes without their names.
#ifndef GRAPHRUN_RUNTIME_IO_STABLEHLO_PROPERTIES_H_
#define GRAPHRUN_RUNTIME_IO_STABLEHLO_PROPERTIES_H_

#include <string_view>
#include <vector>

namespace graphrun::stablehlo {

// Those of a VHLO operation such as "gather_v2", in the order in which they are stored, which is
// alphabetical. Those at the end are left out if they do not change what one device computes.
std::vector<std::string_view> PropertyNames(std::string_view operation);

}  // namespace graphrun::stablehlo

#endif  // GRAPHRUN_RUNTIME_IO_STABLEHLO_PROPERTIES_H_
