#include "runtime/interactive/client_files.h"

#include "runtime/interactive/client_nodes.h"
#include "runtime/registry/node_files.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

TEST(FedFilesTest, APrefixAllowsWhatSaversMakeOfItDuringTheRun) {
  const ScratchFolder folder;
  const std::string prefix = folder.PathOf("model");
  FedFiles files;
  const auto allows = [&](const char* suffix) {
    return files.Allows(prefix + suffix, FileAccess::Use::kWrite);
  };
  {
    const Tensor feeds[] = {Scalar(1.0f), Vector<tstring>({"text", prefix})};
    const FedFiles::Run run(feeds, {});
    for (const char* suffix :
         {"", ".index", ".data-00001-of-00002", "-00000-of-00002", R"(-?????-of-00002)", "_temp",
          "_temp/part-00000-of-00001.index", "_temp_0f3a9c/part-00000-of-00001.index"}) {
      EXPECT_TRUE(allows(suffix)) << suffix;
    }
    for (const char* suffix : {"2", "2.index", ".py", ".index.sh", "_template/a", "_temp/..",
                               "_temp/../other", "/../other"}) {
      EXPECT_FALSE(allows(suffix)) << suffix;
    }
  }
  EXPECT_FALSE(allows(""));
}

TEST(ClientMarkTest, OnlyTheSessionsSecretFreesANode) {
  const ScratchFolder folder;
  const auto read = [&](const std::string& on_node, const std::string& of_session) {
    TestGraph g;
    const std::string text = g.Op("ReadFile", {g.Const(Scalar(folder.Write("note", "hello")))},
                                  {{std::string(kTrustedMarkAttr), on_node}});
    return g.Run({}, {text}, {.files = {.trusted_mark = of_session}}).status();
  };
  EXPECT_OK(read(ClientMark(), ClientMark()));
  EXPECT_ERROR(read("a guess", ClientMark()), PermissionDenied, "may not read");
  EXPECT_ERROR(read(ClientMark(), ""), PermissionDenied, "may not read");
  EXPECT_ERROR(read("", ""), PermissionDenied, "may not read");
}

}  // namespace
}  // namespace graphrun::test
