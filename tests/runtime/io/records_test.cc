#include "runtime/io/records/csv_records.h"
#include "runtime/io/records/record_formats.h"
#include "tests/support/record_files.h"
#include "tests/support/restored_limits.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

using namespace std::string_literals;
using RecordList = std::vector<std::string>;
using ReadRecord = std::function<StatusOr<bool>(ByteStream*, std::string*)>;

// An error is the last record.
RecordList RecordsOf(const ReadRecord& read, const std::string& bytes,
                     Compression compression = Compression::kNone) {
  ByteStream file(std::make_shared<InputFile>(bytes), compression);
  RecordList records;
  for (std::string record;; records.push_back(record)) {
    const StatusOr<bool> has_record = read(&file, &record);
    if (!has_record.ok()) records.push_back(has_record.status().ToString());
    if (!has_record.value_or(false)) return records;
  }
}

// The fields are joined by bars. A malformed record is a question mark.
StatusOr<bool> ReadJoinedFields(ByteStream* file, std::string* record) {
  RecordList fields;
  StatusOr<bool> has_record = ReadCsvRecord(file, {}, &fields);
  *record = has_record.ok() ? StrJoin(fields, "|") : "?";
  return errors::IsInvalidArgument(has_record.status()) ? true : has_record;
}

TEST(RecordsTest, LinesLoseEveryCarriageReturnAsInTensorFlow) {
  EXPECT_EQ(RecordsOf(ReadLine, "a\r\n\nb\rc\nd"), RecordList({"a", "", "bc", "d"}));
  EXPECT_EQ(RecordsOf(ReadLine, "a\n\r"), RecordList({"a"}));
}

TEST(RecordsTest, ReadsATfRecordThatTensorFlowWrote) {
  EXPECT_EQ(
      RecordsOf(ReadTfRecord,
                "\x03\x00\x00\x00\x00\x00\x00\x00\xb0\x99\x49\x0e\x61\x62\x63\x6e\x57\xf1\x21"s),
      RecordList({"abc"}));
}

TEST(RecordsTest, NoticesAnyDamageToATfRecord) {
  const std::string whole = TfRecord("abc");
  for (size_t i = 0; i < whole.size(); ++i) {
    std::string changed = whole;
    changed[i] ^= 1;
    EXPECT_EQ(RecordsOf(ReadTfRecord, whole + changed),
              RecordList({"abc", "DATA_LOSS: the record at byte 19 has a wrong checksum"}));
    if (i == 0) continue;
    EXPECT_EQ(RecordsOf(ReadTfRecord, whole.substr(0, i)),
              RecordList({"DATA_LOSS: the record at byte 0 is truncated"}));
  }
  EXPECT_EQ(RecordsOf(ReadTfRecord, WithChecksum(FixedBytes(UINT64_MAX)) + "abcd"),
            RecordList({"DATA_LOSS: the record at byte 0 is truncated"}));
}

TEST(RecordsTest, FixedRecordsMustFillTheFile) {
  const FixedLayout layout = {1, 2, 1};
  const auto read = [&](ByteStream* file, std::string* record) -> StatusOr<bool> {
    if (file->position() == 0) TF_RETURN_IF_ERROR(SkipHeader(file, layout));
    return ReadFixedRecord(file, layout, record);
  };
  EXPECT_EQ(RecordsOf(read, "<abcd>"), RecordList({"ab", "cd"}));
  EXPECT_EQ(
      RecordsOf(read, "<abc>"),
      RecordList(
          {"INVALID_ARGUMENT: its 5 bytes are not a header of 1, records of 2 and a footer of 1"}));
  EXPECT_EQ(RecordsOf(read, ZlibStream("<abc>"), Compression::kZlib),
            RecordList({"ab", "DATA_LOSS: the record at byte 3 is truncated"}));
}

TEST(RecordsTest, CsvRecordsEndOutsideQuotes) {
  EXPECT_EQ(RecordsOf(ReadJoinedFields, "a,\"b\n,\"\"\"\r\n\r,\nc"),
            RecordList({"a|b\n,\"", "", "|", "c"}));
  EXPECT_EQ(RecordsOf(ReadJoinedFields, "a\"b\n\"c\"d\"\ne\n\"f\n"),
            RecordList({"?", "?", "e", "?"}));
}

TEST(RecordsTest, RecordsMayCrossBlocks) {
  constexpr size_t kBlock = 64 << 10;
  for (const size_t size : {kBlock - 2, kBlock - 1, kBlock, kBlock + 1, 3 * kBlock}) {
    const RecordList records = {std::string(size, 'x'), "y"};
    const std::string lines = records[0] + "\r\ny";
    const std::pair<ReadRecord, std::string> files[] = {
        {ReadLine, lines},
        {ReadJoinedFields, lines},
        {ReadTfRecord, TfRecord(records[0]) + TfRecord("y")}};
    for (const auto& [read, bytes] : files) {
      EXPECT_TRUE(RecordsOf(read, bytes) == records) << size;
      EXPECT_TRUE(RecordsOf(read, ZlibStream(bytes), Compression::kZlib) == records) << size;
    }
  }
}

TEST(RecordsTest, ReadsAllMembersOfAGzipFileUpToAnyDamage) {
  const std::string member =
      "\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03\x4b\xe4\x4a\xe2\x02\x00\x97\x2a\x57\x18\x04\x00\x00\x00"s;
  const std::string damage =
      "DATA_LOSS: the file is truncated, damaged or not compressed as was said";
  EXPECT_EQ(RecordsOf(ReadLine, member + member, Compression::kGzip),
            RecordList({"a", "b", "a", "b"}));
  EXPECT_EQ(RecordsOf(ReadLine, member.substr(0, member.size() - 1), Compression::kGzip),
            RecordList({"a", "b", damage}));
  EXPECT_EQ(RecordsOf(ReadLine, member, Compression::kZlib), RecordList({damage}));
  EXPECT_EQ(RecordsOf(ReadLine, "", Compression::kGzip), RecordList());
}

TEST(RecordsTest, OnlyOneRecordMustFitInMemory) {
  const RestoredLimits restored;
  ASSERT_OK(SetLimit(Limit::kMemory, "1M"));
  std::string text(2 << 20, 'x');
  EXPECT_TRUE(RecordsOf(ReadLine, text).back().starts_with("RESOURCE_EXHAUSTED"));
  for (size_t i = 1023; i < text.size(); i += 1024) text[i] = '\n';
  EXPECT_EQ(RecordsOf(ReadLine, text).size(), 2048U);
}

}  // namespace
}  // namespace graphrun::test
