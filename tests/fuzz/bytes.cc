#include "tests/fuzz/bytes.h"

#include <vector>

#include "runtime/io/little_endian.h"
#include "runtime/io/wire_format.h"
#include "tests/fuzz/values.h"

namespace graphrun::fuzz {
namespace {

constexpr int kMostDepth = 12;

struct Field : WireField {
  std::string_view encoded;
};

// None unless all of `bytes` are fields.
std::vector<Field> SplitFields(std::string_view bytes) {
  std::vector<Field> fields;
  while (!bytes.empty()) {
    const std::string_view before = bytes;
    const std::optional<WireField> field = TakeField(&bytes);
    if (!field) return {};
    fields.push_back({*field, before.substr(0, before.size() - bytes.size())});
  }
  return fields;
}

// A payload at about this depth. Put in another's place, it rewires a node or changes its op.
std::string_view AnyPayload(std::string_view bytes, int depth, Dice& dice) {
  for (int64_t levels = depth + dice.Below(2); levels > 0; --levels) {
    const std::vector<Field> fields = SplitFields(bytes);
    if (fields.empty()) break;
    bytes = dice.Among(fields).payload.value_or(bytes);
  }
  return bytes;
}

std::string MutateNumberField(const Field& field, Dice& dice) {
  std::string_view value = field.encoded;
  const uint64_t key = TakeVarint(&value).value_or(0);
  std::string encoded(field.encoded);
  if (key % 8 != 0) {
    encoded.back() = static_cast<char>(dice.Below(256));
    return encoded;
  }
  encoded.resize(encoded.size() - value.size());
  const uint64_t nudged = TakeVarint(&value).value_or(0) + dice.Between(-2, 2);
  AppendVarint(dice.OneIn(3) ? nudged : DrawInt(dice), &encoded);
  return encoded;
}

std::string MutateWithin(std::string_view bytes, std::string_view whole, int depth, Dice& dice) {
  const std::vector<Field> fields = SplitFields(bytes);
  if (fields.empty() || depth == kMostDepth) return MutateBytes(bytes, dice);
  const Field& field = dice.Among(fields);
  std::string replacement;
  if (dice.OneIn(12)) {
    for (int64_t copies = dice.OneOf({0, 0, 2, 3}); copies > 0; --copies) {
      replacement += field.encoded;
    }
  } else if (dice.OneIn(30)) {
    // A field that holds its default is not written, so only a new one can change it.
    replacement = field.encoded;
    AppendVarint(dice.Between(1, 12) * 8, &replacement);
    AppendVarint(DrawInt(dice), &replacement);
  } else if (!field.payload) {
    replacement = MutateNumberField(field, dice);
  } else if (depth > 0 && dice.OneIn(SplitFields(*field.payload).empty() ? 2 : 10)) {
    replacement = EncodeField(field.number, AnyPayload(whole, depth + 1, dice));
  } else {
    replacement = EncodeField(field.number, MutateWithin(*field.payload, whole, depth + 1, dice));
  }
  return std::string(bytes).replace(field.encoded.data() - bytes.data(), field.encoded.size(),
                                    replacement);
}

}  // namespace

std::string MutateBytes(std::string_view bytes, Dice& dice) {
  std::string result(bytes);
  const int64_t at = dice.Below(std::ssize(bytes) + 1);
  const int64_t length = dice.Between(1, 8);
  switch (dice.Below(6)) {
    case 0:
      return result.erase(at, length);
    case 1:
      return result.insert(at, bytes.substr(dice.Below(std::ssize(bytes) + 1), length));
    case 2:
      return result.insert(at, std::to_string(DrawInt(dice)));
    case 3:
      return result.replace(at, 4, FixedBytes(static_cast<int32_t>(DrawInt(dice))));
    case 4:
      return result.replace(at, 1, 1,
                            static_cast<char>(dice.Among("\1\2\xff:^,.-[]{}()'\"\\\n *")));
    default:
      return result.replace(at, 1, 1, static_cast<char>(dice.Below(256)));
  }
}

std::string MutateMessage(std::string_view bytes, Dice& dice) {
  return MutateWithin(bytes, bytes, 0, dice);
}

std::string EncodeField(int number, std::string_view payload) {
  std::string encoded;
  AppendVarint(number * uint64_t{8} + 2, &encoded);
  AppendVarint(payload.size(), &encoded);
  return encoded.append(payload);
}

}  // namespace graphrun::fuzz
