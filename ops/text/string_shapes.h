// The shape arithmetic of string ops.
#ifndef GRAPHRUN_OPS_TEXT_STRING_SHAPES_H_
#define GRAPHRUN_OPS_TEXT_STRING_SHAPES_H_

#include "ops/shape_algebra.h"

namespace graphrun {

// Scalars go with any shape, and all other inputs have the same one.
StatusOr<SymbolicShape> StringJoinShape(const SymbolicShapes& inputs);

// The axes in the order given. One beyond the rank is OUT_OF_RANGE, as in TensorFlow.
StatusOr<Dims> ReduceJoinAxes(const IndexOperand& axes, int rank);
StatusOr<SymbolicShape> ReduceJoinShape(const SymbolicShape& input, const IndexOperand& axes,
                                        bool keep_dims);

StatusOr<SymbolicShape> SubstrShape(const SymbolicShape& input, const SymbolicShape& pos,
                                    const SymbolicShape& len);

// For the numbers of `dtype` that are decoded from strings of `bytes` bytes.
StatusOr<SymbolicShape> DecodedRawShape(const SymbolicShape& input, int64_t bytes, DataType dtype);
StatusOr<int64_t> PaddedRawBytes(const IndexOperand& fixed_length);

// Eight bytes for each row of `data`.
StatusOr<SymbolicShape> FingerprintShape(const SymbolicShape& data, const SymbolicShape& method);

// The shape of the strings that UnicodeEncode makes.
StatusOr<SymbolicShape> EncodedTextShape(const SymbolicShape& values, const SymbolicShape& splits);

// A default of DecodeCSV is a scalar or a vector, with at most one element.
Status CheckCsvDefault(const SymbolicShape& fallback);

}  // namespace graphrun

#endif  // GRAPHRUN_OPS_TEXT_STRING_SHAPES_H_
