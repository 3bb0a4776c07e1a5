// The ops on a SentencePiece model, which the library of that name runs.
#include <algorithm>
#include <mutex>

#include "kernels/function_kernel.h"
#include "modules/text/load_piece_model.h"
#include "modules/text/tokens.h"
#include "runtime/registry/kernel_environment.h"
#include "runtime/registry/resource_handle.h"

namespace graphrun::text {
namespace {

class PieceResource final : public Resource {
 public:
  static constexpr std::string_view kKind = "SentencePiece model";

  // The first node to ask for a name decides what it stands for.
  Status LoadOnce(const std::string& serialized) {
    std::call_once(has_tried_, [&] { model_ = LoadPieceModel(serialized); });
    return model_.status();
  }

  const PieceModel& model() const { return **model_; }

 private:
  std::once_flag has_tried_;
  StatusOr<std::unique_ptr<PieceModel>> model_;
};

class NewPieceModelOp final : public OpKernel {
 public:
  explicit NewPieceModelOp(OpKernelConstruction* context)
      : OpKernel(context), resources_(EnvironmentOf(context).resources) {}

  void Compute(OpKernelContext* context) override {
    const std::string& container = AttrOf(*context, "container").s();
    const std::string& shared_name = AttrOf(*context, "shared_name").s();
    const std::string& key = shared_name.empty() ? name() : shared_name;
    const auto resource = resources_->LookupOrCreate<PieceResource>(container, key);
    OP_REQUIRES_OK(context, resource->LoadOnce(AttrOf(*context, "model").s()));
    context->set_output(0, MakeHandle(resource, container, key));
  }

 private:
  ResourceStore* resources_;
};

StatusOr<const PieceModel*> PieceModelOf(const OpKernelContext& context) {
  TF_ASSIGN_OR_RETURN(const PieceResource* resource, ResourceOf<PieceResource>(context.input(0)));
  return &resource->model();
}

Status CheckPieceId(const PieceModel& model, int id) {
  if (id >= 0 && id < model.size()) return OkStatus();
  return errors::OutOfRange("the id ", id, " is not in a vocabulary of ", model.size());
}

// The library has these as options of the model, which concurrent runs would share.
struct EndMarks {
  // `input` is the position of add_bos.
  static StatusOr<EndMarks> Of(const OpKernelContext& context, int input, const PieceModel& model) {
    EndMarks marks;
    TF_ASSIGN_OR_RETURN(marks.adds_start, ScalarInput<bool>(context, input, "add_bos"));
    TF_ASSIGN_OR_RETURN(marks.adds_end, ScalarInput<bool>(context, input + 1, "add_eos"));
    TF_ASSIGN_OR_RETURN(marks.reverses, ScalarInput<bool>(context, input + 2, "reverse"));
    if ((marks.adds_start && model.start_id() < 0) || (marks.adds_end && model.end_id() < 0))
      return errors::InvalidArgument("the model has no piece for add_bos or add_eos to add");
    return marks;
  }

  // As in TensorFlow Text, both marks have the offset 0.
  void Apply(const PieceModel& model, std::vector<Piece>& pieces) const {
    if (adds_start)
      pieces.insert(pieces.begin(), {model.start_id(), model.PieceOf(model.start_id())});
    if (adds_end) pieces.push_back({model.end_id(), model.PieceOf(model.end_id())});
    if (reverses) std::ranges::reverse(pieces);
  }

  bool adds_start = false;
  bool adds_end = false;
  bool reverses = false;
};

// nbest_size and alpha are scalars, or have an element for each string.
Status CheckSampling(const OpKernelContext& context, bool gives_all_best) {
  for (const int input : {2, 3}) {
    const Tensor& values = context.input(input);
    if (values.dims() == 0 || values.shape() == TensorShape{context.input(1).NumElements()})
      continue;
    return errors::InvalidArgument(
        input == 2 ? "nbest_size" : "alpha",
        " must be a scalar or have an element for each string, but has the shape ", values.shape());
  }
  const Tensor& best = context.input(2);
  if (gives_all_best && (best.dims() != 0 || *best.data<int32>() < 1))
    return errors::InvalidArgument("with return_nbest, nbest_size must be one positive number");
  return OkStatus();
}

template <typename T>
T ElementOrScalar(const Tensor& values, int64_t index) {
  return values.data<T>()[values.dims() == 0 ? 0 : index];
}

Status SentencepieceTokenize(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const PieceModel* const model, PieceModelOf(*context));
  TF_ASSIGN_OR_RETURN(const EndMarks marks, EndMarks::Of(*context, 4, *model));
  const bool gives_all_best = AttrOf(*context, "return_nbest").b();
  const bool gives_ids = context->expected_output_dtype(0) == DT_INT32;
  TF_RETURN_IF_ERROR(CheckSampling(*context, gives_all_best));
  const Tensor& best = context->input(2);
  const Tensor& alpha = context->input(3);
  const auto tokenize = [&](int64_t index, std::string_view text, Tokens& tokens) {
    const EncodeOptions options{ElementOrScalar<int32>(best, index),
                                ElementOrScalar<float>(alpha, index), gives_all_best};
    std::vector<std::vector<Piece>> ways;
    const std::string fault = model->Encode(text, options, &ways);
    if (!fault.empty()) return errors::InvalidArgument("string ", index, ": ", fault);
    for (std::vector<Piece>& way : ways) {
      if (&way != ways.data()) tokens.EndRow();
      marks.Apply(*model, way);
      for (Piece& piece : way) {
        tokens.ids.push_back(piece.id);
        tokens.AddSpan(piece.start, piece.end);
        if (!gives_ids) tokens.pieces.push_back(std::move(piece.text));
      }
    }
    return OkStatus();
  };
  TF_ASSIGN_OR_RETURN(TokenRows rows, TokenRows::Of(context->input(1), 500, tokenize));
  TF_RETURN_IF_ERROR(gives_ids ? rows.Write(&Tokens::ids, context, 0)
                               : rows.MovePiecesTo(context, 0));
  TF_RETURN_IF_ERROR(rows.WriteSplits(context, 1));
  if (context->num_outputs() == 2) return OkStatus();
  TF_RETURN_IF_ERROR(rows.Write(&Tokens::starts, context, 2));
  return rows.Write(&Tokens::ends, context, 3);
}

Status SentencepieceDetokenize(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const PieceModel* const model, PieceModelOf(*context));
  const Tensor& values = context->input(1);
  TF_ASSIGN_OR_RETURN(const Dims splits, ReadSplits(context->input(2), values.NumElements()));
  TF_ASSIGN_OR_RETURN(const EndMarks marks, EndMarks::Of(*context, 3, *model));
  Tensor* output = nullptr;
  TF_RETURN_IF_ERROR(context->allocate_output(0, {std::ssize(splits) - 1}, &output));
  for (size_t row = 0; row + 1 < splits.size(); ++row) {
    std::vector<std::string_view> pieces;
    for (int64_t i = splits[row]; i < splits[row + 1]; ++i) {
      if (values.dtype() == DT_STRING) {
        pieces.push_back(values.data<tstring>()[i]);
      } else {
        TF_RETURN_IF_ERROR(CheckPieceId(*model, values.data<int32>()[i]));
        pieces.push_back(model->PieceOf(values.data<int32>()[i]));
      }
    }
    if (marks.reverses) std::ranges::reverse(pieces);
    const std::string fault = model->Decode(pieces, output->data<tstring>() + row);
    if (!fault.empty()) return errors::InvalidArgument("row ", row, ": ", fault);
  }
  return OkStatus();
}

Status SentencepieceVocabSize(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const PieceModel* const model, PieceModelOf(*context));
  context->set_output(0, Tensor::Scalar<int32>(model->size()));
  return OkStatus();
}

// From ids to pieces, or back.
Status SentencepieceLookUp(OpKernelContext* context) {
  TF_ASSIGN_OR_RETURN(const PieceModel* const model, PieceModelOf(*context));
  const Tensor& input = context->input(1);
  Tensor* output = nullptr;
  TF_RETURN_IF_ERROR(context->allocate_output(0, input.shape(), &output));
  for (int64_t i = 0; i < input.NumElements(); ++i) {
    if (input.dtype() == DT_STRING) {
      output->data<int32>()[i] = model->IdOf(input.data<tstring>()[i]);
    } else {
      TF_RETURN_IF_ERROR(CheckPieceId(*model, input.data<int32>()[i]));
      output->data<tstring>()[i] = model->PieceOf(input.data<int32>()[i]);
    }
  }
  return OkStatus();
}

REGISTER_KERNEL_BUILDER(Name("SentencepieceOp").Device(DEVICE_CPU), NewPieceModelOp);
REGISTER_CPU_FUNCTION(SentencepieceTokenize, "SentencepieceTokenizeOp",
                      "SentencepieceTokenizeWithOffsetsOp");
REGISTER_CPU_FUNCTION(SentencepieceDetokenize, "SentencepieceDetokenizeOp");
REGISTER_CPU_FUNCTION(SentencepieceVocabSize, "SentencepieceVocabSizeOp");
REGISTER_CPU_FUNCTION(SentencepieceLookUp, "SentencepieceIdToStringOp",
                      "SentencepieceStringToIdOp");

}  // namespace
}  // namespace graphrun::text
