#include "runtime/io/messages.h"

#include <gtest/gtest.h>

#include <numeric>

#include "graphrun/proto/tensor.pb.h"
#include "tests/support/record_files.h"
#include "tests/support/scratch_folder.h"

namespace graphrun {
namespace {

TEST(MessagesTest, EveryDtypeOfNumbersComesBackInBothForms) {
  for (int number = DT_FLOAT; number <= DT_FLOAT8_E5M2; ++number) {
    const auto dtype = static_cast<DataType>(number);
    if (!DataTypeCanUseMemcpy(dtype) || dtype == DT_BOOL) continue;
    const Tensor tensor(dtype, {2, 3});
    auto* const bytes = static_cast<uint8_t*>(tensor.data());
    std::iota(bytes, bytes + tensor.TotalBytes(), 0x81);
    for (const TensorFields fields : {TensorFields::kContent, TensorFields::kTyped}) {
      const Tensor back =
          ParseTensorMessage(SerializeTensorMessage(tensor, fields).value(), 100).value();
      EXPECT_EQ(back.DebugString(), tensor.DebugString());
      EXPECT_EQ(back.tensor_data(), tensor.tensor_data()) << DataTypeString(dtype);
    }
  }
}

TEST(MessagesTest, AStringThatIsRepeatedCountsEachTime) {
  proto::TensorProto message;
  message.set_dtype(proto::DT_STRING);
  message.mutable_tensor_shape()->add_dim()->set_size(10);
  message.add_string_val(std::string(1000, 'a'));
  EXPECT_TRUE(
      errors::IsResourceExhausted(ParseTensorMessage(message.SerializeAsString(), 5000).status()));
  EXPECT_EQ(
      ParseTensorMessage(message.SerializeAsString(), 10'000).value().data<tstring>()[9].size(),
      1000);
}

TEST(MessagesTest, ReadsRecordsUpToALimit) {
  const test::ScratchFolder folder;
  const std::string records = test::TfRecord("a") + test::TfRecord("");
  const std::string path = folder.Write("records", records);
  EXPECT_EQ(ReadRecordFile(path, 2).value(), std::vector<std::string>({"a", ""}));
  EXPECT_TRUE(errors::IsInvalidArgument(ReadRecordFile(path, 1).status()));
  EXPECT_TRUE(
      errors::IsDataLoss(ReadRecordFile(folder.Write("cut", records.substr(0, 20)), 2).status()));
}

}  // namespace
}  // namespace graphrun
