#include "absl/algorithm/container.h"
#include "runtime/passes/packed_forms.h"
#include "runtime/registry/op_forms.h"

namespace graphrun {
namespace {

bool AllAre(DimsView values, int64_t value) {
  return absl::c_count(values, value) == std::ssize(values);
}

// The elements of a constant of this shape, unless one is negative or beyond any image.
std::optional<Dims> SmallIntegers(Output tensor, const TensorShape& shape) {
  constexpr int64_t kLimit = 1 << 20;
  std::optional<Dims> values = ConstantIntegers(tensor, shape);
  const auto is_small = [](int64_t value) { return value >= 0 && value <= kLimit; };
  return values && absl::c_all_of(*values, is_small) ? values : std::nullopt;
}

// Takes in the nodes around a convolution, from the inside out.
class ConvolutionMatcher {
 public:
  ConvolutionMatcher(Rewriter* rewriter, const StableValues& stable, const Node& convolution,
                     ConvolutionWindow window)
      : rewriter_(rewriter),
        stable_(stable),
        window_(std::move(window)),
        nodes_{{&convolution}, {convolution.input(0)}} {}

  PackedForm Match(const Constant& weights) && {
    AbsorbUnitAxis();
    const bool is_unpadded = !window_.pads_to_same && AllAre(window_.paddings, 0);
    const bool pads_with_zeros = is_unpadded && (AbsorbBlocks() || AbsorbPad());
    return {.op = ImageAxes() == 3 ? "_PackedConvolution3D" : "_PackedConvolution",
            .attrs = {{"weights", weights.Reshaped(window_.filter)},
                      {"channels", window_.channels},
                      {"strides", ListAttr(window_.strides)},
                      {"dilations", ListAttr(window_.dilations)},
                      {"paddings", ListAttr(window_.paddings)},
                      {"pads_to_same", window_.pads_to_same},
                      {"pads_with_zeros", pads_with_zeros},
                      {"num_margins", static_cast<int>(nodes_.inputs.size()) - 1}},
            .nodes = nodes_,
            .rank = window_.filter.dims(),
            .channels = {window_.filter.dim_sizes().back()}};
  }

 private:
  int64_t ImageAxes() const { return std::ssize(window_.strides); }

  // The node that makes the input, if it may be taken in; else null.
  const Node* Source() const {
    const Node& source = *nodes_.inputs[0].node;
    return MayJoin(source, nodes_.last()) && stable_.ContainsAll(source.inputs()) ? &source
                                                                                  : nullptr;
  }

  void TakeSource(const Node& source) {
    nodes_.members.insert(nodes_.members.begin(), &source);
    nodes_.inputs[0] = source.input(0);
  }

  static bool ReshapesByConstants(const Node* node) {
    return node != nullptr && node->trait<trait::Reshapes>() != nullptr &&
           std::all_of(node->inputs().begin() + 1, node->inputs().end(),
                       [](Output input) { return input.node->constant() != nullptr; });
  }

  // Whether `image` is `sequence` with a size of 1 at `axis`.
  bool IsLifted(Output sequence, Output image, int axis) const {
    const auto lower = rewriter_->InferredUpTo(*sequence.node).HandleOf(sequence).dims();
    const auto higher = rewriter_->InferredUpTo(*image.node).HandleOf(image).dims();
    if (lower.size() != 3 || higher.size() != 4 || higher[axis].value() != 1) return false;
    return AreSameSize(lower[0], higher[0]) && AreSameSize(lower[1], higher[3 - axis]) &&
           AreSameSize(lower[2], higher[3]);
  }

  // A sequence is convolved as an image of one row or one column.
  void AbsorbUnitAxis() {
    const Node* lift = Source();
    const Node* drop = SoleFollower(*rewriter_, nodes_.last());
    if (ImageAxes() != 2 || !ReshapesByConstants(lift) || !ReshapesByConstants(drop)) return;
    for (const int axis : {0, 1}) {
      const DimsView paddings = window_.paddings;
      if (window_.filter.dim_size(axis) != 1 || !AllAre(paddings.subspan(2 * axis, 2), 0) ||
          !IsLifted(lift->input(0), lift->output(0), axis + 1) ||
          !IsLifted(drop->output(0), drop->input(0), axis + 1)) {
        continue;
      }
      const int kept = 1 - axis;
      const DimsView filter = window_.filter.dim_sizes();
      window_.filter = TensorShape({filter[kept], filter[2], filter[3]});
      window_.strides = Dims{window_.strides[kept]};
      window_.dilations = Dims{window_.dilations[kept]};
      window_.paddings = Dims{paddings[2 * kept], paddings[2 * kept + 1]};
      TakeSource(*lift);
      nodes_.members.push_back(drop);
      return;
    }
  }

  bool AbsorbPad() {
    const Node* pad = Source();
    if (pad == nullptr || pad->op() != "Pad") return false;
    const std::optional<Dims> amounts = SmallIntegers(pad->input(1), {ImageAxes() + 2, 2});
    if (!amounts || !AllAre(DimsView(*amounts).first(2), 0) ||
        !AllAre(DimsView(*amounts).last(2), 0)) {
      return false;
    }
    window_.paddings.assign(amounts->begin() + 2, amounts->end() - 2);
    TakeSource(*pad);
    return true;
  }

  // BatchToSpaceND(convolution(SpaceToBatchND(x))) is how TensorFlow writes a dilated convolution.
  bool AbsorbBlocks() {
    const Node* to_batch = Source();
    const Node* to_space = SoleFollower(*rewriter_, nodes_.last());
    if (to_batch == nullptr || to_batch->op() != "SpaceToBatchND" || to_space == nullptr ||
        to_space->op() != "BatchToSpaceND" || !AllAre(window_.strides, 1) ||
        !AllAre(window_.dilations, 1)) {
      return false;
    }
    const std::optional<Dims> blocks = SmallIntegers(to_batch->input(1), {ImageAxes()});
    if (!blocks || blocks != SmallIntegers(to_space->input(1), {ImageAxes()}) ||
        absl::c_linear_search(*blocks, 0) ||
        !AbsorbMargins(*blocks, to_batch->input(0), to_batch->input(2), to_space->input(2))) {
      return false;
    }
    window_.dilations = *blocks;
    TakeSource(*to_batch);
    nodes_.members.push_back(to_space);
    return true;
  }

  // The padding is what is added before the convolution and not cropped after it. Where that
  // depends on sizes that are not known, the kernel works it out.
  bool AbsorbMargins(DimsView blocks, Output image, Output added, Output cropped) {
    const std::optional<Dims> before = SmallIntegers(added, {ImageAxes(), 2});
    const std::optional<Dims> after = SmallIntegers(cropped, {ImageAxes(), 2});
    const PartialTensorShape shape = rewriter_->ShapeOf(image);
    bool is_settled = before && after && shape.dims() == ImageAxes() + 2;
    Dims paddings;
    for (int i = 0; before && after && i < 2 * ImageAxes(); ++i) {
      paddings.push_back((*before)[i] - (*after)[i]);
      if (paddings.back() < 0) return false;
    }
    for (int axis = 0; is_settled && axis < ImageAxes(); ++axis) {
      const int64_t size = shape.dim_size(axis + 1);
      const int64_t reach = (window_.filter.dim_size(axis) - 1) * blocks[axis];
      const int64_t margins = (*before)[2 * axis] + (*before)[2 * axis + 1];
      is_settled = size >= 0 && size > reach - paddings[2 * axis] - paddings[2 * axis + 1] &&
                   (size % blocks[axis] + margins) % blocks[axis] == 0;
    }
    if (is_settled) {
      window_.paddings = paddings;
      return true;
    }
    if (added.dtype() != DT_INT32 || cropped.dtype() != DT_INT32) return false;
    nodes_.inputs.insert(nodes_.inputs.end(), {added, cropped});
    return true;
  }

  Rewriter* rewriter_;
  const StableValues& stable_;
  ConvolutionWindow window_;
  FusedNodes nodes_;
};

}  // namespace

std::optional<PackedForm> MatchPackedConvolution(Rewriter* rewriter, const StableValues& stable,
                                                 const Node& node) {
  const auto* convolution = node.trait<trait::Convolution>();
  if (convolution == nullptr || !IsFusible(node) || node.num_inputs() != 2) return std::nullopt;
  const Constant* weights = WeightsOf(node.input(1));
  if (weights == nullptr) return std::nullopt;
  std::optional<ConvolutionWindow> window = convolution->window(*node.info(), weights->shape());
  if (!window) return std::nullopt;
  return ConvolutionMatcher(rewriter, stable, node, *std::move(window)).Match(*weights);
}

}  // namespace graphrun
