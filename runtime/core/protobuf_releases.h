// What differs between the releases of protobuf that graphrun builds with.
#ifndef GRAPHRUN_RUNTIME_CORE_PROTOBUF_RELEASES_H_
#define GRAPHRUN_RUNTIME_CORE_PROTOBUF_RELEASES_H_

#include <google/protobuf/arena.h>
#include <google/protobuf/stubs/common.h>

namespace graphrun {

// Before release 26, Arena::Create would put the message's parts on the heap.
template <typename Message>
Message* NewMessage(google::protobuf::Arena* arena) {
  return Message::default_instance().New(arena);
}

#if GOOGLE_PROTOBUF_VERSION < 4022000
using ProtobufSilence = google::protobuf::LogSilencer;
#else
// Protobuf logs through Abseil, and to silence that would silence the host program too.
struct [[maybe_unused]] ProtobufSilence {};
#endif

}  // namespace graphrun

#endif  // GRAPHRUN_RUNTIME_CORE_PROTOBUF_RELEASES_H_
