// Replacing files on a full disk, and through links.
#include "gantry/support/file_transaction.hpp"

#include <gmock/gmock.h>

#include "common/full_disk.hpp"
#include "common/scratch.hpp"

namespace gantry::support {
namespace {

using testing::HasSubstr;

struct FileTransactions : testing::Test {
  static void put(std::FILE* file, std::string_view text) {
    write_bytes(file, std::as_bytes(std::span(text)));
  }
  void replace(const std::string& name, std::string_view text) const {
    FileTransaction transaction;
    put(transaction.stage(folder.path(name)), text);
    transaction.commit();
  }

  test::ScratchFolder folder;
};

TEST_F(FileTransactions, AFullDiskIsAnErrorAndChangesNoFile) {
  folder.write("first", "old");
  folder.write("last", "old");
  const auto before = folder.snapshot();
  // The shorter text fails only once it is flushed.
  for (const std::size_t size : {1, 1 << 20}) {
    const std::string failure = test::failure_of([&] {
      FileTransaction transaction;
      put(transaction.stage(folder.path("first")), "new");
      put(transaction.stage(folder.path("new/second")), "new");
      std::FILE* const last = transaction.stage(folder.path("last"));
      test::fill_disk_under(fileno(last));
      put(last, std::string(size, 'n'));
      transaction.commit();
    });
    EXPECT_THAT(failure, HasSubstr("No space left on device"));
    EXPECT_EQ(folder.snapshot(), before);
  }
}

TEST_F(FileTransactions, ALinkToAFileThatIsYetToBeWrittenStaysALink) {
  std::filesystem::create_symlink("runs/2", folder.path("latest"));
  replace("latest", "new");
  EXPECT_TRUE(std::filesystem::is_symlink(folder.path("latest")));
  EXPECT_EQ(folder.read("runs/2"), "new");

  std::filesystem::create_symlink("absent/../loop", folder.path("loop"));
  EXPECT_THAT(test::failure_of([&] { replace("loop", "new"); }), HasSubstr("symbolic links"));
}

}  // namespace
}  // namespace gantry::support
