// Finds the range of pixels that a model expects, from what it first does to them.
#ifndef GRAPHRUN_RUNTIME_INSPECT_PIXEL_RANGE_H_
#define GRAPHRUN_RUNTIME_INSPECT_PIXEL_RANGE_H_

#include <optional>

#include "runtime/executor/session.h"
#include "runtime/graph/dependencies.h"
#include "runtime/io/image/image_feed.h"

namespace graphrun {

// Follows `image` towards `endpoints`, through calls, branches, loops, casts, resizes and
// rearrangements, for as long as it is only scaled and shifted. Absent if that shows no range, or
// several. `session` is one of `graph`, and supplies the variables; nothing with an effect runs.
std::optional<PixelRange> FindPixelRange(const Graph& graph, const Session& session, Output image,
                                         Endpoints endpoints);

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_INSPECT_PIXEL_RANGE_H_
