// Writes the nodes of a text GraphDef, one call each.
//
//   const std::string model = PlaceholderText("x", "[?,2]") + NodeText("y", "Relu", {"x"});
#ifndef GRAPHRUN_TESTS_SUPPORT_NODE_TEXT_H_
#define GRAPHRUN_TESTS_SUPPORT_NODE_TEXT_H_

#include <string>
#include <string_view>
#include <vector>

namespace graphrun::test {

// `attrs` are words of the form name=value, where a value is a dtype (DT_INT32), a shape ([?,2], or
// ? for an unknown rank), true, false or an integer.
std::string NodeText(std::string_view name, std::string_view op,
                     const std::vector<std::string>& inputs, std::string_view attrs = "T=DT_FLOAT");

std::string PlaceholderText(std::string_view name, std::string_view shape,
                            std::string_view dtype = "DT_FLOAT");

// `values` are fields of a TensorProto: "float_val: [1, 2]".
std::string ConstText(std::string_view name, std::string_view shape, std::string_view values,
                      std::string_view dtype = "DT_FLOAT");

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_SUPPORT_NODE_TEXT_H_
