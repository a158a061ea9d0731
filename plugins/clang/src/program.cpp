#include "program.hpp"

#include "function.hpp"
#include "limits.hpp"

namespace gantry::frontend {

Nested::Nested(unsigned& depth, unsigned limit, const char* what, clang::SourceLocation where)
    : depth_(&depth) {
  if (++depth > limit) {
    fail(where, std::string(what) + " are nested more than " + std::to_string(limit) + " deep");
  }
}

Nested ProgramLowering::nest_block(clang::SourceLocation where) {
  return {block_depth_, kMaxNesting, "branches, loops and calls", where};
}

Nested ProgramLowering::nest_syntax(clang::SourceLocation where) {
  return {syntax_depth_, 2 * kMaxPathTokens, "expressions", where};
}

ir::Location ProgramLowering::locate(clang::SourceLocation location) {
  const clang::PresumedLoc place = context_->getSourceManager().getPresumedLoc(location);
  if (place.isInvalid()) return {};
  const auto [file, is_new] = files_.try_emplace(place.getFilename(), module_.files.size());
  if (is_new) module_.files.emplace_back(place.getFilename());
  return {file->second, place.getLine(), place.getColumn()};
}

std::string ProgramLowering::unique_name(llvm::StringRef name) {
  const unsigned earlier_uses = name_uses_[name]++;
  return earlier_uses == 0 ? name.str() : name.str() + '.' + std::to_string(earlier_uses);
}

Helper ProgramLowering::helper(const clang::FunctionDecl& definition, clang::SourceLocation call) {
  if (const auto found = helpers_.find(&definition); found != helpers_.end()) return found->second;
  if (!being_lowered_.insert(&definition).second) {
    fail(call, "'" + definition.getNameAsString() + "' calls itself; recursion is not allowed");
  }
  const Nested nested = nest_block(call);
  ir::Function function{.name = unique_name(definition.getName())};
  FunctionLowering lowering(*this, function);
  lowering.lower(definition);
  return helpers_[&definition] = {add_function(std::move(function)), lowering.implicit_parameters(),
                                  lowering.has_barrier()};
}

std::uint32_t ProgramLowering::add_function(ir::Function function) {
  module_.functions.push_back(std::move(function));
  return module_.functions.size() - 1;
}

std::uint32_t ProgramLowering::add_report_site(ir::ReportSite site) {
  module_.report_sites.push_back(std::move(site));
  return module_.report_sites.size() - 1;
}

void ProgramLowering::warn(clang::SourceLocation where, llvm::StringRef message) const {
  clang::DiagnosticsEngine& engine = context_->getDiagnostics();
  if (engine.getIgnoreAllWarnings()) return;
  engine.Report(where, engine.getCustomDiagID(clang::DiagnosticsEngine::Warning, "%0")) << message;
}

ir::Module ProgramLowering::lower(EntryPoints entry_points) && {
  module_.relaxed_math = context_->getLangOpts().FastRelaxedMath;
  std::vector<const clang::FunctionDecl*> kernels;
  for (const clang::Decl* declaration : context_->getTranslationUnitDecl()->decls()) {
    const auto* function = dyn_cast<clang::FunctionDecl>(declaration);
    if (function == nullptr || !function->doesThisDeclarationHaveABody()) continue;
    if (function->hasAttr<clang::OpenCLKernelAttr>()) {
      if (name_uses_[function->getName()]++ != 0) {
        fail(function->getLocation(), "two kernels may not have one name");
      }
      kernels.push_back(function);
    } else if (entry_points == EntryPoints::ExternalFunctions && function->isExternallyVisible()) {
      helper(*function, function->getLocation());
    }
  }
  for (const clang::FunctionDecl* definition : kernels) {
    ir::Function kernel{.name = definition->getNameAsString(), .is_kernel = true};
    FunctionLowering(*this, kernel).lower(*definition);
    module_.functions.push_back(std::move(kernel));
  }
  define_address_decoder();
  return std::move(module_);
}

ir::Module lower_program(const clang::ASTContext& context, EntryPoints entry_points) {
  return ProgramLowering(context).lower(entry_points);
}

}  // namespace gantry::frontend
