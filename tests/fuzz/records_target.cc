// Reads a file in each format of records, with each compression.
#include "runtime/io/records/csv_records.h"
#include "runtime/io/records/record_formats.h"
#include "tests/fuzz/target.h"
#include "tests/support/record_files.h"

namespace graphrun::fuzz {
namespace {

// Goes on after a malformed record, as a dataset does.
Status ReadAllRecords(ByteStream* file, const std::function<StatusOr<bool>()>& read) {
  Status status;
  while (true) {
    const uint64_t before = file->position();
    const StatusOr<bool> has_record = read();
    status.Update(Checked(has_record.status()));
    if (!has_record.value_or(errors::IsInvalidArgument(has_record.status()))) return status;
    if (file->position() == before) throw Finding(StrCat("reading is stuck at byte ", before));
  }
}

// An input counts as accepted if it is TFRecords, or CSV with a comma.
Status RunRecords(std::string_view input) {
  const auto bytes = std::make_shared<InputFile>(std::string(input));
  std::string record;
  std::vector<std::string> fields;
  bool is_accepted = false;
  for (const Compression compression :
       {Compression::kNone, Compression::kZlib, Compression::kGzip}) {
    ByteStream lines(bytes, compression);
    ReadAllRecords(&lines, [&] { return ReadLine(&lines, &record); }).IgnoreError();

    ByteStream fixed(bytes, compression);
    const FixedLayout layout = {2, 3, 1};
    if (Checked(SkipHeader(&fixed, layout)).ok()) {
      ReadAllRecords(&fixed, [&] {
        return ReadFixedRecord(&fixed, layout, &record);
      }).IgnoreError();
    }

    ByteStream records(bytes, compression);
    is_accepted |= ReadAllRecords(&records, [&] { return ReadTfRecord(&records, &record); }).ok();

    for (const char separator : {',', '"', '\n'}) {
      ByteStream csv(bytes, compression);
      const Status status =
          ReadAllRecords(&csv, [&] { return ReadCsvRecord(&csv, {separator}, &fields); });
      is_accepted |= status.ok() && separator == ',' && fields.size() > 1;
    }
  }
  return is_accepted ? OkStatus() : errors::InvalidArgument("it is no file of records");
}

std::vector<std::string> RecordSeeds() {
  const std::string records = test::TfRecord("first") + test::TfRecord("") + test::TfRecord("a\nb");
  const std::string csv = "name,size\r\n\"a \"\"b\"\"\n\",12\n,\n";
  return {records, test::ZlibStream(records), csv, test::ZlibStream(csv)};
}

}  // namespace

const Target kRecordsTarget = {"records", RunRecords, RecordSeeds};

}  // namespace graphrun::fuzz
