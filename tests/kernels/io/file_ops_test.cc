// The ops that touch files, and the policy that they obey.
#include <filesystem>

#include "tests/support/scratch_folder.h"
#include "tests/support/test_graph.h"

namespace graphrun::test {
namespace {

namespace fs = std::filesystem;

using Names = std::vector<std::string>;

// Ops may write in rw/ and read in ro/.
class FileOpTest : public ::testing::Test {
 protected:
  FileOpTest() {
    fs::create_directory(folder_.PathOf("rw"));
    fs::create_directory(folder_.PathOf("ro"));
    for (const char* name : {"ro/a.txt", "ro/b.txt", "private.txt"}) folder_.Write(name, name);
  }

  Tensor Path(std::string_view name) const { return Scalar(folder_.PathOf(name)); }

  StatusOr<std::vector<Tensor>> Run(const std::string& op, const std::vector<Tensor>& inputs,
                                    const AttrMap& attrs = {}) const {
    TestGraph graph;
    Names names;
    for (const Tensor& input : inputs) names.push_back(graph.Const(input));
    const std::string node = graph.Op(op, names, attrs);
    Names fetches;
    for (int i = 0; i < graph.get()->NodeNamed(node)->num_outputs(); ++i) {
      fetches.push_back(StrCat(node, ":", i));
    }
    Session session(graph.get(), {.files = {{folder_.PathOf("ro")}, {folder_.PathOf("rw")}}});
    return session.Run({}, fetches, {node});
  }

  Status SaveV2(std::string_view prefix, const tstring& slice, const Tensor& value) const {
    return Run("SaveV2", {Path(prefix), Vector<tstring>({"a"}), Vector({slice}), value}).status();
  }

  StatusOr<std::vector<Tensor>> RestoreV2(std::string_view prefix,
                                          DataType dtype = DT_FLOAT) const {
    return Run("RestoreV2", {Path(prefix), Vector<tstring>({"a"}), Vector<tstring>({""})},
               {{"dtypes", std::vector{dtype}}});
  }

  ScratchFolder folder_;
  const Tensor text_ = Scalar<tstring>("text");
};

TEST_F(FileOpTest, ReadsWritesAndMatches) {
  ASSERT_OK(Run("WriteFile", {Path("rw/new/c.txt"), text_}).status());
  EXPECT_TENSOR(ValueOf(Run("ReadFile", {Path("rw/new/c.txt")}))[0], text_);
  EXPECT_TENSOR(ValueOf(Run("MatchingFiles", {Path("ro/*")}))[0],
                Vector({folder_.PathOf("ro/a.txt"), folder_.PathOf("ro/b.txt")}));
  EXPECT_ERROR(Run("ReadFile", {Path("ro/c.txt")}).status(), NotFound, "c.txt");
}

TEST_F(FileOpTest, NothingOutsideTheAllowedPathsIsTouched) {
  fs::create_symlink("../private.txt", folder_.PathOf("rw/link"));
  fs::create_symlink("../created.txt", folder_.PathOf("rw/dangling"));
  for (const char* name : {"private.txt", "absent.txt", "ro/../private.txt", "rw/link"}) {
    EXPECT_ERROR(Run("ReadFile", {Path(name)}).status(), PermissionDenied, "--allow-read");
  }
  for (const char* name : {"ro/a.txt", "rw/../created.txt", "rw/link", "rw/dangling"}) {
    EXPECT_ERROR(Run("WriteFile", {Path(name), text_}).status(), PermissionDenied, "--allow-write");
  }
  Run("WriteFile", {Path("rw/../made/../rw/c.txt"), text_}).IgnoreError();
  EXPECT_ERROR(Run("MatchingFiles", {Path("*")}).status(), PermissionDenied, "--allow-read");
  EXPECT_EQ(ValueOf(Run("MatchingFiles", {Path("rw/*/*.txt")}))[0].NumElements(), 0);
  EXPECT_ERROR(SaveV2("ro/c", "", Iota({2})), PermissionDenied, "--allow-write");
  EXPECT_ERROR(SaveV2("rw", "", Iota({2})), PermissionDenied, "rw.index");
  EXPECT_ERROR(RestoreV2("c").status(), PermissionDenied, "--allow-read");
  EXPECT_EQ(folder_.List(), (Names{"private.txt", "ro", "rw"}));
}

TEST_F(FileOpTest, V1OpsSaveAndRestore) {
  const Tensor name = Scalar<tstring>("a");
  const Tensor names = name.Reshaped({1});
  ASSERT_OK(Run("Save", {Path("rw/c"), names, Iota({3}, DT_INT16)}).status());
  EXPECT_TENSOR(ValueOf(Run("Restore", {Path("rw/c"), name}, {{"dt", DT_INT16}}))[0],
                Iota({3}, DT_INT16));
  ASSERT_OK(
      Run("SaveSlices", {Path("rw/c"), names, Vector<tstring>({"9 4,3"}), Iota({3})}).status());
  EXPECT_TENSOR(ValueOf(Run("RestoreSlice", {Path("rw/c"), name, Scalar<tstring>("9 5,2")},
                            {{"dt", DT_FLOAT}}))[0],
                Vector<float>({1, 2}));
}

TEST_F(FileOpTest, V2OpsSaveMergeAndRestore) {
  ASSERT_OK(SaveV2("rw/temp/0", "3 0,2", Iota({2})));
  ASSERT_OK(SaveV2("rw/temp/1", "3 2,1", Vector<float>({2})));
  const Tensor parts = Vector({folder_.PathOf("rw/temp/0"), folder_.PathOf("rw/temp/1")});
  ASSERT_OK(Run("MergeV2Checkpoints", {parts, Path("rw/c")}).status());
  EXPECT_FALSE(fs::exists(folder_.PathOf("rw/temp")));
  ASSERT_OK(Run("MergeV2Checkpoints", {Path("rw/./c").Reshaped({1}), Path("rw/c")}).status());
  EXPECT_TENSOR(ValueOf(RestoreV2("rw/c"))[0], Iota({3}));
  EXPECT_ERROR(RestoreV2("rw/c", DT_INT32).status(), InvalidArgument, "is float, not int32");
}

TEST(ShardedNameTest, HasFiveDigits) {
  const Tensor base = Scalar<tstring>("m");
  EXPECT_TENSOR(RunOp("ShardedFilename", {base, Scalar(1), Scalar(12)}),
                Scalar<tstring>("m-00001-of-00012"));
  EXPECT_TENSOR(RunOp("ShardedFilespec", {base, Scalar(2)}),
                Scalar<tstring>(R"(m-?????-of-00002)"));
}

}  // namespace
}  // namespace graphrun::test
