#include "ops/nn/recurrent_shapes.h"

#include <algorithm>

#include "ops/shape_algebra.h"

namespace graphrun {
namespace {

// What the name of an argument says about its shape.
class RecurrentArgument {
 public:
  // A gradient has the shape of its subject.
  explicit RecurrentArgument(std::string_view name) : name_(name) {
    if (name_.ends_with("_grad")) name_.remove_suffix(std::string_view("_grad").size());
    if (name_.starts_with("d_")) name_.remove_prefix(std::string_view("d_").size());
  }

  bool IsLength() const { return name_ == "seq_len_max"; }
  bool IsInput() const { return name_ == "x"; }
  bool IsFirstState() const { return name_.ends_with("_prev"); }
  bool IsVector() const { return IsAnyOf({"wci", "wcf", "wco", "b", "b_ru", "b_c"}); }
  bool IsWeights() const { return IsAnyOf({"w", "w_ru", "w_c"}); }

  int Gates() const {
    if (IsAnyOf({"w", "b", "dicfo"})) return 4;
    return IsAnyOf({"w_ru", "b_ru", "r_bar_u_bar"}) ? 2 : 1;
  }

 private:
  bool IsAnyOf(std::initializer_list<std::string_view> names) const {
    return std::ranges::find(names, name_) != names.end();
  }

  std::string_view name_;
};

// Fills in the sizes that are still unknown from an argument whose shape fits them.
void LearnSizes(const RecurrentArgument& argument, const SymbolicShape& shape,
                RecurrentSizes* sizes) {
  if (!shape.has_rank() || argument.IsLength()) return;
  const auto learn = [](int64_t found, int64_t* size) { std::ignore = MergeSize(found, size); };
  const int64_t width = SizeFromEnd(shape, 1);
  if (IsKnownSize(width) || argument.Gates() == 1) {
    learn(width / argument.Gates(), argument.IsInput() ? &sizes->inputs : &sizes->cells);
  }
  if (argument.IsWeights()) {
    if (IsKnownSize(sizes->cells) && shape[0] >= sizes->cells)
      learn(shape[0] - sizes->cells, &sizes->inputs);
  } else if (!argument.IsVector()) {
    learn(SizeFromEnd(shape, 2), &sizes->batch);
    if (sizes->steps && !argument.IsFirstState()) learn(shape[0], &*sizes->steps);
  }
}

}  // namespace

StatusOr<RecurrentSizes> RecurrentSizes::Find(const OpDef& def,
                                              absl::FunctionRef<SymbolicShape(int)> shape_of) {
  RecurrentSizes sizes;
  if (RecurrentArgument(def.inputs[0].name).IsLength()) sizes.steps = kUnknownDim;
  for (int i = 0; i < std::ssize(def.inputs); ++i) {
    const std::string& name = def.inputs[i].name;
    const SymbolicShape shape = shape_of(i);
    TF_ASSIGN_OR_RETURN(const Dims expected, sizes.SizesOf(name));
    TF_RETURN_IF_ERROR(shape.Expect(name, expected));
    LearnSizes(RecurrentArgument(name), shape, &sizes);
  }
  return sizes;
}

StatusOr<Dims> RecurrentSizes::SizesOf(std::string_view name) const {
  const RecurrentArgument argument(name);
  TF_ASSIGN_OR_RETURN(const int64_t width, MultiplySizes(cells, argument.Gates()));
  if (argument.IsLength()) return Dims();
  if (argument.IsVector()) return Dims{width};
  if (argument.IsWeights()) {
    TF_ASSIGN_OR_RETURN(const int64_t depth, AddSizes(inputs, cells));
    return Dims{depth, width};
  }
  Dims sizes = {batch, argument.IsInput() ? inputs : width};
  if (steps && !argument.IsFirstState()) sizes.insert(sizes.begin(), *steps);
  return sizes;
}

}  // namespace graphrun
