#include "runtime/registry/plain_default.h"

#include "runtime/core/text_proto.h"
#include "runtime/registry/attr_proto.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

std::optional<AttrValue> DefaultByTextFormat(const std::string& text, int kind, bool is_list) {
  constexpr const char* kFields[] = {"s", "i", "f", "b", "type", "shape", "tensor", "func"};
  const std::string field = StrCat(kFields[kind], ": ", text);
  proto::AttrValue value;
  if (ParseTextProto(is_list ? StrCat("list { ", field, " }") : field, &value)) return std::nullopt;
  return ValueOf(AttrValueFromProto(value, ConstantFromProto));
}

TEST(PlainDefault, IsWhatTheTextFormatReads) {
  std::vector<std::string> texts = {"0",          "-0",
                                    "7",          "-12",
                                    "010",        "0x10",
                                    "+1",         "9223372036854775808",
                                    "1 2",        "0.1",
                                    "1e-4",       "-1.",
                                    "1e39",       "1e-50",
                                    "00.5",       "1.5f",
                                    "inf",        "-",
                                    "",           "true",
                                    "false",      "t",
                                    "''",         "'a b'",
                                    "\"NHWC\"",   "'a' 'b'",
                                    "'a\\n'",     "'a",
                                    "'",          "[]",
                                    "[1]",        "[1, -2]",
                                    "[1,2]",      "[1, ]",
                                    "[01]",       "[",
                                    "{}",         "{ unknown_rank: true }",
                                    "DT_FLOAT32", "DT_float",
                                    "DT_INVALID", "DT_"};
  for (int i = 1; i <= DT_FLOAT4_E2M1FN; ++i) texts.push_back(proto::DataType_Name(i));
  int read = 0;
  for (const std::string& text : texts) {
    for (int kind = 0; kind <= static_cast<int>(AttrKind::kFunc); ++kind) {
      for (const bool is_list : {false, true}) {
        const auto plain = ParsePlainDefault(text, static_cast<AttrKind>(kind), is_list);
        if (!plain) continue;
        ++read;
        const auto wanted = DefaultByTextFormat(text, kind, is_list);
        ASSERT_TRUE(wanted.has_value()) << text;
        EXPECT_TRUE(plain->fingerprint() == wanted->fingerprint()) << text;
      }
    }
  }
  EXPECT_GT(read, 50);
}

}  // namespace
}  // namespace graphrun::test
