#include "graphrun/proto/tensor.pb.h"
#include "runtime/core/opaque_types.h"
#include "runtime/core/tensor_encoding.h"
#include "tests/support/op_test.h"
#include "tests/support/restored_limits.h"

namespace graphrun::test {
namespace {

TEST(DecodeCsvTest, ReadsQuotesAndFillsInDefaults) {
  const auto columns =
      RunOpOutputs("DecodeCSV",
                   {Vector<tstring>({R"(1,"a,""b""",2.5)", " 2 ,NA,"}), Vector<int32>({}),
                    Scalar<tstring>("none"), Vector<float>({-1})},
                   {{"na_value", "NA"}});
  EXPECT_TENSOR(columns[0], Vector({1, 2}));
  EXPECT_TENSOR(columns[1], Vector<tstring>({R"(a,"b")", "none"}));
  EXPECT_TENSOR(columns[2], Vector<float>({2.5, -1}));
  EXPECT_TENSOR(RunOp("DecodeCSV", {Scalar<tstring>("x|7|\""), Scalar(0)},
                      {{"field_delim", "|"}, {"select_cols", Ints{1}}}),
                Scalar(7));
}

TEST(DecodeCsvTest, NamesTheRecordAtFault) {
  const auto status = [](const char* record) {
    return OpStatus("DecodeCSV", {Scalar<tstring>(record), Vector<int32>({}), Scalar(0)});
  };
  EXPECT_ERROR(status("1"), InvalidArgument, "record 0: expected 2 fields, found 1");
  EXPECT_ERROR(status(",1"), InvalidArgument, "field 0: it is required");
  EXPECT_ERROR(status("1,x"), InvalidArgument, "field 1: cannot convert");
  EXPECT_ERROR(status("1,2\""), InvalidArgument, "unquoted");
  EXPECT_ERROR(status("1,\"2"), InvalidArgument, "does not end");
  EXPECT_ERROR(status("1,\"2\"3"), InvalidArgument, "doubled");
}

TEST(ParseTensorTest, ChecksTheDtype) {
  proto::TensorProto message;
  ASSERT_TRUE(IsOk(TensorToProto(Iota({2, 3}), &message)));
  const Tensor serialized = Scalar(message.SerializeAsString());
  EXPECT_TENSOR(RunOp("ParseTensor", {serialized}, {{"out_type", DT_FLOAT}}), Iota({2, 3}));
  EXPECT_ERROR(OpStatus("ParseTensor", {serialized}, {{"out_type", DT_INT32}}), InvalidArgument,
               "out_type");
  EXPECT_ERROR(OpStatus("ParseTensor", {Scalar<tstring>("\xff")}, {{"out_type", DT_INT32}}),
               InvalidArgument, "no TensorProto");
}

TEST(UnicodeDecodeTest, ReplacesEachRunThatCouldHaveBegunACharacter) {
  const Tensor texts = Vector<tstring>({"é\n", "\xe2\x82x\xed\xa0"});
  const auto attrs = [](const char* errors) {
    return AttrMap{{"input_encoding", "utf8"},
                   {"errors", errors},
                   {"replacement_char", 63},
                   {"replace_control_characters", true}};
  };
  const auto results = RunOpOutputs("UnicodeDecodeWithOffsets", {texts}, attrs("replace"));
  EXPECT_TENSOR(results[0], Vector<int64>({0, 2, 6}));
  EXPECT_TENSOR(results[1], Vector({233, 63, 63, 120, 63, 63}));
  EXPECT_TENSOR(results[2], Vector<int64>({0, 2, 0, 2, 3, 4}));
  EXPECT_TENSOR(RunOpOutputs("UnicodeDecode", {texts}, attrs("ignore"))[1], Vector({233, 120}));
  EXPECT_ERROR(OpStatus("UnicodeDecode", {texts}, attrs("strict")), InvalidArgument, "string 1");
}

TEST(UnicodeEncodeTest, IsUndoneByDecodingInEachEncoding) {
  const Tensor code_points = Vector({72, 0x20AC, 0x1F60A});
  const Tensor splits = Vector<int64>({0, 1, 1, 3});
  EXPECT_TENSOR(RunOp("UnicodeEncode", {code_points, splits}, {{"output_encoding", "UTF-8"}}),
                Vector<tstring>({"H", "", "€😊"}));
  for (const char* encoding : {"UTF-16-BE", "UTF-32-BE"}) {
    const Tensor texts =
        RunOp("UnicodeEncode", {code_points, splits}, {{"output_encoding", encoding}});
    const auto decoded = RunOpOutputs("UnicodeDecode", {texts}, {{"input_encoding", encoding}});
    EXPECT_TENSOR(decoded[0], splits);
    EXPECT_TENSOR(decoded[1], code_points);
  }
  EXPECT_ERROR(OpStatus("UnicodeEncode", {Vector({0xD800}), Vector<int64>({0, 1})},
                        {{"output_encoding", "UTF-8"}, {"errors", "strict"}}),
               InvalidArgument, "no Unicode character");
  EXPECT_ERROR(OpStatus("UnicodeDecode", {Scalar<tstring>("")}, {{"input_encoding", "Morse"}}),
               InvalidArgument, "no encoding");
}

TEST(UnsortedSegmentJoinTest, PutsNoSeparatorAfterLeadingEmptyStrings) {
  const Tensor words = Vector<tstring>({"", "a", "b", "", "c"});
  EXPECT_TENSOR(RunOp("UnsortedSegmentJoin", {words, Vector({2, 2, 0, 2, 2}), Scalar(3)},
                      {{"separator", "-"}}),
                Vector<tstring>({"b", "", "a--c"}));
  EXPECT_ERROR(OpStatus("UnsortedSegmentJoin", {words, Vector({0, 0, 0, 0, -1}), Scalar(3)}),
               InvalidArgument, "not in [0, 3)");
}

TEST(FingerprintOpTest, HashesTheBytesOrTheStringsOfEachRow) {
  const Tensor method = Scalar<tstring>("farmhash64");
  // From TensorFlow.
  const Tensor of_ab = Values<uint8>({1, 8}, {30, 165, 173, 66, 82, 110, 141, 170});
  EXPECT_TENSOR(RunOp("Fingerprint", {Vector<tstring>({"ab"}), method}), of_ab);
  EXPECT_TENSOR(RunOp("Fingerprint", {Values<uint8>({1, 2}, {'a', 'b'}), method}), of_ab);
  EXPECT_TENSOR(RunOp("Fingerprint", {Values<tstring>({1, 2}, {"a", "b"}), method}),
                Values<uint8>({1, 8}, {122, 64, 59, 169, 136, 60, 55, 83}));
  EXPECT_ERROR(OpStatus("Fingerprint", {Iota({1}), Scalar<tstring>("md5")}), InvalidArgument,
               "farmhash64");
}

TEST(AsStringTest, DescribesVariants) {
  proto::VariantTensorDataProto stored;
  stored.set_type_name("int");
  stored.set_metadata(std::string("\7\0\0\0", 4));
  const Tensor seven = Scalar(Variant(stored));
  EXPECT_TENSOR(RunOp("AsString", {RunOp("AddN", {seven, seven})}),
                Scalar<tstring>("Variant<type: int value: 14>"));
  EXPECT_TENSOR(RunOp("AsString", {Scalar(Variant())}),
                Scalar<tstring>("Variant<type: empty value: []>"));
}

TEST(DecodeCompressedTest, UnpacksWholeStreamsWithinTheLimit) {
  const std::pair<const char*, std::string> streams[] = {
      {"ZLIB",
       "78daedc2310d00000002a0acda3f84353c18a401000000000000000000000000000000000000e0c0009d63c2"
       "e4"},
      {"GZIP",
       "1f8b0800000000000203edc2310d00000002a0acda3f84353c18a40100000000000000000000000000000000"
       "0000e0c00027172f82204e0000"},
      {"ZSTD", "28b52ffd60204d55000010616201001b4ebbc302"}};
  std::string plain;
  while (plain.size() < 20000) plain += "ab";
  for (const auto& [type, hex] : streams) {
    std::string packed;
    for (size_t i = 0; i < hex.size(); i += 2)
      packed += static_cast<char>(std::stoi(hex.substr(i, 2), nullptr, 16));
    const AttrMap attrs = {{"compression_type", type}};
    EXPECT_TENSOR(RunOp("DecodeCompressed", {Scalar(packed)}, attrs), Scalar(plain));
    for (size_t size = 1; size < packed.size(); ++size) {
      const Status status = OpStatus("DecodeCompressed", {Scalar(packed.substr(0, size))}, attrs);
      EXPECT_TRUE(status.message().ends_with("end too soon")) << status.ToString();
    }
    Tensor many(DT_STRING, {1000});
    std::ranges::fill(many.values<tstring>(), packed);
    const RestoredLimits restored;
    ASSERT_OK(SetLimit(Limit::kMemory, 8 << 20));
    EXPECT_ERROR(OpStatus("DecodeCompressed", {many}, attrs), ResourceExhausted, "unpacked bytes");
  }
}

TEST(UnicodeTranscodeTest, ReplacesDropsOrRefuses) {
  const auto attrs = [](const char* errors) {
    return AttrMap{{"input_encoding", "UTF-8"},
                   {"output_encoding", "UTF-16-BE"},
                   {"errors", errors},
                   {"replace_control_characters", true}};
  };
  const Tensor text = Scalar<tstring>("\u65e5\xff\t");
  EXPECT_TENSOR(RunOp("UnicodeTranscode", {text}, attrs("replace")),
                Scalar<tstring>("\x65\xe5\xff\xfd\xff\xfd"));
  EXPECT_TENSOR(RunOp("UnicodeTranscode", {text}, attrs("ignore")), Scalar<tstring>("\x65\xe5"));
  EXPECT_ERROR(OpStatus("UnicodeTranscode", {text}, attrs("strict")), InvalidArgument,
               "invalid UTF-8 at byte 3");
}

TEST(UnicodeScriptTest, GivesIcusCodes) {
  EXPECT_TENSOR(
      RunOp("UnicodeScript", {Vector({-1, 0x20, 0x41, 0x300, 0x378, 0x30A2, 0x31350, 0x110000})}),
      Vector({-1, 0, 25, 1, 103, 22, 17, -1}));
}

}  // namespace
}  // namespace graphrun::test
