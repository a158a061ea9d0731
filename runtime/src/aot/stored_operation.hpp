// A version of an operation that answers from a transcript.
#pragma once

#include <string_view>
#include <vector>

#include "aot/answers.hpp"

namespace gantry::core {

class Transcript;

class StoredOperation {
 public:
  // The language of its launches, whose source is the key of one of the transcript's programs.
  static constexpr const char* kKeptLanguage = "gantry-transcript";

  static StoredVersion describe(const Operation& version);

  // While the transcript is being taken, it asks `original` what it does not know.
  StoredOperation(Transcript& transcript, StoredVersion stored,
                  const Operation* original = nullptr);
  StoredOperation(const StoredOperation&) = delete;
  StoredOperation& operator=(const StoredOperation&) = delete;

  const Operation& version() const { return version_; }

 private:
  void answer(const gantry_operation_request& request, const gantry_answer_sink& sink) const;

  Transcript& transcript_;
  const Operation* original_;
  StoredVersion stored_;
  std::vector<std::vector<const char*>> choices_;
  Operation version_;  // It points into the two above.
};

}  // namespace gantry::core
