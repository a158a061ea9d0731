#include "gantry/frontend/translate.hpp"

#include <clang/Basic/Builtins.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnostic.h>
#include <clang/Lex/PPCallbacks.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Parse/ParseAST.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>
#include <pthread.h>

#include <future>
#include <system_error>

#include "gantry/error.hpp"
#include "limits.hpp"
#include "options.hpp"
#include "program.hpp"
#include "token_guard.hpp"
#include "watched_files.hpp"

namespace gantry::embedded {
std::string_view opencl_c_base();
std::string_view opencl_prelude();
}  // namespace gantry::embedded

namespace gantry::frontend {
namespace {

using Level = clang::DiagnosticsEngine::Level;

struct OptionalFeature {
  gantry_feature feature;
  const char* name;
  const char* extensions;
  const char* symptom;  // Matches Clang's messages about using it where it is absent.
};

constexpr std::array<OptionalFeature, 3> kOptionalFeatures = {{
    {GANTRY_FEATURE_FP64, "fp64", "+cl_khr_fp64", "cl_khr_fp64|'(convert_|as_)?double[0-9_']"},
    {GANTRY_FEATURE_FP16, "fp16", "+cl_khr_fp16",
     "cl_khr_fp16|'(convert_|as_|__private )?half([0-9']|_rt)"},
    {GANTRY_FEATURE_INT64_ATOMICS, "int64_atomics",
     "+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics", "cl_khr_int64|to 'atom_"},
}};

// Keeps Clang's diagnostics as text, each with its source line and its notes.
class DiagnosticLog : public clang::DiagnosticConsumer {
 public:
  explicit DiagnosticLog(const gantry_source& source) : source_(&source) {}

  void BeginSourceFile(const clang::LangOptions& language, const clang::Preprocessor*) override {
    language_ = &language;
  }

  void HandleDiagnostic(Level level, const clang::Diagnostic& diagnostic) override {
    if (level != Level::Note)
      current_ = &(level >= Level::Error ? errors : warnings).emplace_back();
    llvm::SmallString<256> message;
    diagnostic.FormatDiagnostic(message);
    if (level != Level::Note) message += missing_feature(message);

    llvm::raw_string_ostream out(*current_);
    if (!current_->empty()) out << '\n';
    if (language_ == nullptr || diagnostic.getLocation().isInvalid()) {
      out << source_->name << ": ";
      clang::TextDiagnostic::printDiagnosticLevel(out, level, false);
      out << message;
      return;
    }
    clang::TextDiagnostic(out, *language_, &diagnostic.getDiags()->getDiagnosticOptions())
        .emitDiagnostic(
            clang::FullSourceLoc(diagnostic.getLocation(), diagnostic.getSourceManager()), level,
            message, diagnostic.getRanges(), {});
    current_->pop_back();  // The last line's end.
  }

  std::vector<std::string> errors;
  std::vector<std::string> warnings;

 private:
  std::string missing_feature(llvm::StringRef message) const {
    for (const OptionalFeature& optional : kOptionalFeatures) {
      if ((source_->features & optional.feature) == 0 &&
          llvm::Regex(optional.symptom).match(message)) {
        const char* device = source_->device_name != nullptr ? source_->device_name : "";
        return std::string(" (device '") + device + "' has no " + optional.name + ")";
      }
    }
    return {};
  }

  const gantry_source* source_;
  const clang::LangOptions* language_ = nullptr;
  std::string* current_ = nullptr;
};

// Notes that a program has the date or the time in it.
class ClockWatch : public clang::PPCallbacks {
 public:
  explicit ClockWatch(std::vector<Dependency>& record) : record_(&record) {}

  void MacroExpands(const clang::Token& token, const clang::MacroDefinition& /*definition*/,
                    clang::SourceRange /*range*/, const clang::MacroArgs* /*arguments*/) override {
    const llvm::StringRef name = token.getIdentifierInfo()->getName();
    if (name == "__DATE__" || name == "__TIME__" || name == "__TIMESTAMP__") {
      record_->push_back({name.str(), GANTRY_FILE_VOLATILE});
    }
  }

 private:
  std::vector<Dependency>* record_;
};

std::string extensions_flag(std::uint64_t features) {
  std::string flag =
      "-cl-ext=-all,+cl_khr_3d_image_writes,+cl_khr_byte_addressable_store,"
      "+cl_clang_storage_class_specifiers,"
      "+cl_khr_global_int32_base_atomics,+cl_khr_global_int32_extended_atomics,"
      "+cl_khr_local_int32_base_atomics,+cl_khr_local_int32_extended_atomics";
  for (const OptionalFeature& optional : kOptionalFeatures) {
    if ((features & optional.feature) != 0) flag.append(",").append(optional.extensions);
  }
  return flag;
}

void configure(clang::CompilerInstance& compiler, const gantry_source& source, DiagnosticLog& log) {
  const Options options = read_options(source.options);
  const std::string extensions = extensions_flag(source.features);
  std::vector<const char*> flags = {
      "-triple=spir64-unknown-unknown",
      "-xcl",
      "-cl-std=CL1.2",
      "-fdeclare-opencl-builtins",
      "-nostdsysteminc",
      "-nobuiltininc",
      "-ffp-contract=on",
      "-fshow-overloads=best",
      "-ferror-limit",
      "20",
      extensions.c_str(),
  };
  if ((source.features & GANTRY_FEATURE_FP64) == 0) {
    flags.push_back("-cl-single-precision-constant");
  }
  flags.insert(flags.end(), options.clang_flags.begin(), options.clang_flags.end());
  clang::DiagnosticsEngine flag_errors(new clang::DiagnosticIDs, new clang::DiagnosticOptions, &log,
                                       false);
  clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), flags, flag_errors);

  compiler.getDiagnosticOpts().MessageLength = 160;  // Also cuts long source lines.
  for (const std::string& define : options.defines) {
    compiler.getPreprocessorOpts().addMacroDef(define);
  }
  for (const std::string& folder : options.include_dirs) {
    compiler.getHeaderSearchOpts().AddPath(folder, clang::frontend::Angled, false, true);
  }
}

clang::FileEntryRef add_file(clang::CompilerInstance& compiler, llvm::StringRef name,
                             llvm::StringRef text) {
  const clang::FileEntryRef file =
      compiler.getFileManager().getVirtualFileRef(name, static_cast<off_t>(text.size()), 0);
  compiler.getSourceManager().overrideFileContents(
      file, llvm::MemoryBuffer::getMemBufferCopy(text, name));
  return file;
}

void add_sources(clang::CompilerInstance& compiler, const gantry_source& source) {
  constexpr const char* kPrelude = "/<gantry>/opencl-c.h";
  compiler.createSourceManager(compiler.getFileManager());
  add_file(compiler, kPrelude,
           std::string("#pragma clang system_header\n")
               .append(embedded::opencl_c_base())
               .append(embedded::opencl_prelude()));
  compiler.getPreprocessorOpts().Includes.emplace_back(kPrelude);

  const llvm::StringRef text(static_cast<const char*>(source.text.data), source.text.size);
  clang::SourceManager& sources = compiler.getSourceManager();
  sources.setMainFileID(
      sources.createFileID(add_file(compiler, source.name, text), {}, clang::SrcMgr::C_User));
}

// Clang's own actions are not used: they print to standard error and keep state for the process.
void parse(clang::CompilerInstance& compiler, DiagnosticLog& log,
           std::vector<Dependency>& dependencies) {
  compiler.createTarget();
  compiler.createPreprocessor(clang::TU_Complete);
  compiler.createASTContext();
  clang::Preprocessor& preprocessor = compiler.getPreprocessor();
  preprocessor.getBuiltinInfo().initializeBuiltins(preprocessor.getIdentifierTable(),
                                                   compiler.getLangOpts());
  guard_tokens(preprocessor);
  preprocessor.addPPCallbacks(std::make_unique<ClockWatch>(dependencies));
  log.BeginSourceFile(compiler.getLangOpts(), &preprocessor);
  clang::ASTConsumer consumer;
  clang::ParseAST(preprocessor, &consumer, compiler.getASTContext());
}

bool misses_work_group_function(const std::string& error) {
  return llvm::StringRef(error).contains("undeclared identifier 'work_group_");
}

// Programs for OpenCL C 1.2 may define work_group_ functions themselves, so Gantry's are declared
// only for a second reading of one that turns out to need them.
Translation translate_here(const gantry_source& source, EntryPoints entry_points,
                           bool declares_work_group_functions = false) {
  DiagnosticLog log(source);
  std::vector<Dependency> dependencies;
  clang::CompilerInstance compiler;
  configure(compiler, source, log);
  if (declares_work_group_functions)
    compiler.getPreprocessorOpts().addMacroDef("__GANTRY_WORK_GROUP_FUNCTIONS");
  compiler.createDiagnostics(&log, false);
  compiler.createFileManager(watched_files(dependencies));
  add_sources(compiler, source);
  parse(compiler, log, dependencies);
  if (!declares_work_group_functions && llvm::any_of(log.errors, misses_work_group_function)) {
    return translate_here(source, entry_points, true);
  }
  try {
    if (log.errors.empty()) {
      return {lower_program(compiler.getASTContext(), entry_points), std::move(log.warnings),
              std::move(dependencies)};
    }
  } catch (const SourceError& error) {
    clang::DiagnosticsEngine& engine = compiler.getDiagnostics();
    engine.Report(error.location, engine.getCustomDiagID(Level::Error, "%0")) << error.message;
  }
  throw Error(GANTRY_ERROR_COMPILE, llvm::join(log.errors, "\n"));
}

using Task = std::packaged_task<Translation()>;

Translation run_on_large_stack(Task task) {
  const auto run = [](void* argument) -> void* {
    (*static_cast<Task*>(argument))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackSize);
  pthread_t thread{};
  const int status = pthread_create(&thread, &attributes, run, &task);
  pthread_attr_destroy(&attributes);
  if (status != 0) {
    throw Error(GANTRY_ERROR_OUT_OF_MEMORY,
                "cannot start the compiler's thread: " + std::generic_category().message(status));
  }
  pthread_join(thread, nullptr);
  return task.get_future().get();
}

}  // namespace

Translation translate(const gantry_source& source, EntryPoints entry_points) {
  gantry_source named = source;
  if (named.name == nullptr || *named.name == '\0') named.name = "<source>";
  if (source.text.size > kMaxSourceSize) {
    throw Error(GANTRY_ERROR_COMPILE, std::string(named.name) + ": a source may have at most " +
                                          std::to_string(kMaxSourceSize) + " bytes");
  }
  return run_on_large_stack(Task([&] { return translate_here(named, entry_points); }));
}

}  // namespace gantry::frontend
