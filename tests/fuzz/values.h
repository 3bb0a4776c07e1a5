// Random tensors and attrs: mostly small and plausible, and now and then at the edge of their type.
#ifndef GRAPHRUN_TESTS_FUZZ_VALUES_H_
#define GRAPHRUN_TESTS_FUZZ_VALUES_H_

#include <string>

#include "runtime/registry/op_def.h"
#include "tests/fuzz/dice.h"

namespace graphrun::fuzz {

int64_t DrawInt(Dice& dice);

// A dtype that a constant can have.
DataType DrawType(Dice& dice);

// It has few elements, though an empty one may have huge sizes.
TensorShape DrawShape(Dice& dice);
TensorShape MutateShape(const TensorShape& shape, Dice& dice);
bool IsModest(const TensorShape& shape);

Tensor DrawTensor(DataType dtype, const TensorShape& shape, Dice& dice);
Tensor MutateTensor(const Tensor& tensor, Dice& dice);

// Repeats or drops elements, and keeps as many of their values as `dtype` can hold.
Tensor Refit(const Tensor& tensor, DataType dtype, const TensorShape& shape, Dice& dice);

// The result need not be one that `attr` allows. Functions are those of op_program.h.
AttrValue DrawAttr(const AttrDef& attr, Dice& dice);
AttrValue MutateAttr(const AttrDef& attr, const AttrValue& value, Dice& dice);

}  // namespace graphrun::fuzz

#endif  // GRAPHRUN_TESTS_FUZZ_VALUES_H_
