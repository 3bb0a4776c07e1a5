// The CPU kernel of DecodeCSV. Each string is one record, in the format of RFC 4180.
#include <algorithm>

#include "kernels/data/csv_field.h"
#include "kernels/outputs.h"
#include "ops/text/string_shapes.h"
#include "runtime/io/csv_reader.h"

namespace graphrun {
namespace {

class DecodeCsvOp final : public OpKernel {
 public:
  explicit DecodeCsvOp(OpKernelConstruction* context)
      : OpKernel(context),
        has_quotes_(node().attrs.at("use_quote_delim").b()),
        missing_(node().attrs.at("na_value").s()),
        columns_(node().attrs.at("select_cols").ints()) {
    const std::string& delimiter = node().attrs.at("field_delim").s();
    OP_REQUIRES(context, delimiter.size() == 1,
                errors::InvalidArgument("field_delim must be one byte, found '", delimiter, "'"));
    delimiter_ = delimiter[0];
    const bool increase =
        std::ranges::adjacent_find(columns_, std::greater_equal()) == columns_.end();
    OP_REQUIRES(
        context,
        columns_.empty() || (increase && columns_[0] >= 0 && std::ssize(columns_) == num_outputs()),
        errors::InvalidArgument("select_cols must be ", num_outputs(),
                                " increasing column numbers, found ", StrJoin(columns_, ",")));
  }

  void Compute(OpKernelContext* context) override {
    const Tensor& records = context->input(0);
    for (int i = 0; i < num_outputs(); ++i) {
      OP_REQUIRES_OK(context, CheckCsvDefault(context->input(1 + i).shape()));
      OP_REQUIRES_OK(context, NewOutput(context, i, records.shape()).status());
    }
    for (int64_t i = 0; i < records.NumElements(); ++i)
      OP_REQUIRES_OK(context, errors::WithContext(DecodeRecord(context, i), "record ", i));
  }

 private:
  Status DecodeRecord(OpKernelContext* context, int64_t record) const {
    TF_ASSIGN_OR_RETURN(const std::vector<tstring> fields,
                        SelectedFields(context->input(0).data<tstring>()[record]));
    if (std::ssize(fields) != num_outputs())
      return errors::InvalidArgument("expected ", num_outputs(), " fields, found ", fields.size());
    for (int i = 0; i < num_outputs(); ++i) {
      const Status status = StoreCsvField(fields[i], missing_, context->input(1 + i),
                                          context->mutable_output(i), record);
      TF_RETURN_IF_ERROR(errors::WithContext(status, "field ", i));
    }
    return OkStatus();
  }

  // What follows the last selected field is not read. Line breaks before a field are skipped.
  StatusOr<std::vector<tstring>> SelectedFields(std::string_view text) const {
    std::vector<tstring> fields;
    fields.reserve(num_outputs());
    const bool ends_with_empty_field = text.ends_with(delimiter_);
    for (int64_t column = 0; columns_.empty() || fields.size() < columns_.size(); ++column) {
      const bool is_selected = columns_.empty() || columns_[fields.size()] == column;
      text.remove_prefix(std::min(text.find_first_not_of("\r\n"), text.size()));
      if (text.empty()) {
        if (is_selected && ends_with_empty_field) fields.emplace_back();
        break;
      }
      TF_ASSIGN_OR_RETURN(tstring field, TakeField(&text));
      if (!text.empty()) text.remove_prefix(1);
      if (is_selected) fields.push_back(std::move(field));
    }
    return fields;
  }

  // Leaves `text` at the delimiter that ends the field, or empty.
  StatusOr<tstring> TakeField(std::string_view* text) const {
    TF_ASSIGN_OR_RETURN(const CsvField field, TakeCsvField(text, {delimiter_, has_quotes_}));
    if (!text->empty() && text->front() != delimiter_) {
      return errors::InvalidArgument("an unquoted line break follows '", field.raw, "'");
    }
    if (has_quotes_ && !field.is_quoted && field.raw.find('"') != std::string_view::npos) {
      return errors::InvalidArgument("the unquoted field '", field.raw, "' has a quote");
    }
    return field.Text();
  }

  const bool has_quotes_;
  const std::string missing_;
  const DimsView columns_;  // Empty for all.
  char delimiter_ = ',';
};

REGISTER_KERNEL_BUILDER(Name("DecodeCSV").Device(DEVICE_CPU), DecodeCsvOp);

}  // namespace
}  // namespace graphrun
