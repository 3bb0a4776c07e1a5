#include "runtime/io/html_page.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace graphrun {
namespace {

using ::testing::HasSubstr;

TEST(HtmlPageTest, NamesCannotEndTheirElements) {
  const std::string page = FillPage({.title = "</title><b>&\n",
                                     .json = R"({"name":"</script><!--"})",
                                     .style = "a > b {}",
                                     .script = "show(1 < 2);"});
  EXPECT_THAT(page, HasSubstr(R"(<title>&lt;/title&gt;&lt;b&gt;&amp;\n</title>)"));
  EXPECT_THAT(page, HasSubstr(R"(>{"name":"\u003c/script>\u003c!--"}</script>)"));
  EXPECT_THAT(page, HasSubstr("a > b {}</style>"));
  EXPECT_THAT(page, HasSubstr("show(1 < 2);</script>"));
}

}  // namespace
}  // namespace graphrun
