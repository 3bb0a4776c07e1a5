// A plugin whose second op has a mistake in a spec.
#include "tensorflow/core/framework/op.h"

REGISTER_OP("SoundNeighbour").Output("y: float");
REGISTER_OP("Misspelt").Input("x: flaot");
