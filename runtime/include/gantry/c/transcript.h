// Transcripts: what plugins answered while programs were built and graphs prepared, kept in a
// bundle so that the same programs and graphs later need only a backend.
//
// One is taken on a stand-in for a target's device, and holds IR, the plans of operations, what was
// fused, and the code of each launch. What it lacks is asked of the installed plugins, as usual.
#ifndef GANTRY_C_TRANSCRIPT_H
#define GANTRY_C_TRANSCRIPT_H

#include "gantry/c/bundle.h"
#include "gantry/c/graph.h"
#include "gantry/plugin/sink.h"

typedef struct gantry_transcript gantry_transcript;

GANTRY_API void gantry_transcript_retain(gantry_transcript* transcript);
GANTRY_API void gantry_transcript_release(gantry_transcript* transcript);

// Starts one for each kind of code that a target asks for, and lends each to `visit`. Their devices
// check and compile work as a real one would, but have no memory and run nothing.
GANTRY_API gantry_error* gantry_runtime_start_transcripts(
    gantry_runtime* runtime, const char* target,
    void (*visit)(void* context, gantry_transcript* transcript), void* context);
// The one of a bundle's that suits `device` best.
GANTRY_API gantry_error* gantry_bundle_open_transcript(const gantry_bundle* bundle,
                                                       gantry_device* device,
                                                       gantry_transcript** transcript);

GANTRY_API gantry_device* gantry_transcript_device(const gantry_transcript* transcript);
// Builds a program and keeps it under `key`. A bundle's transcript gives the one that was kept, and
// reads only the name of `source`.
GANTRY_API gantry_error* gantry_transcript_build(gantry_transcript* transcript, const char* key,
                                                 const gantry_program_source* source,
                                                 gantry_program** program);
// A graph whose planning is kept in the transcript, or taken from it. An operation is served by a
// portable version, since a library's call cannot be kept.
GANTRY_API gantry_error* gantry_transcript_create_graph(gantry_transcript* transcript,
                                                        uint32_t flags, gantry_graph** graph);
// Fails with GANTRY_ERROR_UNAVAILABLE, and what is missing, unless the plugins that made the
// answers have their like here, so that other graphs would be planned as well as these.
GANTRY_API gantry_error* gantry_transcript_check_plugins(const gantry_transcript* transcript);
// The files that its programs included, if it was taken in this process.
GANTRY_API gantry_error* gantry_transcript_included_files(const gantry_transcript* transcript,
                                                          void (*visit)(void* context,
                                                                        const char* path),
                                                          void* context);

// Bytes of the caller's that travel in a bundle.
typedef struct gantry_attachment {
  const char* name;
  gantry_bytes data;
} gantry_attachment;

// Writes a whole bundle to `output` or, on failure, nothing. It takes at least one transcript.
GANTRY_API gantry_error* gantry_bundle_write(gantry_transcript* const* transcripts,
                                             size_t transcript_count,
                                             const gantry_attachment* attachments,
                                             size_t attachment_count, const gantry_sink* output);
// Valid while the bundle is. `data` is null if there is none of that name.
GANTRY_API gantry_bytes gantry_bundle_attachment(const gantry_bundle* bundle, const char* name);

#endif  // GANTRY_C_TRANSCRIPT_H
