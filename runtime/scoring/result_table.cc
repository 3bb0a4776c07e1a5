#include "runtime/scoring/result_table.h"

#include <algorithm>

#include "runtime/io/csv_writer.h"
#include "runtime/io/escape.h"
#include "runtime/io/json_tensor.h"
#include "runtime/io/rows/cell_values.h"
#include "runtime/io/tensor_file.h"
#include "runtime/io/top_classes.h"

namespace graphrun {
namespace {

// Far more than a spreadsheet takes. A model may claim any size.
constexpr int64_t kMostColumns = 1 << 16;

int64_t SizeOfRow(const Tensor& result) { return result.NumElements() / result.dim_size(0); }

}  // namespace

StatusOr<ResultTable> ResultTable::Create(std::vector<std::string> kept,
                                          const std::vector<RowOutput>& outputs,
                                          ResultOptions options, WarningHandler note,
                                          WarningHandler warn) {
  ResultTable table;
  table.options_ = std::move(options);
  table.note_ = std::move(note);
  table.warn_ = std::move(warn);
  for (const RowOutput& output : outputs) {
    const Field& field = table.fields_.emplace_back(table.FieldFor(output));
    const bool is_in_json = table.is_json() || field.columns == 0;
    TF_RETURN_IF_ERROR(errors::WithContext(
        CheckFormatHolds(is_in_json ? TensorFileFormat::kJson : TensorFileFormat::kCsv,
                         output.dtype),
        "the output '", output.name, "'"));
  }
  if (table.options_.top > 0 && table.warn_ &&
      std::ranges::none_of(table.fields_, &Field::is_ranked)) {
    table.warn_("no output holds scores for several classes, so there is nothing to rank");
  }
  table.NameColumns(std::move(kept));
  return table;
}

ResultTable::Field ResultTable::FieldFor(const RowOutput& output) const {
  const int64_t size = output.shape.num_elements();
  Field field = {
      .name = output.name,
      .is_ranked = options_.top > 0 && IsScoreType(output.dtype) && (size < 0 || size > 1)};
  if (!field.is_ranked) {
    field.columns = size;
  } else if (const DimsView sizes = output.shape.dim_sizes();
             std::ssize(sizes) - std::ranges::count(sizes, 1) <= 1) {
    field.columns = size < 0 ? options_.top : std::min(options_.top, size);
  }
  if (field.columns < 0 || field.columns > kMostColumns) field.columns = 0;
  return field;
}

std::vector<std::string> ResultTable::ColumnsOf(const Field& field) const {
  if (is_json() || field.columns == 0 || (field.columns == 1 && !field.is_ranked)) {
    return {field.name};
  }
  std::vector<std::string> names;
  for (int64_t i = 0; i < field.columns; ++i) {
    if (!field.is_ranked) {
      names.push_back(StrCat(field.name, "_", i));
      continue;
    }
    names.push_back(StrCat(field.name, "_class_", i + 1));
    names.push_back(StrCat(field.name, "_score_", i + 1));
    if (!options_.labels.empty()) names.push_back(StrCat(field.name, "_label_", i + 1));
  }
  return names;
}

void ResultTable::NameColumns(std::vector<std::string> kept) {
  std::vector<std::string> names;
  for (const Field& field : fields_) std::ranges::move(ColumnsOf(field), std::back_inserter(names));
  const auto unused_name = [&](const std::string& name, std::string_view prefix) {
    std::string unused = name;
    while (std::ranges::count(names, unused) > 0) unused.insert(0, prefix);
    if (unused != name && note_) {
      note_(
          StrCat("the column '", name, "' is written as '", unused, "', since its name is taken"));
    }
    return unused;
  };
  if (options_.has_error_column) names.push_back(unused_name("error", "row_"));
  for (size_t i = kept.size(); i-- > 0;)
    names.insert(names.begin(), unused_name(kept[i], "input_"));

  for (const std::string& name : names) {
    const bool is_first = starts_.empty();
    std::string& start = starts_.emplace_back();
    if (is_json()) {
      start = is_first ? "{" : ", ";
      AppendJsonString(Printable(name), &start);
      start += ": ";
    } else if (!is_first) {
      start = options_.format == ResultFormat::kTsv ? "\t" : ",";
    }
  }
  if (is_json()) return;
  for (const std::string& name : names) AddText(name);
  EndRow();
}

Status ResultTable::AddRow(absl::Span<const TableCell> kept, absl::Span<const Tensor> results,
                           int64_t row) {
  for (size_t i = 0; i < fields_.size() && !is_json(); ++i) {
    const Field& field = fields_[i];
    const int64_t size = SizeOfRow(results[i]);
    if (field.columns == 0 ||
        size == (field.is_ranked ? ClassCount(results[i].shape()) : field.columns)) {
      continue;
    }
    return errors::InvalidArgument("the output '", field.name, "' has the shape ",
                                   results[i].SubSlice(row).shape(),
                                   ", which does not fit its columns; JSON Lines take any shape");
  }
  AddKept(kept);
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (fields_[i].is_ranked) {
      AddClasses(fields_[i], results[i].Slice(row, row + 1));
    } else {
      AddValues(fields_[i], results[i], row);
    }
  }
  EndRow();
  return OkStatus();
}

void ResultTable::AddBadRow(absl::Span<const TableCell> kept, std::string_view error) {
  AddKept(kept);
  while (next_cell_ + 1 < starts_.size()) AddEmpty();
  AddText(Printable(error));
  EndRow();
}

void ResultTable::StartCell() { text_ += starts_[next_cell_++]; }

void ResultTable::AddEmpty() {
  StartCell();
  if (is_json()) text_ += "null";
}

void ResultTable::EndRow() {
  while (next_cell_ < starts_.size()) AddEmpty();
  text_ += is_json() ? "}\n" : "\n";
  next_cell_ = 0;
}

void ResultTable::AddText(std::string_view text) {
  StartCell();
  if (is_json()) {
    AppendJsonString(text, &text_);
  } else if (!options_.allows_formulas && WouldBeAFormula(text)) {
    AppendCsvCell(StrCat("'", text), &text_);
    if (!std::exchange(has_noted_formula_, true) && note_) {
      note_(
          "put an apostrophe before text that a spreadsheet would run as a formula; "
          "--allow-formulas and JSON Lines keep it as it is");
    }
  } else if (!text.empty() || starts_.size() == 1) {
    AppendCsvCell(text, &text_);
  }
}

void ResultTable::AddKept(absl::Span<const TableCell> kept) {
  for (const TableCell& cell : kept) {
    if (is_json()) {
      StartCell();
      AppendJsonOfCell(cell, &text_);
    } else if (cell.kind == TableCell::Kind::kTyped) {
      AddText(cell.text);
    } else {
      AddText(TextOfCell(cell));
    }
  }
}

void ResultTable::AddValues(const Field& field, const Tensor& result, int64_t row) {
  if (is_json()) {
    StartCell();
    AppendJsonRow(result, row, &text_);
    return;
  }
  const int64_t count = std::max<int64_t>(field.columns, 1);
  for (int64_t i = row * count; i < (row + 1) * count; ++i) {
    if (field.columns > 0 && result.dtype() != DT_STRING) {
      StartCell();
      text_ += NumberText(result, i);
      continue;
    }
    TableCell cell;
    cell.Set(field.columns == 0 ? result.SubSlice(row)
                                : result.Reshaped({result.NumElements()}).SubSlice(i));
    AddText(TextOfCell(cell));
  }
}

void ResultTable::AddClasses(Field& field, const Tensor& scores) {
  const int64_t classes = ClassCount(scores.shape());
  if (!options_.labels.empty() && std::ssize(field.labels) != classes) {
    field.labels =
        LabelsOfClasses(classes, options_.labels, field.labels.empty() ? warn_ : nullptr);
  }
  if (is_json()) {
    StartCell();
    text_ += ClassesAsJson(field, scores);
    return;
  }
  if (field.columns == 0) {
    AddText(ClassesAsJson(field, scores));
    return;
  }
  const size_t end = next_cell_ + field.columns * (options_.labels.empty() ? 2 : 3);
  for (const int64_t index : LikeliestClasses(scores, 0, field.columns)) {
    AddText(StrCat(index));
    AddText(NumberText(scores, index));
    if (!options_.labels.empty()) AddText(field.labels[index]);
  }
  while (next_cell_ < end) AddEmpty();
}

std::string ResultTable::ClassesAsJson(const Field& field, const Tensor& scores) const {
  const int64_t classes = ClassCount(scores.shape());
  std::vector<std::string> lists;
  for (int64_t start = 0; start < scores.NumElements(); start += classes) {
    std::vector<std::string> items;
    for (const int64_t index : LikeliestClasses(scores, start, options_.top)) {
      std::string& item = items.emplace_back(StrCat(R"({"class": )", index, R"(, "score": )"));
      AppendJsonElement(scores, start + index, &item);
      if (!options_.labels.empty()) {
        item += R"(, "label": )";
        AppendJsonString(field.labels[index], &item);
      }
      item += '}';
    }
    lists.push_back(StrCat("[", StrJoin(items, ", "), "]"));
  }
  const bool is_one_list = field.columns > 0 && lists.size() == 1;
  return is_one_list ? lists.front() : StrCat("[", StrJoin(lists, ", "), "]");
}

}  // namespace graphrun
