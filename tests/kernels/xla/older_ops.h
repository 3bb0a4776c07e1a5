// The attrs of the older Xla* ops, for tests.
#ifndef GRAPHRUN_TESTS_KERNELS_XLA_OLDER_OPS_H_
#define GRAPHRUN_TESTS_KERNELS_XLA_OLDER_OPS_H_

#include <google/protobuf/text_format.h>

#include "graphrun/proto/xla_data.pb.h"
#include "tests/support/test_control_flow.h"

namespace graphrun::test {

template <typename Message>
Message FromText(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message;
}

template <typename Message>
std::string Serialized(const std::string& text) {
  return FromText<Message>(text).SerializeAsString();
}

inline AttrMap DotAttrs(const std::string& numbers) {
  return {{"dimension_numbers", Serialized<proto::DotDimensionNumbers>(numbers)},
          {"precision_config", ""}};
}

// With the channels last.
inline AttrMap ConvAttrs(int spatial_rank) {
  proto::ConvolutionDimensionNumbers numbers;
  for (int axis = 0; axis < spatial_rank; ++axis) {
    numbers.add_input_spatial_dimensions(axis + 1);
    numbers.add_kernel_spatial_dimensions(axis);
    numbers.add_output_spatial_dimensions(axis + 1);
  }
  numbers.set_input_feature_dimension(spatial_rank + 1);
  numbers.set_kernel_input_feature_dimension(spatial_rank);
  numbers.set_kernel_output_feature_dimension(spatial_rank + 1);
  numbers.set_output_feature_dimension(spatial_rank + 1);
  return {{"dimension_numbers", numbers.SerializeAsString()}, {"precision_config", ""}};
}

// A function that is one op on two floats.
inline NameAttrList BodyOfOp(const char* op) {
  return TestFunction(op + std::string("_body"), {DT_FLOAT, DT_FLOAT},
                      [op](TestGraph& f, const Names& in) { return Names{f.Op(op, in)}; });
}

}  // namespace graphrun::test

#endif  // GRAPHRUN_TESTS_KERNELS_XLA_OLDER_OPS_H_
