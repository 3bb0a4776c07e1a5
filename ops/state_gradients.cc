// As in TensorFlow, no gradient flows into state, nor through ops that look up or parse values.
#include "ops/gradient_terms.h"

namespace graphrun::build {
namespace {

REGISTER_GRADIENTS({"Assign", "AssignAdd", "AssignSub", "StridedSliceAssign",
                    "DestroyTemporaryVariable", "ScatterUpdate", "ScatterAdd", "ScatterSub",
                    "ScatterMul", "ScatterDiv", "ScatterMin", "ScatterMax", "ScatterNdUpdate",
                    "ScatterNdAdd", "ScatterNdSub", "ScatterNdMin", "ScatterNdMax"},
                   nullptr);

REGISTER_GRADIENTS({"ApplyAdaMax",
                    "ApplyAdadelta",
                    "ApplyAdagrad",
                    "ApplyAdagradDA",
                    "ApplyAdagradV2",
                    "ApplyAdam",
                    "ApplyAddSign",
                    "ApplyCenteredRMSProp",
                    "ApplyFtrl",
                    "ApplyFtrlV2",
                    "ApplyGradientDescent",
                    "ApplyMomentum",
                    "ApplyPowerSign",
                    "ApplyProximalAdagrad",
                    "ApplyProximalGradientDescent",
                    "ApplyRMSProp",
                    "SparseApplyAdadelta",
                    "SparseApplyAdagrad",
                    "SparseApplyAdagradDA",
                    "SparseApplyAdagradV2",
                    "SparseApplyCenteredRMSProp",
                    "SparseApplyFtrl",
                    "SparseApplyFtrlV2",
                    "SparseApplyMomentum",
                    "SparseApplyProximalAdagrad",
                    "SparseApplyProximalGradientDescent",
                    "SparseApplyRMSProp"},
                   nullptr);

REGISTER_GRADIENTS({"LookupTableFind", "LookupTableFindV2", "LookupTableExportV2",
                    "MutableDenseHashTableV2"},
                   nullptr);

REGISTER_GRADIENTS({"ParseExample", "ParseExampleV2", "ParseSingleExample", "ParseSequenceExample",
                    "ParseSequenceExampleV2", "ParseSingleSequenceExample", "Bitcast"},
                   nullptr);

}  // namespace
}  // namespace graphrun::build
