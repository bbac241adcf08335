#include "common/platform/shared_library.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include "common/error.h"

namespace drumlin {

SharedLibrary::SharedLibrary(std::string file_name, LibraryOptions options)
    : file_name_(std::move(file_name)),
      hint_(std::move(options.hint)),
      handle_(dlopen(file_name_.c_str(),
                     RTLD_LAZY | (options.exports_symbols ? RTLD_GLOBAL : RTLD_LOCAL))) {
  if (handle_ == nullptr) {
    throw Error(fmt::format("cannot load {}", dlerror()))
        .with_hint(
            hint_.empty()
                ? fmt::format("install {}, or add its directory to LD_LIBRARY_PATH", file_name_)
                : hint_);
  }
}

void* SharedLibrary::find_symbol(const char* function) const {
  void* address = dlsym(handle_, function);
  if (address == nullptr) {
    throw Error(fmt::format("{} has no function {}", file_name_, function))
        .with_hint(hint_.empty() ? "install a newer version of that library" : hint_);
  }
  return address;
}

}  // namespace drumlin
