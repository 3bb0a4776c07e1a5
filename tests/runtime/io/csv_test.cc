#include "runtime/io/csv.h"

#include "runtime/io/feed_source.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

TEST(CsvTest, ReadsWhatSpreadsheetsWrite) {
  for (const char* text :
       {"1.5,2\n-3,4e1", "1.5, 2\r\n\r\n,\r\n-3, 40\r\n", "a;b\r1,5;2\r-3;40\r",
        "\"x; y\",z\n\"1.5\",\"2\"\n-3,40\n", "a, b\tc\n1.5\t2\n-3\t40", "sep=|\n1.5|2\n-3|40",
        "# x y\n1.5  2\n -3 40\n", "a,b,\n1.5,2,\n-3,40,\n"}) {
    EXPECT_TENSOR(ValueOf(ParseCsv(text, DT_FLOAT)), Values<float>({2, 2}, {1.5, 2, -3, 40}))
        << text;
  }
  EXPECT_TENSOR(ValueOf(ParseCsv("9007199254740993,TRUE", DT_INT64)),
                Values<int64>({1, 2}, {9007199254740993, 1}));
}

TEST(CsvTest, NamesTheCellAtFault) {
  const auto parse = [](std::string_view text) { return ParseCsv(text, DT_INT32).status(); };
  EXPECT_ERROR(parse("1,2\n\n3"), InvalidArgument, "line 3 has 1 columns, but line 1 has 2");
  EXPECT_ERROR(parse("1,setosa"), InvalidArgument, "line 1, column 2: \"setosa\" is not a number");
  EXPECT_ERROR(parse("1,2\r\n3,"), InvalidArgument, "line 2, column 2: the cell is empty");
  EXPECT_ERROR(parse("1.5"), InvalidArgument, "does not fit int32");
  EXPECT_ERROR(parse("a,b\n"), InvalidArgument, "no row of numbers");
  EXPECT_ERROR(parse("1\n#N/A"), InvalidArgument, "line 2, column 1");
}

TEST(CsvTest, NamesWhatIsAmbiguous) {
  const auto parse = [](std::string_view text) { return ParseCsv(text, DT_FLOAT).status(); };
  EXPECT_ERROR(parse("\"1,234\",5"), InvalidArgument, "decimals or thousands");
  EXPECT_ERROR(parse("year,2020\n1,2"), InvalidArgument, "if it is a header");
  for (const char* text : {"0\n1.5\n2.5", "0\n1\n0", "0,1\n5,6", "0;1;2\n5;6;7"}) {
    EXPECT_ERROR(parse(text), InvalidArgument, "pandas numbers the columns");
  }
  EXPECT_ERROR(parse("NA\n1\n2"), InvalidArgument, "line 1, column 1");
  EXPECT_ERROR(parse("Sales\na,b\n1,2"), InvalidArgument, "a title");
}

TEST(CsvTest, HintsSettleWhatIsAmbiguous) {
  const auto parse = [](const CsvHints& hints) {
    return ValueOf(ParseCsv("0\n1\n2", DT_FLOAT, {}, hints));
  };
  EXPECT_TENSOR(parse({.header = CsvHeader::kAbsent}), Iota({3, 1}));
  EXPECT_TENSOR(parse({.size = 3}), Iota({3, 1}));
  EXPECT_TENSOR(parse({.header = CsvHeader::kPresent}), Values<float>({2, 1}, {1, 2}));
  EXPECT_TENSOR(parse({.size = 2}), Values<float>({2, 1}, {1, 2}));
}

TEST(CsvTest, LeavesOutTheIndexOfPandasAndR) {
  for (const char* text :
       {",0,1\n0,1.5,2\n1,3,4\n", ",a,b\n7,1.5,2\n2,3,4\n", "Unnamed: 0\ta\tb\n0\t1.5\t2\n1\t3\t4",
        "\"\",\"a\",\"b\"\n\"one\",1.5,2\n\"two\",3,4\n"}) {
    EXPECT_TENSOR(ValueOf(ParseCsv(text, DT_FLOAT)), Values<float>({2, 2}, {1.5, 2, 3, 4})) << text;
  }
  EXPECT_ERROR(ParseCsv(",1.5\n2,3", DT_FLOAT).status(), InvalidArgument, "the cell is empty");
}

TEST(CsvTest, RowsTakeTheShapeOfTheInput) {
  const ScratchFolder folder;
  const auto read = [&](std::string_view text, const PartialTensorShape& shape) {
    return ReadFeed("no-header:" + folder.Write("x.csv", text), {"x:0", DT_FLOAT, shape});
  };
  EXPECT_TENSOR(ValueOf(read("0\n1\n2", {-1})), Iota({3}));
  EXPECT_TENSOR(ValueOf(read("0,1,2", {-1})), Iota({3}));
  EXPECT_TENSOR(ValueOf(read("0,1,2,3\n4,5,6,7", {-1, 2, 2})), Iota({2, 2, 2}));
  EXPECT_TENSOR(ValueOf(read("0,1\n2,3", {-1, 2, 2})), Iota({1, 2, 2}));
  EXPECT_ERROR(read("1,5\n2,5", {-1, 1}).status(), InvalidArgument, "decimal commas");
  EXPECT_ERROR(read("0,1,2", {-1, 2}).status(), InvalidArgument, "has 3 columns");
}

}  // namespace
}  // namespace graphrun::test
