// A bundle: portable IR, and code for chosen targets, in one file. It holds either one program, or
// transcripts and their attachments.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "aot/answers.hpp"
#include "device/driver.hpp"
#include "kernel/portable.hpp"
#include "kernel/source.hpp"

namespace gantry::core {

struct Bundle {
  // Targets with other features may read one source differently, so there may be several.
  struct Program {
    std::string format;
    BuiltProgram built;
  };

  struct Image {
    static auto fields(auto& self) {
      return std::tie(self.program, self.backend, self.target, self.kernels);
    }

    std::uint32_t program = 0;
    std::string backend;
    CodeTarget target;
    std::vector<std::string> kernels;  // The code of each, with no facts, in the manifest's order.
  };

  // Whether the source's signature or name says that it is one.
  static bool is_in(const Source& source);
  // Throws GANTRY_ERROR_INVALID_ARGUMENT, naming the source, if it is no sound bundle or if it
  // comes with build options.
  static Bundle read(const Source& source);
  // The same, and also if it holds no program.
  static Bundle read_program(const Source& source);
  std::string write() const;

  // The first whose kernels need no other features, or else the first.
  const Program& program_for(std::uint64_t available) const;
  // The one that suits the device best. Null if none does.
  const Image* image_for(const Registry& registry, const Driver& driver) const;
  // Those that suit the device best, and how well. Throws if none can serve it.
  std::pair<const Answers*, Answers::Fit> answers_for(const Registry& registry,
                                                      const Driver& driver) const;

  std::vector<std::string> targets;
  std::uint64_t features = 0;
  std::vector<Program> programs;
  std::vector<Image> images;
  std::vector<Answers> answers;
  Entries attachments;
};

// The set of gantry_feature that any kernel needs.
std::uint64_t required_features(const Manifest& manifest);

}  // namespace gantry::core
