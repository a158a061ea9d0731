#include "cache/dependency.hpp"

#include <sys/stat.h>

#include "gantry/c/program.h"
#include "gantry/error.hpp"
#include "gantry/support/file.hpp"
#include "store/seal.hpp"

namespace gantry::core {

bool Dependency::still_holds() const {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return state == GANTRY_FILE_ABSENT;
  if (S_ISDIR(status.st_mode)) return state == GANTRY_FILE_FOLDER;
  if (!S_ISREG(status.st_mode)) return false;
  if (state != GANTRY_FILE_READ) return state == GANTRY_FILE_PRESENT;
  try {
    return digest_of(support::read_file(path, GANTRY_MAX_SOURCE_SIZE)) == digest;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace gantry::core
