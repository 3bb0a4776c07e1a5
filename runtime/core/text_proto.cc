#include "runtime/core/text_proto.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <climits>

#include "runtime/core/limit_errors.h"

namespace graphrun {
namespace {

class FirstError : public google::protobuf::io::ErrorCollector {
 public:
  void AddError(int line, int column, const std::string& message) override {
    if (error) return;
    error = {line + 1, column + 1, message};
    if (message.starts_with("Message is too deep")) {
      error->message = StrCat("messages are nested too deeply; ", DescribeLimit(Limit::kNesting));
    }
  }

  std::optional<TextProtoError> error;
};

}  // namespace

std::optional<TextProtoError> ParseTextProto(std::string_view text,
                                             google::protobuf::Message* message,
                                             const google::protobuf::TextFormat::Finder* finder,
                                             bool skips_unknown) {
  if (text.size() > INT_MAX) return TextProtoError{.message = "the text is longer than 2 GB"};
  FirstError collector;
  google::protobuf::TextFormat::Parser parser;
  parser.RecordErrorsTo(&collector);
  parser.SetFinder(finder);
  parser.AllowUnknownField(skips_unknown);
  parser.SetRecursionLimit(static_cast<int>(GetLimit(Limit::kNesting)));
  google::protobuf::io::ArrayInputStream input(text.data(), static_cast<int>(text.size()));
  if (parser.Parse(&input, message)) return std::nullopt;
  return collector.error.value_or(TextProtoError{.message = "the text is malformed"});
}

}  // namespace graphrun
