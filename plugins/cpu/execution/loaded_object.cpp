#include "execution/loaded_object.hpp"

#include <dlfcn.h>
#include <llvm/ExecutionEngine/RuntimeDyld.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/MemoryBuffer.h>
#include <sys/mman.h>

#include <string>

#include "gantry/error.hpp"
#include "kernel_abi.hpp"

namespace gantry::cpu {
namespace {

[[noreturn]] void fail_to_load(const std::string& reason) {
  throw Error(GANTRY_ERROR_DEVICE, "cannot load the kernel's machine code: " + reason);
}

// Puts all sections in one mapping, so that 32-bit offsets between them always reach. A kernel
// writes to none of them.
class SectionPages : public llvm::RuntimeDyld::MemoryManager {
 public:
  explicit SectionPages(LoadedObject::Pages& pages) : pages_(pages) {}

  bool needsToReserveAllocationSpace() override { return true; }

  void reserveAllocationSpace(uintptr_t code_size, llvm::Align code_alignment, uintptr_t read_size,
                              llvm::Align read_alignment, uintptr_t write_size,
                              llvm::Align write_alignment) override {
    const std::size_t size = code_size + code_alignment.value() + read_size +
                             read_alignment.value() + write_size + write_alignment.value();
    void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc{};
    pages_ = LoadedObject::Pages{static_cast<std::byte*>(pages), {size}};
  }

  uint8_t* allocateCodeSection(uintptr_t size, unsigned alignment, unsigned /*id*/,
                               llvm::StringRef /*name*/) override {
    const std::size_t start = align_up(used_, std::max(alignment, 1U));
    used_ = start + size;
    if (used_ > pages_.get_deleter().size) fail_to_load("its sections outgrew their estimate");
    return reinterpret_cast<uint8_t*>(pages_.get() + start);
  }

  uint8_t* allocateDataSection(uintptr_t size, unsigned alignment, unsigned id,
                               llvm::StringRef name, bool /*is_read_only*/) override {
    return allocateCodeSection(size, alignment, id, name);
  }

  // Kernels never unwind.
  void registerEHFrames(uint8_t* /*address*/, uint64_t /*load_address*/, size_t /*size*/) override {
  }
  void deregisterEHFrames() override {}

  // True means failure.
  bool finalizeMemory(std::string* /*message*/) override {
    return mprotect(pages_.get(), pages_.get_deleter().size, PROT_READ | PROT_EXEC) != 0;
  }

 private:
  LoadedObject::Pages& pages_;
  std::size_t used_ = 0;
};

class LinkedLibraries : public llvm::LegacyJITSymbolResolver {
 public:
  llvm::JITSymbol findSymbolInLogicalDylib(const std::string& /*name*/) override { return nullptr; }

  llvm::JITSymbol findSymbol(const std::string& name) override {
    // A library's handle searches its dependencies, and nothing of the host's.
    static void* const this_plugin = [] {
      Dl_info info{};
      dladdr(&this_plugin, &info);
      return dlopen(info.dli_fname, RTLD_NOW | RTLD_NOLOAD);
    }();
    void* address = dlsym(this_plugin, name.c_str());
    if (address == nullptr) return nullptr;
    return {llvm::pointerToJITTargetAddress(address), llvm::JITSymbolFlags::Exported};
  }
};

}  // namespace

void LoadedObject::Unmap::operator()(std::byte* pages) const { munmap(pages, size); }

LoadedObject::LoadedObject(std::string_view object) {
  const auto aligned = llvm::MemoryBuffer::getMemBufferCopy(object);
  auto file = llvm::object::ObjectFile::createELFObjectFile(*aligned);
  if (!file) fail_to_load(llvm::toString(file.takeError()));

  SectionPages sections{pages_};
  LinkedLibraries libraries;
  llvm::RuntimeDyld linker{sections, libraries};
  linker.loadObject(**file);
  if (!linker.hasError()) linker.resolveRelocations();
  if (linker.hasError()) fail_to_load(linker.getErrorString().str());
  if (sections.finalizeMemory(nullptr)) fail_to_load("the system forbids executable memory");
  main_entry_ = reinterpret_cast<Entry*>(linker.getSymbolLocalAddress(kMainEntry));
  remainder_entry_ = reinterpret_cast<Entry*>(linker.getSymbolLocalAddress(kRemainderEntry));
  if (main_entry_ == nullptr) fail_to_load("it has no entry point");
}

}  // namespace gantry::cpu
