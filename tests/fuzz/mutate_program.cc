#include "tests/fuzz/mutate_program.h"

#include "runtime/io/number.h"
#include "tests/fuzz/values.h"

namespace graphrun::fuzz {
namespace {

std::vector<Tensor*> ConstantsOf(OpProgram& program) {
  std::vector<Tensor*> constants;
  for (OpCall& call : program) {
    for (Operand& operand : call.operands) {
      if (operand.constant.IsInitialized()) constants.push_back(&operand.constant);
    }
  }
  return constants;
}

void ReplaceElements(Tensor& integers, int64_t before, int64_t after) {
  const DataType dtype = integers.dtype();
  const int64_t value = dtype == DT_INT32 ? static_cast<int32>(after) : after;
  for (int64_t i = 0; i < integers.NumElements(); ++i) {
    if (GetNumber(integers, i) == Number(before)) std::ignore = SetNumber(integers, i, value);
  }
}

// Operands that agreed in a size still do. So the call gets past its checks, to the arithmetic.
void ReplaceSize(const std::vector<Tensor*>& constants, Dice& dice) {
  const TensorShape old = dice.Among(constants)->shape();
  const TensorShape changed = MutateShape(old, dice);
  if (changed.dims() != old.dims()) return;
  absl::flat_hash_map<int64_t, int64_t> sizes;
  for (int axis = 0; axis < old.dims(); ++axis) {
    if (old.dim_size(axis) != changed.dim_size(axis))
      sizes[old.dim_size(axis)] = changed.dim_size(axis);
  }
  const bool in_values_too = dice.OneIn(2);
  for (Tensor* constant : constants) {
    const bool may_spell_sizes = constant->dtype() == DT_INT32 || constant->dtype() == DT_INT64;
    TensorShape shape = constant->shape();
    for (int axis = 0; axis < shape.dims() && !(may_spell_sizes && dice.OneIn(2)); ++axis) {
      const auto found = sizes.find(shape.dim_size(axis));
      if (found != sizes.end() && !dice.OneIn(8)) shape.set_dim(axis, found->second);
    }
    if (!IsModest(shape)) continue;
    *constant = Refit(*constant, constant->dtype(), shape, dice);
    for (int axis = 0; axis < old.dims() && may_spell_sizes && in_values_too; ++axis) {
      ReplaceElements(*constant, old.dim_size(axis), changed.dim_size(axis));
    }
  }
}

void MutateAnAttr(OpCall& call, Dice& dice) {
  const AttrDef& attr = dice.Among(call.op->def.attrs);
  const AttrValue* old = call.attrs.Find(attr.name);
  const bool can_change = old != nullptr && old->Is(attr.kind, attr.is_list) && !dice.OneIn(6);
  call.attrs.Set(attr.name, can_change ? MutateAttr(attr, *old, dice) : DrawAttr(attr, dice));
}

// Names that are close in the alphabet are often those of one family.
const RegisteredOp* OpNear(const RegisteredOp* op, Dice& dice) {
  const auto& ops = CallableOps();
  if (dice.OneIn(3)) return dice.Among(ops);
  const int64_t at = absl::c_find(ops, op) - ops.begin() + dice.Between(-10, 10);
  return ops[std::clamp<int64_t>(at, 0, std::ssize(ops) - 1)];
}

OpCall WithOp(const OpCall& call, const RegisteredOp* op) {
  OpCall result{op, {}, call.operands};
  for (const auto& [name, value] : call.attrs) {
    if (op->def.FindAttr(name) != nullptr) result.attrs.Set(name, value);
  }
  return result;
}

}  // namespace

void MutateArguments(OpProgram& program, Dice& dice) {
  const std::vector<Tensor*> constants = ConstantsOf(program);
  OpCall& call = dice.OneIn(2) ? program.back() : dice.Among(program);
  if (constants.empty() || dice.OneIn(3)) {
    if (!call.op->def.attrs.empty()) MutateAnAttr(call, dice);
  } else if (dice.OneIn(4)) {
    ReplaceSize(constants, dice);
  } else if (Tensor* constant = dice.Among(constants); dice.OneIn(10)) {
    *constant = Refit(*constant, constant->dtype(), dice.Among(constants)->shape(), dice);
  } else {
    *constant = MutateTensor(*constant, dice);
  }
}

void MutateProgram(OpProgram& program, Dice& dice) {
  if (program.empty() || dice.OneIn(100)) {
    program = {{dice.Among(CallableOps())}};
    return;
  }
  const auto index = static_cast<int>(dice.Below(std::ssize(program)));
  OpCall& call = program[index];
  if (dice.OneIn(15)) {
    call = WithOp(call, OpNear(call.op, dice));
  } else if (dice.OneIn(15)) {
    OpCall consumer = WithOp(call, OpNear(call.op, dice));
    // It reads the same variable or table, or else the result.
    if (consumer.operands.empty() || consumer.operands[0].call < 0 || dice.OneIn(2)) {
      consumer.operands.resize(std::max<size_t>(consumer.operands.size(), 1));
      consumer.operands[0] = {.call = index};
    }
    program.push_back(std::move(consumer));
  } else if (!call.operands.empty() && index > 0 && dice.OneIn(20)) {
    dice.Among(call.operands) = {.call = static_cast<int>(dice.Below(index)),
                                 .output = dice.OneOf({0, 0, 0, 1, 2})};
  } else if (program.size() > 1 && dice.OneIn(20)) {
    program.pop_back();
  } else {
    do {
      MutateArguments(program, dice);
    } while (dice.OneIn(2));
  }
}

}  // namespace graphrun::fuzz
