// Turns a recording into what an input of a model takes.
#ifndef GRAPHRUN_RUNTIME_IO_AUDIO_FEED_H_
#define GRAPHRUN_RUNTIME_IO_AUDIO_FEED_H_

#include <string_view>

#include "runtime/core/tensor.h"
#include "runtime/core/warning.h"

namespace graphrun {

// Whether the first axis of such an input counts recordings, rather than samples.
bool HoldsBatchOfRecordings(const PartialTensorShape& shape);

// The samples of a WAV file, for one recording of the shape [samples] or [samples, channels]: from
// -1 to 1 for a floating dtype, and as they are stored for int16. Channels are averaged where one
// is wanted. A fixed length is met by cutting, or by adding silence. `note` hears of that and of
// the rate, in the same words for like files.
StatusOr<Tensor> DecodeAudioFeed(std::string_view bytes, DataType dtype,
                                 const PartialTensorShape& shape, const WarningHandler& note = {});

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_IO_AUDIO_FEED_H_
