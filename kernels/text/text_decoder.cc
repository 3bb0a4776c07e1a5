#include "kernels/text/text_decoder.h"

#include <iconv.h>
#include <unistr.h>

#include <algorithm>
#include <cerrno>
#include <memory>

#include "absl/strings/ascii.h"

namespace graphrun {
namespace {

std::vector<DecodedCharacter> DecodeUtf8(std::string_view text) {
  constexpr int kIncomplete = -2;
  std::vector<DecodedCharacter> characters;
  const auto* const bytes = reinterpret_cast<const uint8_t*>(text.data());
  for (size_t offset = 0; offset < text.size();) {
    const size_t left = text.size() - offset;
    ucs4_t code_point = 0;
    const int length = u8_mbtoucr(&code_point, bytes + offset, left);
    characters.push_back(
        {length > 0 ? static_cast<int32_t>(code_point) : DecodedCharacter::kMalformed,
         static_cast<int64_t>(offset)});
    size_t used = std::max(length, 1);
    while (length < 0 && used < left &&
           u8_mbtoucr(&code_point, bytes + offset, used + 1) == kIncomplete) {
      ++used;
    }
    offset += used;
  }
  return characters;
}

// `unit` is the number of bytes to skip where they are malformed.
std::vector<DecodedCharacter> DecodeWithIconv(iconv_t converter, size_t unit,
                                              std::string_view text) {
  std::vector<DecodedCharacter> characters;
  for (size_t offset = 0; offset < text.size();) {
    char* next = const_cast<char*>(text.data()) + offset;
    size_t left = text.size() - offset;
    int32_t code_point = DecodedCharacter::kMalformed;
    char* out = reinterpret_cast<char*>(&code_point);
    size_t room = sizeof(code_point);
    const bool stopped = iconv(converter, &next, &left, &out, &room) == static_cast<size_t>(-1);
    size_t end = text.size() - left;
    if (room != 0) {
      if (!stopped) break;  // Nothing was left but a byte order mark or a shift.
      end = errno == EINVAL ? text.size() : end + unit;
    }
    characters.push_back({code_point, static_cast<int64_t>(offset)});
    // Some converters hand out the second character of a pair without reading on.
    if (characters.size() > 2 * text.size()) break;
    offset = end;
  }
  return characters;
}

}  // namespace

StatusOr<std::vector<DecodedCharacter>> DecodeText(std::string_view encoding,
                                                   std::string_view text) {
  std::string name;
  for (const char c : encoding) {
    if (absl::ascii_isalnum(c)) name += absl::ascii_toupper(c);
  }
  if (name == "UTF8") return DecodeUtf8(text);

  const size_t unit = name.starts_with("UTF16") ? 2 : name.starts_with("UTF32") ? 4 : 1;
  // Without a byte order mark, iconv would assume the machine's order.
  const bool has_mark = text.starts_with("\xFF\xFE") || text.substr(0, unit).ends_with("\xFE\xFF");
  if ((name == "UTF16" || name == "UTF32") && !has_mark) name += "BE";
  if (unit > 1) name.insert(3, "-");  // Only glibc's iconv does without.
  // To iconv, a slash starts options, and no name at all means the locale's encoding.
  if (!name.empty() && encoding.find('/') == std::string_view::npos) {
    for (const std::string& spelling : {name, std::string(encoding)}) {
      const iconv_t converter = iconv_open("UTF-32LE", spelling.c_str());
      if (converter == reinterpret_cast<iconv_t>(-1)) continue;
      const std::unique_ptr<void, int (*)(iconv_t)> closer(converter, iconv_close);
      return DecodeWithIconv(converter, unit, text);
    }
  }
  return errors::InvalidArgument("there is no encoding '", encoding, "'");
}

}  // namespace graphrun
