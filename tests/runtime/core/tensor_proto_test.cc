#include "runtime/core/tensor_proto.h"

#include <google/protobuf/text_format.h>

#include "graphrun/proto/tensor.pb.h"
#include "runtime/core/opaque_types.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

StatusOr<Tensor> Decode(const std::string& dtype, int size, const std::string& values) {
  proto::TensorProto tensor;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(
      StrCat("dtype: DT_", dtype, " tensor_shape { dim { size: ", size, " } } ", values), &tensor));
  return TensorFromProto(tensor);
}

Tensor Pair(const std::string& dtype, const std::string& values) {
  return ValueOf(Decode(dtype, 2, values));
}

TEST(TensorProto, ShortListsRepeatTheirLastValue) {
  EXPECT_TENSOR(ValueOf(Decode("FLOAT", 4, "float_val: [1, 2]")), Vector<float>({1, 2, 2, 2}));
  EXPECT_TENSOR(Pair("STRING", "string_val: 'a'"), Vector<tstring>({"a", "a"}));
}

TEST(TensorProto, NoValuesMeanZerosAndExtraOnesAreDropped) {
  EXPECT_TENSOR(Pair("INT64", ""), Vector<int64>({0, 0}));
  EXPECT_TENSOR(Pair("INT32", "int_val: [1, 2, 3]"), Vector<int32>({1, 2}));
}

TEST(TensorProto, ReadsTheFieldOfEachDtype) {
  EXPECT_TENSOR(Pair("DOUBLE", "double_val: [0.1, 2]"), Vector<double>({0.1, 2}));
  EXPECT_TENSOR(Pair("HALF", "half_val: [15360, 49152]"), Numbers(DT_HALF, {2}, {1, -2}));
  EXPECT_TENSOR(Pair("BFLOAT16", "half_val: 16256"), Numbers(DT_BFLOAT16, {2}, {1, 1}));
  EXPECT_TENSOR(Pair("INT8", "int_val: [-3, 4]"), Vector<int8>({-3, 4}));
  EXPECT_TENSOR(Pair("INT16", "int_val: [-300, 4]"), Vector<int16>({-300, 4}));
  EXPECT_TENSOR(Pair("QUINT8", "int_val: [200, 4]"), Vector<quint8>({200, 4}));
  EXPECT_TENSOR(Pair("UINT32", "uint32_val: 4000000000"), Vector<uint32>({4000000000, 4000000000}));
  EXPECT_TENSOR(Pair("UINT64", "uint64_val: [7, 8]"), Vector<uint64>({7, 8}));
  EXPECT_TENSOR(Pair("BOOL", "bool_val: [true, false]"), Vector<bool>({true, false}));
  EXPECT_TENSOR(Pair("COMPLEX64", "scomplex_val: [1, 2]"), Vector<complex64>({{1, 2}, {1, 2}}));
  EXPECT_TENSOR(Pair("COMPLEX128", "dcomplex_val: [1, 2, 3, 4]"),
                Vector<complex128>({{1, 2}, {3, 4}}));
  EXPECT_EQ(Pair("FLOAT8_E5M2", "float8_val: '<='").tensor_data(), "<=");
  EXPECT_EQ(Pair("RESOURCE", "resource_handle_val { name: 'v' }").data<ResourceHandle>()[1].name(),
            "v");
  EXPECT_FALSE(Pair("VARIANT", "variant_val { type_name: 'list' }").data<Variant>()->is_empty());
}

TEST(TensorProto, ReadsContent) {
  EXPECT_TENSOR(Pair("INT16", R"(tensor_content: '\1\0\377\377')"), Vector<int16>({1, -1}));
  EXPECT_TENSOR(Pair("BOOL", R"(tensor_content: '\7\0')"), Vector<bool>({true, false}));
  EXPECT_TENSOR(Pair("STRING", R"(tensor_content: '\2\1xyz')"), Vector<tstring>({"xy", "z"}));
}

TEST(TensorProto, RefusesContentOfTheWrongSize) {
  EXPECT_ERROR(Decode("FLOAT", 2, "tensor_content: 'abcd'").status(), InvalidArgument,
               "takes 8 bytes, but its content has 4");
  EXPECT_ERROR(Decode("STRING", 2, R"(tensor_content: '\2\7xyz')").status(), InvalidArgument,
               "does not hold 2 elements");
  EXPECT_ERROR(Decode("FLOAT", -1, "").status(), InvalidArgument, "fully defined");
}

TEST(TensorFromContent, BorrowsOnlyAlignedBytes) {
  const auto floats = std::make_shared<std::vector<float>>(4);
  const char* bytes = reinterpret_cast<const char*>(floats->data());
  EXPECT_EQ(ValueOf(TensorFromContent(DT_FLOAT, {2}, {bytes, 8}, floats)).data(), bytes);
  EXPECT_TRUE(ValueOf(TensorFromContent(DT_FLOAT, {2}, {bytes + 1, 8}, floats)).IsSoleOwner());
}

}  // namespace
}  // namespace graphrun::test
