// A fusion factory that answers from a transcript.
#pragma once

#include "gantry/plugin/fusion.h"

namespace gantry::core {

class Transcript;

// It passes on to the installed plugin what the transcript does not know.
gantry_fusion_factory stored_fusion(Transcript& transcript, const char* format);

}  // namespace gantry::core
