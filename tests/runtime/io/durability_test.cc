#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <filesystem>

#include "runtime/io/atomic_write.h"
#include "runtime/io/checkpoint/checkpoint.h"
#include "runtime/io/staged_folder.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/test_tensors.h"

namespace {

thread_local std::vector<ino_t>* flushed_files = nullptr;

}  // namespace

// Comes before the C library's, for libgraphrun too.
extern "C" [[gnu::visibility("default")]] int fsync(int descriptor) {
  struct stat info {};
  if (flushed_files != nullptr && fstat(descriptor, &info) == 0)
    flushed_files->push_back(info.st_ino);
  return static_cast<int>(syscall(SYS_fsync, descriptor));
}

namespace graphrun::test {
namespace {

class DurabilityTest : public ::testing::Test {
 protected:
  DurabilityTest() { flushed_files = &flushed_; }
  ~DurabilityTest() override { flushed_files = nullptr; }

  struct stat StatusOf(std::string_view name) const {
    struct stat info {};
    EXPECT_EQ(stat(folder_.PathOf(name).c_str(), &info), 0) << name;
    return info;
  }

  bool WasFlushed(std::string_view name) const {
    return std::ranges::count(flushed_, StatusOf(name).st_ino) > 0;
  }

  Status Save() const {
    return WriteCheckpoint(folder_.PathOf("a/b/c"),
                           {{"w", TensorSlice(TensorShape({3})), Iota({3})}}, {.writable = {"/"}});
  }

  ScratchFolder folder_;
  std::vector<ino_t> flushed_;
};

TEST_F(DurabilityTest, ANewFileIsFlushedAndThenItsFolder) {
  ASSERT_OK(WriteFileAtomically(folder_.PathOf("file"), {"new"}));
  EXPECT_EQ(flushed_, (std::vector{StatusOf("file").st_ino, StatusOf(".").st_ino}));
}

TEST_F(DurabilityTest, ACheckpointIsFlushedWithItsNewFolders) {
  ASSERT_OK(Save());
  for (const char* name : {".", "a", "a/b", "a/b/c.index", "a/b/c.data-00000-of-00001"}) {
    EXPECT_TRUE(WasFlushed(name)) << name;
  }
}

TEST_F(DurabilityTest, AStagedFolderIsFlushedWithItsCopies) {
  const std::string source = folder_.Write("source", "bytes");
  ASSERT_OK(WriteFolderAtomically(folder_.PathOf("case"), [&](const std::string& staging) {
    return CopyPath(source, staging + "/assets/copy");
  }));
  for (const char* name : {"case", "case/assets", "case/assets/copy"})
    EXPECT_TRUE(WasFlushed(name)) << name;
  EXPECT_EQ(flushed_.back(), StatusOf(".").st_ino);
}

TEST_F(DurabilityTest, ReplacedFilesKeepTheirOwnerAndPermissions) {
  // Only root can give a file away.
  const uid_t owner = geteuid() == 0 ? 1234 : geteuid();
  const gid_t group = geteuid() == 0 ? 5678 : getegid();
  ASSERT_OK(Save());
  std::filesystem::create_directory(folder_.PathOf("case"));
  const auto names = {"a/b/c.index", "a/b/c.data-00000-of-00001", "case"};
  for (const char* name : names) {
    ASSERT_EQ(chown(folder_.PathOf(name).c_str(), owner, group), 0);
    ASSERT_EQ(chmod(folder_.PathOf(name).c_str(), 0710), 0);
  }
  ASSERT_OK(Save());
  ASSERT_OK(
      WriteFolderAtomically(folder_.PathOf("case"), [](const std::string&) { return OkStatus(); }));
  for (const char* name : names) {
    EXPECT_EQ(StatusOf(name).st_uid, owner) << name;
    EXPECT_EQ(StatusOf(name).st_gid, group) << name;
    EXPECT_EQ(StatusOf(name).st_mode & 0777, 0710) << name;
  }
}

}  // namespace
}  // namespace graphrun::test
