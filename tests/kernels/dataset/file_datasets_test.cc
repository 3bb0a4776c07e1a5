// The datasets that touch files. The formats themselves are tested with their readers.
#include "tests/kernels/dataset/pipeline.h"
#include "tests/support/record_files.h"
#include "tests/support/scratch_folder.h"

namespace graphrun::test {
namespace {

class FileDatasetTest : public testing::Test, protected Pipeline {
 protected:
  FileDatasetTest() { options.files.readable = {folder_.path()}; }

  // A vector of the paths of new files.
  std::string Files(const Names& contents) {
    Names paths;
    for (const std::string& bytes : contents)
      paths.push_back(folder_.Write(StrCat("file", count_++), bytes));
    return Const(Tensor::FromValues<tstring>({std::ssize(paths)}, paths));
  }
  std::string Records(const std::string& op, const std::string& paths,
                      const std::string& compression = "") {
    return Op(op, {paths, Text(compression), Int(0)});
  }
  std::string Strings(const std::string& dataset) { return Read(dataset, {DT_STRING}); }

  ScratchFolder folder_;
  int count_ = 0;
};

TEST_F(FileDatasetTest, ReadsOneFileAfterAnother) {
  EXPECT_EQ(Strings(Records("TextLineDataset", Files({"a\nb", "", "c\n"}))), "a b c");
  EXPECT_EQ(Strings(Records("TextLineDataset", Files({ZlibStream("a\nb")}), "ZLIB")), "a b");
  EXPECT_EQ(Strings(Op("FixedLengthRecordDataset",
                       {Files({"<abcd>>", "<ef>>"}), Int(1), Int(2), Int(2), Int(0)})),
            "ab cd ef");
  const std::string two = TfRecord("one") + TfRecord("two");
  const std::string offsets = Const(Vector<int64>({0, std::ssize(two) / 2}));
  EXPECT_EQ(Strings(Op("TFRecordDatasetV2", {Files({two, two}), Text(""), Int(0), offsets})),
            "one two two");
  EXPECT_ERROR(First(Records("TextLineDataset", Files({""}), "LZ4"), {DT_STRING}), InvalidArgument,
               "found 'LZ4'");
}

TEST_F(FileDatasetTest, GoesOnWithTheNextFileAfterDamage) {
  const std::string damaged = TfRecord("a") + "?" + TfRecord("b");
  EXPECT_EQ(Strings(Records("TFRecordDataset", Files({damaged, TfRecord("c")}))), "a DATA_LOSS c");
  EXPECT_ERROR(First(Records("TFRecordDataset", Files({"short"})), {DT_STRING}), DataLoss,
               "/file2': the record at byte 0 is truncated");
  EXPECT_EQ(Strings(Records("TextLineDataset", Text(folder_.PathOf("absent")))), "NOT_FOUND");
}

TEST_F(FileDatasetTest, DecodesChosenColumnsOfCsv) {
  const DataTypeVector types = {DT_INT64, DT_STRING};
  const auto csv = [&](const std::string& text, const Tensor& selected, const Tensor& excluded) {
    return Stage("CSVDatasetV2",
                 {Files({text}), Text(""), Int(0), Bool(true), Text(";"), Bool(true), Text("NA"),
                  Const(selected), Const(Vector<int64>({})), Text("none"), Const(excluded)},
                 Of(types));
  };
  const std::string text = "n;x;s\n1;?;a\n;?;b\n2;?;NA\n3;?\n4;?;\"c;\"\n";
  const std::string expected = "1|a INVALID_ARGUMENT 2|none INVALID_ARGUMENT 4|c;";
  const Tensor none = Vector<int64>({});
  EXPECT_EQ(Read(csv(text, Vector<int64>({0, 2}), none), types), expected);
  EXPECT_EQ(Read(csv(text, none, Vector<int64>({1})), types), expected);
  EXPECT_ERROR(First(csv(text, none, none), types), InvalidArgument,
               "the record at byte 6: expected 2 fields, found 3");
  EXPECT_ERROR(First(csv("", none, none), types), InvalidArgument, "no header");
  EXPECT_ERROR(First(csv(text, Vector<int64>({2, 0}), none), types), InvalidArgument, "increasing");
}

TEST_F(FileDatasetTest, ListsFilesByPattern) {
  const auto matching = [&](const char* pattern) {
    return Op("MatchingFilesDataset", {Text(folder_.PathOf(pattern))});
  };
  Files({"", ""});
  EXPECT_EQ(Strings(matching("file*")), folder_.PathOf("file0") + " " + folder_.PathOf("file1"));
  EXPECT_EQ(Strings(matching("other*")), "NOT_FOUND");
}

TEST_F(FileDatasetTest, ReadsOnlyWhatIsAllowedEvenIfErrorsAreIgnored) {
  const std::string lines = Records("TextLineDataset", Files({"secret"}));
  options.files = {};
  EXPECT_ERROR(First(Stage("IgnoreErrorsDataset", {lines}), {DT_STRING}), PermissionDenied,
               "--allow-read");
  EXPECT_ERROR(First(Op("MatchingFilesDataset", {Text(folder_.PathOf("*"))}), {DT_STRING}),
               PermissionDenied, "--allow-read");
}

TEST_F(FileDatasetTest, ACacheIsWrittenWholeAndOnlyWhereThatIsAllowed) {
  const auto cached = [&](const std::string& input) {
    return Stage("CacheDataset", {input, Text(folder_.PathOf("cache"))});
  };
  EXPECT_ERROR(First(cached(Range(3))), PermissionDenied, "--allow-write");
  options.files.writable = {folder_.path()};
  EXPECT_EQ(Read(Take(cached(Range(3)), 2)), "0 1");
  EXPECT_EQ(folder_.List(), Names());
  EXPECT_EQ(Read(cached(Range(3))), "0 1 2");
  options.files.writable.clear();
  EXPECT_EQ(Read(cached(Range(9))), "0 1 2");
  EXPECT_ERROR(First(cached(Slices(Const(Iota({1})))), {DT_FLOAT}), InvalidArgument,
               "must be float");
}

}  // namespace
}  // namespace graphrun::test
