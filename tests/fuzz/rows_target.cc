// Reads a file as `graphrun score` does, for a few kinds of model.
#include "graphrun/proto/example.pb.h"
#include "runtime/io/audio_feed.h"
#include "runtime/io/rows/cell_values.h"
#include "runtime/io/rows/json_cutter.h"
#include "runtime/io/rows/open_rows.h"
#include "runtime/scoring/feed_batch.h"
#include "tests/fuzz/target.h"
#include "tests/support/record_files.h"

namespace graphrun::fuzz {
namespace {

std::vector<std::vector<RowInput>> KindsOfModel() {
  const std::vector<ExampleFeature> features = {{"x", DT_FLOAT, {2}, true},
                                                {"city", DT_STRING, {kUnknownDim}}};
  return {{{.name = "x", .dtype = DT_FLOAT, .shape = {kUnknownDim, 2}}},
          {{.name = "x", .dtype = DT_INT32}},
          {{.name = "city", .dtype = DT_STRING, .shape = {kUnknownDim}}},
          {{.name = "e", .dtype = DT_STRING, .parses_examples = true, .features = features}}};
}

// Whatever is kept must come out as JSON.
void CheckKept(const TableCell& cell) {
  if (cell.kind == TableCell::Kind::kTensor && DataTypeIsComplex(cell.tensor.dtype())) return;
  std::string json;
  AppendJsonOfCell(cell, &json);
  const Status status = CutJson(json, [](std::string_view, std::string_view) {});
  if (!status.ok()) throw Finding(StrCat("a kept cell became ", json));
  TextOfCell(cell);
}

Status FeedAllRows(std::string_view input, RowFormat format, const std::vector<RowInput>& inputs) {
  constexpr size_t kMostRows = 500;
  TF_ASSIGN_OR_RETURN(ColumnBinder binder, ColumnBinder::Create(inputs, {}, {}));
  TF_ASSIGN_OR_RETURN(PlainStream stream,
                      PlainStream::Of(std::make_shared<InputFile>(std::string(input))));
  TF_ASSIGN_OR_RETURN(const auto reader, OpenRows({stream, "it"}, format, binder.Hints()));
  if (reader->columns().empty()) return errors::InvalidArgument("it has no rows");
  TF_ASSIGN_OR_RETURN(BoundColumns columns, binder.Bind(*reader));
  columns.kept = {reader->Select(0)};

  std::vector<TableRow> rows;
  for (TableRow row; rows.size() < kMostRows; rows.push_back(row)) {
    TF_ASSIGN_OR_RETURN(const bool has_row, reader->Next(&row));
    if (!has_row) break;
  }
  TF_ASSIGN_OR_RETURN(const std::vector<FeedBatch> batches, MakeBatches(rows, columns, false));
  Status status;
  size_t count = 0;
  for (const FeedBatch& batch : batches) {
    count += batch.rows.size();
    for (const FeedBatch::Row& row : batch.rows) status.Update(Checked(row.fault));
    std::ranges::for_each(batch.kept, CheckKept);
  }
  if (count != rows.size()) throw Finding("rows have shifted");
  return status;
}

// An input counts as accepted if a model of numbers takes all its rows.
Status RunRows(std::string_view input) {
  bool is_accepted = Succeeds(DecodeAudioFeed(input, DT_FLOAT, {3}));
  for (const std::vector<RowInput>& inputs : KindsOfModel()) {
    for (const RowFormat format : {RowFormat::kUnknown, RowFormat::kCsv}) {
      const bool is_sound = Checked(FeedAllRows(input, format, inputs)).ok();
      is_accepted |= is_sound && inputs.front().dtype != DT_STRING;
    }
  }
  return is_accepted ? OkStatus() : errors::InvalidArgument("it has no rows of numbers");
}

std::vector<std::string> RowSeeds() {
  proto::Example example;
  proto::Features::Entry* const entry = example.mutable_features()->add_feature();
  entry->set_key("x");
  for (const float value : {1.0F, 2.0F})
    entry->mutable_value()->mutable_float_list()->add_value(value);
  const std::string table =
      "A title\r\n\r\ncity;X_0;x_1;\r\n\"a \"\"b\"\"\n\";1,5;1.234,5;\r\nc;NA;2\r\n";

  std::vector<std::string> seeds = TestDataFiles({".npz", "_endian.npy"});
  seeds.insert(seeds.end(),
               {table, test::ZlibStream(table), "sep=,\nx,city\n\"[1, 2]\",['a']\n3 4,b\n",
                "# c\n1 2\n3  4\n", std::string("\xff\xfex\0\n\0007\0", 8),
                "{\"x\": [1, 2e0], \"city\": \"\\u00e9\"}\n{\"X\": null, \"k\": {\"a\": []}}\n",
                "[{\"x\": [1, 2]},\n {\"x\": \"]\"}]", test::TfRecord(example.SerializeAsString()),
                test::WavFile(2, {1, 2, 3, 4})});
  return seeds;
}

}  // namespace

const Target kRowsTarget = {"rows", RunRows, RowSeeds};

}  // namespace graphrun::fuzz
