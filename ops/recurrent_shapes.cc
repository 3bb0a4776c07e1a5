#include "ops/recurrent_shapes.h"

#include <algorithm>

namespace graphrun {

StatusOr<RecurrentSizes> RecurrentSizes::Find(const OpDef& def,
                                              absl::FunctionRef<SymbolicShape(int)> shape_of) {
  // x and the previous state come first, after the length of a sequence.
  const int first = def.inputs[0].name == "seq_len_max" ? 1 : 0;
  TF_ASSIGN_OR_RETURN(const SymbolicShape x, shape_of(first).WithRank("x", first + 2));
  TF_ASSIGN_OR_RETURN(const SymbolicShape state,
                      shape_of(first + 1).WithRank(def.inputs[first + 1].name, 2));
  RecurrentSizes sizes = {.batch = x[first], .inputs = x[first + 1], .cells = state[1]};
  if (first == 1) sizes.steps = x[0];
  if (IsKnownSize(state[0]) && !IsKnownSize(sizes.batch)) sizes.batch = state[0];
  for (int i = 0; i < std::ssize(def.inputs); ++i) {
    const std::string& name = def.inputs[i].name;
    const SymbolicShape shape = shape_of(i);
    if (name == "b" && shape.rank() == 1 && IsKnownSize(shape[0]) && !IsKnownSize(sizes.cells)) {
      sizes.cells = shape[0] / 4;
    }
    TF_ASSIGN_OR_RETURN(const Dims expected, sizes.SizesOf(name));
    TF_RETURN_IF_ERROR(shape.Expect(name, expected));
  }
  return sizes;
}

StatusOr<Dims> RecurrentSizes::SizesOf(std::string_view argument) const {
  // A gradient has the shape of its subject.
  if (argument.ends_with("_grad")) argument.remove_suffix(std::string_view("_grad").size());
  if (argument.starts_with("d_")) argument.remove_prefix(std::string_view("d_").size());
  const auto is_any_of = [argument](std::initializer_list<std::string_view> names) {
    return std::ranges::find(names, argument) != names.end();
  };
  int gates = 1;
  if (is_any_of({"w", "b", "dicfo"})) gates = 4;
  if (is_any_of({"w_ru", "b_ru", "r_bar_u_bar"})) gates = 2;
  TF_ASSIGN_OR_RETURN(const int64_t width, MultiplySizes(cells, gates));

  if (argument == "seq_len_max") return Dims();
  if (is_any_of({"wci", "wcf", "wco", "b", "b_ru", "b_c"})) return Dims{width};
  if (is_any_of({"w", "w_ru", "w_c"})) {
    TF_ASSIGN_OR_RETURN(const int64_t depth, AddSizes(inputs, cells));
    return Dims{depth, width};
  }
  Dims sizes = {batch, argument == "x" ? inputs : width};
  if (steps && !argument.ends_with("_prev")) sizes.insert(sizes.begin(), *steps);
  return sizes;
}

}  // namespace graphrun
