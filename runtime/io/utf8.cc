#include "runtime/io/utf8.h"

#include <iconv.h>
#include <unistr.h>

#include "absl/cleanup/cleanup.h"

namespace graphrun {

size_t FindInvalidUtf8(std::string_view text) {
  const auto* const start = reinterpret_cast<const uint8_t*>(text.data());
  const uint8_t* const fault = u8_check(start, text.size());
  return fault == nullptr ? std::string_view::npos : fault - start;
}

const ByteOrderMark* FindByteOrderMark(std::string_view text) {
  // The mark of UTF-32LE starts with that of UTF-16LE, and so comes before it.
  static constexpr ByteOrderMark kMarks[] = {{"\xef\xbb\xbf", "UTF-8"},
                                             {{"\xff\xfe\0\0", 4}, "UTF-32LE"},
                                             {{"\0\0\xfe\xff", 4}, "UTF-32BE"},
                                             {"\xff\xfe", "UTF-16LE"},
                                             {"\xfe\xff", "UTF-16BE"}};
  for (const ByteOrderMark& mark : kMarks) {
    if (text.starts_with(mark.bytes)) return &mark;
  }
  return nullptr;
}

StatusOr<std::string> ToUtf8(std::string_view text, const char* encoding) {
  std::string_view rest = text;
  TF_ASSIGN_OR_RETURN(std::string result, TakeAsUtf8(&rest, encoding));
  if (rest.empty()) return result;
  return errors::InvalidArgument("it starts as ", encoding, " text, but byte ",
                                 text.size() - rest.size(), " of that is not");
}

StatusOr<std::string> TakeAsUtf8(std::string_view* text, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    return errors::Unimplemented("this system cannot convert ", encoding, "; save it as UTF-8");
  }
  const absl::Cleanup close_converter = [converter] { iconv_close(converter); };
  std::string result(text->size() + text->size() / 2, '\0');
  char* in = const_cast<char*>(text->data());
  char* out = result.data();
  size_t in_left = text->size();
  size_t out_left = result.size();
  iconv(converter, &in, &in_left, &out, &out_left);
  text->remove_prefix(text->size() - in_left);
  result.resize(result.size() - out_left);
  return result;
}

}  // namespace graphrun
