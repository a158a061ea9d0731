// The file system as Clang sees it, with a record of all that it looks at.
#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include <vector>

#include "gantry/frontend/translate.hpp"

namespace gantry::frontend {

// A path that is sought and not found is recorded too: a file that appears there later would be
// included in place of another. `record` outlives the result.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> watched_files(std::vector<Dependency>& record);

}  // namespace gantry::frontend
