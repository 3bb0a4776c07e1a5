// The readers of rows, on files that are larger than their buffers.
#include <random>

#include "runtime/io/csv_writer.h"
#include "runtime/io/npy.h"
#include "runtime/io/rows/cell_values.h"
#include "runtime/io/rows/json_cutter.h"
#include "runtime/io/rows/open_rows.h"
#include "runtime/io/utf8.h"
#include "tests/support/test_tensors.h"

namespace graphrun::test {
namespace {

using TextRows = std::vector<std::vector<std::string>>;

// The bytes come in pieces of this size, as from a pipe.
PlainStream InPieces(const std::string& bytes, size_t size) {
  const auto stream = std::make_shared<ByteStream>(
      [rest = std::string_view(bytes), size](std::string* out) mutable -> StatusOr<bool> {
        const std::string_view piece = rest.substr(0, size);
        rest.remove_prefix(piece.size());
        out->append(piece);
        return !piece.empty();
      });
  return {stream, stream};
}

PlainStream Unwrapped(const std::string& bytes) {
  return ValueOf(PlainStream::Of(std::make_shared<InputFile>(bytes)));
}

TextRows AllRows(PlainStream stream, RowFormat format, const TableHints& hints = {}) {
  const auto reader = ValueOf(OpenRows({std::move(stream), "it"}, format, hints));
  for (int column = 0; column < std::ssize(reader->columns()); ++column) reader->Select(column);
  TextRows rows;
  for (TableRow row; ValueOf(reader->Next(&row));) {
    EXPECT_OK(row.fault);
    std::vector<std::string>& texts = rows.emplace_back();
    for (const TableCell& cell : row.cells) texts.push_back(TextOfCell(cell));
  }
  return rows;
}

TEST(RowsTest, RandomTablesReadBackAsTheyWereWritten) {
  const std::vector<std::string> pieces = {"a", "é", " ", "\"", ",", ";", "\t", "\n", "\r\n", "0"};
  std::mt19937 random(1);
  for (int trial = 0; trial < 9; ++trial) {
    const char separator = ",;\t"[trial % 3];
    const std::string line_end = std::array{"\n", "\r\n", "\r"}[trial / 3];
    std::string file = StrCat("key", std::string{separator}, "Text", line_end);
    TextRows written;
    for (int row = 0; row < 4000; ++row) {
      std::string text;
      while (random() % 8 != 0) text += pieces[random() % pieces.size()];
      written.push_back({StrCat(row), text});
      StrAppend(&file, row, std::string{separator});
      AppendCsvCell(text, &file);
      file += line_end;
    }
    EXPECT_TRUE(AllRows(InPieces(file, 1 + random() % 50), RowFormat::kCsv, {{"text"}}) == written)
        << trial;
  }
}

TEST(RowsTest, ACharacterMaySpanTwoBlocks) {
  constexpr int kLines = 30000;
  std::string file = "\xff\xfe";
  for (int i = 0; i < kLines; ++i) file += std::string("\x3d\xd8\x00\xde\n\0", 6);
  const TextRows rows = AllRows(Unwrapped(file), RowFormat::kLines);
  ASSERT_EQ(rows.size(), kLines);
  EXPECT_TRUE(std::ranges::all_of(rows, [](const auto& row) { return row[0] == "\U0001F600"; }));
}

TEST(RowsTest, AnArrayGivesTheSameRowsInEitherOrder) {
  constexpr int64_t kRows = 1500;
  constexpr int64_t kColumns = 400;
  Tensor items(DT_INT64, {kRows * kColumns});
  std::iota(items.data<int64>(), items.data<int64>() + items.NumElements(), 0);
  for (const bool is_fortran : {false, true}) {
    std::string file = ValueOf(EncodeNpyHeader(DT_INT64, 8, {kRows, kColumns}));
    if (is_fortran) file.replace(file.find("False"), 5, "True ");
    file += items.tensor_data();
    const auto reader = ValueOf(OpenArrayRows({Unwrapped(file), "it"}));
    reader->Select(0);
    int64_t count = 0;
    for (TableRow row; ValueOf(reader->Next(&row)); ++count) {
      ASSERT_EQ(row.cells[0].tensor.data<int64>()[3],
                is_fortran ? 3 * kRows + count : count * kColumns + 3);
    }
    EXPECT_EQ(count, kRows);
  }
}

TEST(RowsTest, OnlyJsonIsCut) {
  const auto is_json = [](std::string_view text) {
    return CutJson(text, [](std::string_view, std::string_view) {}).ok();
  };
  for (const char* text : {"-0.5e+3", " [ ] ", R"({"a":{"b":[1,"\u00e9\""]}})", "-Infinity"}) {
    EXPECT_TRUE(is_json(text)) << text;
  }
  for (const char* text :
       {"", "01", "1.", "[1,]", "{a: 1}", R"("\x")", "\"\t\"", "1 2", "\"\xff\""}) {
    EXPECT_FALSE(is_json(text)) << text;
  }
  EXPECT_FALSE(is_json(std::string(100000, '[') + std::string(100000, ']')));
}

TEST(RowsTest, AMarkIsReadAsWhatItCanOnlyBe) {
  const auto read = [](std::string_view text, NumberStyle style = {}) {
    return static_cast<double>(ParseTypedNumber(text, style).value_or(-1).real());
  };
  EXPECT_EQ(read("0,125"), 0.125);
  EXPECT_EQ(read("1234,125"), 1234.125);
  EXPECT_EQ(read("1,5e2"), 150);
  EXPECT_EQ(read("-1.234,5"), -1234.5);
  EXPECT_EQ(read("1,234.5"), 1234.5);
  EXPECT_EQ(read("1,234,567"), 1234567);
  EXPECT_EQ(read("1.125"), 1.125);
  EXPECT_EQ(read("1,125", {.comma_is_decimal = true}), 1.125);
  for (const char* text : {"1,125", "1,2,3", "12,34.5", "01.02.2024", ",", ""}) {
    EXPECT_EQ(read(text), -1) << text;
  }
  EXPECT_EQ(read("1.125", {.point_may_group = true}), -1);
}

}  // namespace
}  // namespace graphrun::test
