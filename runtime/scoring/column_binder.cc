#include "runtime/scoring/column_binder.h"

#include <algorithm>

#include "runtime/io/escape.h"
#include "runtime/io/rows/cell_values.h"
#include "runtime/io/rows/column_names.h"
#include "runtime/scoring/example_feed.h"

namespace graphrun {
namespace {

using ColumnRole = TableColumn::Role;

StatusOr<int> RequiredColumn(const ColumnFinder& finder, const std::string& name) {
  TF_ASSIGN_OR_RETURN(const int column, finder.Named(name, /*is_typed_by_user=*/true));
  if (column >= 0) return column;
  return errors::NotFound("there is no column '", name, "'; ", finder.DescribeAll());
}

// A column's own name may have a comma.
StatusOr<std::vector<int>> ColumnsListed(const ColumnFinder& finder, const std::string& list) {
  TF_ASSIGN_OR_RETURN(const int whole, finder.Named(list, /*is_typed_by_user=*/true));
  if (whole >= 0) return std::vector{whole};
  std::vector<int> columns = finder.Numbered(list);
  if (!columns.empty()) return columns;
  for (const std::string& name : SplitColumnList(list)) {
    TF_ASSIGN_OR_RETURN(columns.emplace_back(), RequiredColumn(finder, name));
  }
  return columns;
}

bool NamesIdentifier(const std::string& name) {
  const std::string folded = FoldedName(name);
  return folded == "id" || folded == "index" || folded.ends_with("_id");
}

// Whether an input can take these columns, though their names do not say that it should.
bool CouldTake(const RowInput& input, const RowReader& reader, const std::vector<int>& columns) {
  const auto is_identifier = [&](int c) { return NamesIdentifier(reader.columns()[c].name); };
  if (columns.empty() || std::ranges::any_of(columns, is_identifier)) return false;
  const int64_t count = std::ssize(columns);
  const int64_t size = WithoutBatch(input.shape).num_elements();
  if (count == 1) return true;
  return size < 0 ? input.dtype != DT_STRING : size == count || input.shape.num_elements() == count;
}

// As opposed to strings, and to lists, in which a comma may separate.
std::vector<int> ColumnsOfSingleNumbers(const ColumnSlots& slots) {
  std::vector<int> columns;
  for (const ColumnSlot& slot : slots.all) {
    const PartialTensorShape shape = WithoutBatch(slot.wanted.shape);
    const bool has_lists =
        slot.columns.size() == 1 && !shape.unknown_rank() && shape.num_elements() != 1;
    if (slot.wanted.dtype == DT_STRING || has_lists) continue;
    std::ranges::copy(slot.columns, std::back_inserter(columns));
  }
  return columns;
}

// Records and arrays hold bytes. A file of text does not.
bool CouldHoldMessages(const TableColumn& column) {
  const TableCell& sample = column.sample;
  return sample.kind == TableCell::Kind::kString ||
         (sample.kind == TableCell::Kind::kTensor && sample.tensor.dtype() == DT_STRING);
}

// Rather than an identifier or a label.
bool LooksLikeProse(const TableColumn& column) {
  return WithoutSpaces(TextOfCell(column.sample)).find(' ') != std::string_view::npos;
}

}  // namespace

ColumnBinder::ColumnBinder(ColumnSlots slots, ColumnRules rules, WarningHandler note)
    : slots_(std::move(slots)), rules_(std::move(rules)), note_(std::move(note)) {
  for (const auto& [name, value] : slots_.column_defaults) unused_defaults_.push_back(name);
}

StatusOr<ColumnBinder> ColumnBinder::Create(const std::vector<RowInput>& inputs, ColumnRules rules,
                                            WarningHandler note) {
  TF_ASSIGN_OR_RETURN(ColumnSlots slots, ColumnSlots::Of(inputs, rules));
  return ColumnBinder(std::move(slots), std::move(rules), std::move(note));
}

std::vector<FedInput> ColumnBinder::fed() const {
  std::vector<FedInput> inputs;
  for (const Slot& slot : slots_.all) {
    const bool is_input = slot.kind == Slot::Kind::kInput || slot.kind == Slot::Kind::kExamples;
    if (is_input && slot.is_fed) inputs.push_back({slot.wanted, slot.has_batch_axis});
  }
  return inputs;
}

StatusOr<std::vector<int>> ColumnBinder::FindKept(RowReader& reader,
                                                  const ColumnFinder& finder) const {
  std::vector<int> kept;
  for (const std::string& name : rules_.kept) {
    StatusOr<int> column = RequiredColumn(finder, name);
    const int later = errors::IsNotFound(column.status()) ? reader.ExpectColumn(name) : -1;
    if (later >= 0) {
      if (note_) note_(StrCat("none of the first rows has a column '", name, "' to keep"));
      column = later;
    }
    TF_ASSIGN_OR_RETURN(kept.emplace_back(), column);
  }
  return kept;
}

Status ColumnBinder::FindByNames(const RowReader& reader, const ColumnFinder& finder) {
  bool has_records = false;
  for (Slot& slot : slots_.all) {
    slot.columns.clear();
    slot.is_in_record = slot.kind == Slot::Kind::kFeature && has_records;
    if (slot.source) {
      TF_ASSIGN_OR_RETURN(slot.columns, ColumnsListed(finder, *slot.source));
    } else if (slot.kind == Slot::Kind::kExamples) {
      int column = finder.WithRole(ColumnRole::kRecord);
      if (column < 0) column = finder.WithRole(ColumnRole::kContents);
      if (column < 0) column = finder.Named(slot.wanted.name, false).value_or(-1);
      if (column >= 0 && CouldHoldMessages(reader.columns()[column])) slot.columns = {column};
    } else {
      TF_ASSIGN_OR_RETURN(const int column, finder.Named(slot.wanted.name, false));
      slot.columns = column >= 0 ? std::vector{column} : finder.Numbered(slot.wanted.name);
    }
    if (slot.kind == Slot::Kind::kExamples) has_records = !slot.columns.empty();
  }
  return OkStatus();
}

Status ColumnBinder::FindMainColumns(const RowReader& reader, const ColumnFinder& finder,
                                     const std::vector<int>& kept) {
  const int main = slots_.Main();
  if (main < 0 || slots_.all[main].source || slots_.all[main].is_in_record) return OkStatus();
  Slot& slot = slots_.all[main];
  if (const int contents = finder.WithRole(ColumnRole::kContents); contents >= 0) {
    slot.columns = {contents};
    return OkStatus();
  }
  if (slot.columns.empty() && !slot.guessed.empty() && reader.has_names()) {
    for (const std::string& name : slot.guessed) {
      TF_ASSIGN_OR_RETURN(slot.columns.emplace_back(), RequiredColumn(finder, name));
    }
    return OkStatus();
  }

  std::vector<int> taken;
  for (const Slot& other : slots_.all) {
    if (&other == &slot || other.columns.empty()) continue;
    if (other.kind != Slot::Kind::kExtra) return OkStatus();  // The file goes by names.
    std::ranges::copy(other.columns, std::back_inserter(taken));
  }
  const std::vector<int> with_kept = finder.Others(taken);
  std::ranges::copy(kept, std::back_inserter(taken));
  std::vector<int> others = finder.Others(taken);
  const int64_t size = WithoutBatch(slot.wanted.shape).num_elements();
  if (others.empty() || size == std::ssize(with_kept)) others = with_kept;
  if (!CouldTake(slot.wanted, reader, others)) return OkStatus();

  const auto is_prose = [&](int column) { return LooksLikeProse(reader.columns()[column]); };
  if (!slot.columns.empty()) {
    // An input x of three numbers takes the columns x, y and z.
    const bool is_first_of_several =
        slot.columns.size() == 1 && size > 1 && size == std::ssize(others) &&
        !CellFits(reader.columns()[slot.columns[0]].sample, slot.wanted.dtype,
                  WithoutBatch(slot.wanted.shape), reader.NumberStyleOf({}));
    if (!is_first_of_several) return OkStatus();
  } else if (slot.wanted.dtype == DT_STRING && std::ranges::none_of(others, is_prose) &&
             std::ranges::any_of(with_kept, is_prose)) {
    return OkStatus();
  }
  slot.columns = others;
  if (!reader.has_names()) return OkStatus();
  slot.guessed.clear();
  for (const int column : others) slot.guessed.push_back(reader.columns()[column].name);
  if (note_) {
    note_(StrCat("fed '", slot.wanted.name, "' the column", others.size() == 1 ? " " : "s ",
                 finder.Listing(others), "; --column chooses others"));
  }
  return OkStatus();
}

Status ColumnBinder::SettleUnfound(RowReader& reader, const ColumnFinder& finder,
                                   Slot& slot) const {
  const std::string& name = slot.wanted.name;
  const bool is_feature = slot.kind == Slot::Kind::kFeature;
  const bool has_default = slot.fallback || slot.wanted.default_value || is_feature;
  if (slot.is_in_record && !slot.fallback && !slots_.last_default) return OkStatus();
  if (!slot.is_in_record && (slot.is_required() || (!is_first_file_ && !has_default))) {
    const int64_t size = WithoutBatch(slot.wanted.shape).num_elements();
    return errors::NotFound("there is no column for '", name, "'",
                            size > 1 ? StrCat(", which takes ", size, " values") : "", "; ",
                            finder.DescribeAll(), "\nSay which it is with --column ",
                            ShellWord(name + (size > 1 ? "=COLUMN,COLUMN" : "=COLUMN")),
                            ", or give every row one value with --default ",
                            ShellWord(name + "=VALUE"));
  }
  // A scalar that rows could set would keep them from being run together.
  const bool may_come = has_default && (slot.fallback || slot.wanted.shape.dims() != 0);
  const int later = may_come ? reader.ExpectColumn(name) : -1;
  if (later >= 0) slot.columns = {later};
  if (is_first_file_ && !is_feature && !slot.fallback && later < 0) slot.is_fed = false;
  if (note_ && !slot.fallback && !slot.is_in_record) {
    note_(StrCat("there is no column for '", name, "', so it has the model's default"));
  }
  return OkStatus();
}

StatusOr<TableCell> ColumnBinder::FallbackFor(const Slot& slot, const std::string& column,
                                              int64_t part) {
  std::optional<std::string> text = slot.fallback;
  for (const auto& [name, value] : slots_.column_defaults) {
    if (FoldedName(name) != FoldedName(column)) continue;
    text = value;
    std::erase(unused_defaults_, name);
  }
  const bool is_for_model = slot.kind == Slot::Kind::kInput || slot.kind == Slot::Kind::kFeature;
  if (!text && !slot.wanted.is_optional && is_for_model) text = slots_.last_default;

  Tensor values = slot.wanted.default_value.value_or(Tensor());
  if (text) {
    TableCell typed;
    typed.Set(TableCell::Kind::kTyped, *text);
    const bool expects_list = WithoutSpaces(*text).starts_with('[');
    const StatusOr<Tensor> parsed = ValuesOfCell(typed, slot.wanted.dtype, {}, expects_list);
    TF_RETURN_IF_ERROR(
        errors::WithContext(parsed.status(), "the default of '", slot.wanted.name, "'"));
    values = *parsed;
  }
  TableCell cell;
  if (!values.IsInitialized()) return cell;
  const bool has_each = slot.columns.size() > 1 && values.NumElements() == std::ssize(slot.columns);
  cell.Set(has_each ? values.Reshaped({values.NumElements()}).SubSlice(part) : values);
  return cell;
}

StatusOr<std::unique_ptr<RowFeed>> ColumnBinder::MakeFeed(RowReader& reader, Slot& slot) {
  const RowInput& wanted = slot.wanted;
  const int64_t count = std::ssize(slot.columns);
  if (is_first_file_ && slot.kind == Slot::Kind::kInput) {
    const TableCell sample = count == 0 ? TableCell() : reader.columns()[slot.columns[0]].sample;
    slot.has_batch_axis = HasBatchAxis(wanted.shape, wanted.dtype, count, sample, number_style_);
  }
  ColumnFeedSpec spec = {.name = wanted.name,
                         .dtype = wanted.dtype,
                         .shape = slot.has_batch_axis ? WithoutBatch(wanted.shape) : wanted.shape,
                         .has_batch_axis = slot.has_batch_axis,
                         .may_be_absent = slot.kind == Slot::Kind::kFeature &&
                                          (wanted.is_optional || slot.is_in_record),
                         .number_style = number_style_,
                         .image_options = rules_.image_options,
                         .note = note_};
  if (slot.kind == Slot::Kind::kExamples) spec.shape = TensorShape();
  spec.image_options.range = wanted.pixel_range;
  if (count > 1 && spec.shape.IsFullyDefined() && spec.shape.num_elements() != count) {
    return errors::InvalidArgument("'", wanted.name, "' takes ", spec.shape.num_elements(),
                                   " of each row's values, but has ", count, " columns");
  }
  for (const int index : slot.columns) {
    const TableColumn& column = reader.columns()[index];
    TF_ASSIGN_OR_RETURN(TableCell fallback, FallbackFor(slot, column.name, std::ssize(spec.parts)));
    spec.parts.push_back({column.role == ColumnRole::kContents ? "" : column.name,
                          reader.Select(index), std::move(fallback)});
  }
  if (count == 0) {
    TF_ASSIGN_OR_RETURN(TableCell fallback, FallbackFor(slot, wanted.name, 0));
    spec.parts.push_back({wanted.name, -1, std::move(fallback)});
  }
  return std::make_unique<ColumnFeed>(std::move(spec));
}

StatusOr<BoundColumns> ColumnBinder::Bind(RowReader& reader) {
  const ColumnFinder finder(reader, slots_.Names());
  TF_ASSIGN_OR_RETURN(const std::vector<int> kept, FindKept(reader, finder));
  TF_RETURN_IF_ERROR(FindByNames(reader, finder));
  TF_RETURN_IF_ERROR(FindMainColumns(reader, finder, kept));
  TF_RETURN_IF_ERROR(CheckFound(finder));
  for (Slot& slot : slots_.all) {
    if (slot.columns.empty() && slot.is_fed && slot.kind != Slot::Kind::kExamples) {
      TF_RETURN_IF_ERROR(SettleUnfound(reader, finder, slot));
    }
  }

  number_style_ = reader.NumberStyleOf(ColumnsOfSingleNumbers(slots_));
  BoundColumns bound;
  for (const int column : kept) bound.kept.push_back(reader.Select(column));
  for (size_t i = 0; i < slots_.all.size(); ++i) {
    if (!slots_.all[i].is_fed || slots_.all[i].kind == Slot::Kind::kFeature) continue;
    const bool is_examples = slots_.all[i].kind == Slot::Kind::kExamples;
    TF_ASSIGN_OR_RETURN(bound.feeds.emplace_back(),
                        is_examples ? MakeExampleFeed(reader, i) : MakeFeed(reader, slots_.all[i]));
  }
  if (!unused_defaults_.empty()) {
    return errors::NotFound("--default: '", unused_defaults_.front(),
                            "' is no column that the model takes; it takes ",
                            StrJoin(slots_.Names(), ", "));
  }
  is_first_file_ = false;
  return bound;
}

Status ColumnBinder::CheckFound(const ColumnFinder& finder) const {
  bool has_only_defaults = true;
  for (const Slot& slot : slots_.all) {
    const bool is_found = !slot.columns.empty();
    const bool is_examples = slot.kind == Slot::Kind::kExamples;
    if (slot.kind != Slot::Kind::kExtra && (is_found || (slot.is_required() && !is_examples))) {
      has_only_defaults = false;
    }
    if (is_found && !slot.is_fed) {
      return errors::InvalidArgument("it has a column for '", slot.wanted.name,
                                     "', which the first file lacks; give this one first");
    }
    const std::vector<ExampleFeature>& features = slot.wanted.features;
    if (is_examples && !is_found &&
        (features.empty() || std::ranges::any_of(features, &ExampleFeature::is_sequence))) {
      return errors::InvalidArgument("columns cannot give the messages that '", slot.wanted.name,
                                     "' takes; give them as TFRecords");
    }
  }
  if (!has_only_defaults) return OkStatus();
  return errors::NotFound("there is no column for any of ", StrJoin(slots_.Names(), ", "), "; ",
                          finder.DescribeAll());
}

StatusOr<std::unique_ptr<RowFeed>> ColumnBinder::MakeExampleFeed(RowReader& reader, size_t index) {
  Slot& input = slots_.all[index];
  input.has_batch_axis = input.wanted.shape.dims() != 0;
  std::unique_ptr<RowFeed> record;
  if (!input.columns.empty()) {
    TF_ASSIGN_OR_RETURN(record, MakeFeed(reader, input));
  }
  std::vector<ExampleFeed::Feature> features;
  while (++index < slots_.all.size() && slots_.all[index].kind == Slot::Kind::kFeature) {
    Slot& slot = slots_.all[index];
    // A record has its features already.
    if (slot.is_in_record && !slot.source && !slot.fallback && !slots_.last_default) continue;
    TF_ASSIGN_OR_RETURN(std::unique_ptr<RowFeed> values, MakeFeed(reader, slot));
    features.push_back({slot.wanted.name, std::move(values)});
  }
  return std::make_unique<ExampleFeed>(WithoutBatch(input.wanted.shape), std::move(record),
                                       std::move(features));
}

}  // namespace graphrun
