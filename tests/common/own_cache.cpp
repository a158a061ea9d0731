// Linked into every test program. However that is started, it and its children get an empty disk
// cache of their own, and never see the user's.
#include <unistd.h>

#include <cstdlib>
#include <memory>

#include "scratch.hpp"

namespace gantry::test {
namespace {

class OwnCache {
 public:
  OwnCache() { setenv("XDG_CACHE_HOME", folder_->path().c_str(), 1); }
  OwnCache(const OwnCache&) = delete;
  OwnCache& operator=(const OwnCache&) = delete;
  ~OwnCache() {
    if (getpid() != owner_) std::ignore = folder_.release();  // A forked child leaves it alone.
  }

 private:
  std::unique_ptr<ScratchFolder> folder_ = std::make_unique<ScratchFolder>();
  pid_t owner_ = getpid();
};

// Before any other global, which may make a runtime.
[[gnu::init_priority(101)]] const OwnCache kOwnCache;

}  // namespace
}  // namespace gantry::test
