#include "runtime/io/model_text.h"

#include "graphrun/proto/meta_graph.pb.h"

namespace graphrun {
namespace {

namespace protobuf = google::protobuf;

class AnyTypeFinder : public protobuf::TextFormat::Finder {
 public:
  explicit AnyTypeFinder(UnknownText unknown) : unknown_(unknown) {}

  const protobuf::Descriptor* FindAnyType(const protobuf::Message& /*any*/,
                                          const std::string& /*prefix*/,
                                          const std::string& name) const override {
    if (name == "tensorflow.AssetFileDef") return proto::AssetFileDef::descriptor();
    if (name == "tensorflow.serving.AssetFile") return proto::AssetFile::descriptor();
    if (name == "tensorflow.serving.Signatures") return proto::Signatures::descriptor();
    return unknown_ == UnknownText::kSkip ? proto::Skipped::descriptor() : nullptr;
  }

 private:
  UnknownText unknown_;
};

}  // namespace

std::optional<TextProtoError> ParseModelText(std::string_view text, protobuf::Message* message,
                                             UnknownText unknown) {
  const AnyTypeFinder finder(unknown);
  return ParseTextProto(text, message, &finder, unknown == UnknownText::kSkip);
}

}  // namespace graphrun
