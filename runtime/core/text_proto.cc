#include "runtime/core/text_proto.h"

#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <climits>
#include <tuple>

#include "absl/strings/ascii.h"
#include "runtime/core/limit_errors.h"

namespace graphrun {
namespace {

class FirstError : public google::protobuf::io::ErrorCollector {
 public:
#if GOOGLE_PROTOBUF_VERSION < 4022000
  void AddError(int line, int column, const std::string& message) override {
#else
  void RecordError(int line, int column, std::string_view message) override {
#endif
    if (error) return;
    error = {line + 1, column + 1, std::string(message)};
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

std::string TextOnOneLine(const google::protobuf::Message& message) {
  google::protobuf::TextFormat::Printer printer;
  printer.SetSingleLineMode(true);
  std::string text;
  std::ignore = printer.PrintToString(message, &text);  // A string has room for all.
  absl::StripTrailingAsciiWhitespace(&text);
  return text;
}

}  // namespace graphrun
