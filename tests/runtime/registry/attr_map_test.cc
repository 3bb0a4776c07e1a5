#include "runtime/registry/attr_value.h"
#include "tests/support/op_test.h"

namespace graphrun::test {
namespace {

TEST(AttrMap, ChangingACopyLeavesTheOriginal) {
  const AttrMap original = {{"b", 2}, {"a", 1}, {"b", 3}};
  AttrMap set = original;
  set.Set("a", 100);
  AttrMap erased = original;
  erased.Erase("b");
  EXPECT_EQ(set.at("a").i(), 100);
  EXPECT_EQ(erased.Find("b"), nullptr);
  EXPECT_EQ(original.at("a").i(), 1);
  EXPECT_EQ(original.at("b").i(), 3);
}

TEST(AttrMap, FindsEachOfAnyNumber) {
  AttrMap attrs;
  for (int count = 0; count < 40; ++count) {
    for (int i = 0; i < count; ++i) EXPECT_EQ(attrs.at(StrCat("n", i)).i(), i - 3);
    for (const char* absent : {"a", "n", "n1x", "z"}) EXPECT_EQ(attrs.Find(absent), nullptr);
    attrs.Set(StrCat("n", count), count - 3);
  }
}

}  // namespace
}  // namespace graphrun::test
